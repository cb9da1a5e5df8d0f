//! What a list's country says for and against a fit.

use std::ops::Range;

use coreflow_core::correction::Listed;
use coreflow_core::document::{Chain, Document, EntityType, Lang, Mention, MentionKind};
use coreflow_names::name_table::spelling;
use coreflow_names::{Country, Spelling};

use super::country_codes::countries_in;
use super::score::{Emit, ListFeature, Scorer, thousandths};
use crate::evidence::names_logit;

impl Scorer {
    /// Those that the entry gives. Failing that, for a name that every country may have, those that
    /// its other names say: "Senate" beside "Senate of Kenya".
    pub fn countries(&self, entry: &Listed, matched: &Spelling) -> Vec<Country> {
        if let Some(field) = &entry.country {
            return countries_in(field).into_iter().flatten().collect();
        }
        let is_open = !entry.names.is_empty() && self.is_open(matched);
        let names = entry.all_names().filter(|_| is_open);
        let names = names.map(|name| spelling(name, matched.entity_type(), Lang::UNKNOWN));
        names.filter_map(|name| self.matcher.name(&name).country()).map(Country::state).collect()
    }

    /// The score of a fit at this span, once the places around it have been held against the entry's.
    pub fn in_country(
        &self,
        score: i16,
        (entry, matched): (&Listed, &Spelling),
        document: &Document,
        span: Range<usize>,
    ) -> i16 {
        let shift =
            self.weigh(|emit| self.describe_country((entry, matched), document, span, emit));
        if shift == 0.0 { score } else { thousandths(names_logit(score) + shift) }
    }

    pub fn describe_country(
        &self,
        (entry, matched): (&Listed, &Spelling),
        document: &Document,
        span: Range<usize>,
        emit: &mut Emit,
    ) {
        let listed = self.countries(entry, matched);
        if listed.is_empty() {
            return;
        }
        let text = document.text[span.clone()].into();
        let mention = Mention { span: Some(span), text, kind: MentionKind::Name };
        let chain = Chain::new(String::new(), EntityType::Organisation, vec![mention]);
        let places = self.matcher.places(&document.text, document.lang.unwrap_or(Lang::UNKNOWN));
        match places.country_of(&chain).map(Country::state) {
            Some(found) if listed.contains(&found) => emit(ListFeature::SameCountry, 1.0),
            Some(_) => emit(ListFeature::OtherCountry, 1.0),
            None => {}
        }
    }
}
