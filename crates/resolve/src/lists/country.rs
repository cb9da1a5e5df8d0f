//! What a list's country says for and against a fit.

use std::ops::Range;

use coreflow_core::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};
use coreflow_names::Country;

use super::score::{ListFeature, Scorer};
use crate::evidence::names_logit;

impl Scorer {
    /// A fit's score, once the places around its span have been held against the list's countries.
    pub fn in_country(
        &self,
        score: i16,
        countries: &str,
        document: &Document,
        span: Range<usize>,
    ) -> i16 {
        let named = |name: &str| {
            Country::named(&name.trim().to_lowercase().replace(' ', "_")).map(Country::state)
        };
        let listed: Vec<_> = countries.split([';', '|']).filter_map(named).collect();
        let text = document.text[span.clone()].into();
        let mention = Mention { span: Some(span), text, kind: MentionKind::Name };
        let chain = Chain::new(String::new(), EntityType::Organisation, vec![mention]);
        let lang = document.lang.unwrap_or(Lang::UNKNOWN);
        let feature = match self
            .matcher
            .places(&document.text, lang)
            .country_of(&chain)
            .map(Country::state)
        {
            Some(found) if listed.contains(&found) => ListFeature::SameCountry,
            Some(_) if !listed.is_empty() => ListFeature::OtherCountry,
            _ => return score,
        };
        self.score(names_logit(score), |emit| emit(feature, 1.0))
    }
}
