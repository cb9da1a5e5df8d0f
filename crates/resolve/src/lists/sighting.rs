//! Listed names where they stand in a text, whatever the tagger made of them.

use std::ops::Range;

use coreflow_core::document::Document;
use coreflow_core::text::{fold_into, words};
use coreflow_names::Spelling;
use serde::{Deserialize, Serialize};

use super::name_list::NameList;
use super::score::{Emit, FAINTEST, ListFeature, Scorer, is_acronym};

/// So many occurrences of one name in a text are weighed.
const MOST_OCCURRENCES: usize = 16;

/// The likeliest occurrence of a listed name in a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    pub listed: Spelling,
    /// In thousandths.
    pub score: i16,
    /// In bytes.
    pub span: Range<usize>,
    /// The id of the chain of which it is a mention.
    pub chain: Option<String>,
}

impl NameList {
    /// Each occurrence of each name, in the order of the names' ids.
    pub fn occurrences(&self, text: &str) -> Vec<(&Spelling, Range<usize>)> {
        let (mut found, mut letters) = (Vec::new(), String::new());
        let mut rest = words(text);
        while let Some(first) = rest.next().filter(|_| !self.is_empty()) {
            letters.clear();
            fold_into(first.text, &mut letters);
            let (most, mut end) = (self.most_words_from(&letters), first.span().end);
            let mut following = rest.clone();
            for _ in 0..most {
                found.extend(self.with_letters(&letters).map(|name| (name, first.start..end)));
                let is_near = |start: usize| start - end <= 3 && !text[end..start].contains("\n\n");
                let Some(next) = following.next().filter(|next| is_near(next.start)) else { break };
                fold_into(next.text, &mut letters);
                end = next.span().end;
            }
        }
        found.sort_by_key(|(name, _)| name.spelling_id());
        found
    }
}

impl Scorer {
    pub fn sightings(&self, list: &NameList, document: &Document) -> Vec<Sighting> {
        let occurrences = list.occurrences(&document.text);
        let by_name = occurrences.chunk_by(|one, other| one.0 == other.0);
        let sightings = by_name.filter_map(|occurrences| {
            let sight = |(listed, span): &(&Spelling, Range<usize>)| {
                let mut chain = None;
                let score = self.score(0.0, |emit| {
                    chain = self.describe_sighting(listed, span, document, emit).map(str::to_owned);
                });
                Sighting { listed: (*listed).clone(), score, span: span.clone(), chain }
            };
            occurrences.iter().take(MOST_OCCURRENCES).rev().map(sight).max_by_key(|it| it.score)
        });
        sightings.filter(|sighting| sighting.score >= FAINTEST).collect()
    }

    /// Emits the features of an occurrence, and gives the chain of which it is a mention.
    pub fn describe_sighting<'a>(
        &self,
        listed: &Spelling,
        span: &Range<usize>,
        document: &'a Document,
        emit: &mut Emit,
    ) -> Option<&'a str> {
        use ListFeature::*;
        let (text, written) = (&document.text, &document.text[span.clone()]);
        let chains = document.chains.iter().flatten();
        let mut mentions = chains.flat_map(|chain| chain.names().map(move |name| (chain, name)));
        let around = mentions.find_map(|(chain, mention)| {
            let own = mention.span.as_ref()?;
            let is_whole = words(&mention.text).count() == words(written).count();
            (own.start <= span.start && span.end <= own.end).then_some((chain, is_whole))
        });
        let standing = match around {
            Some((chain, true)) if chain.entity_type == *listed.entity_type() => Mention,
            Some((_, true)) => MentionOfOtherType,
            Some((_, false)) => WithinMention,
            None => Untagged,
        };
        emit(standing, 1.0);
        emit(OneWord, (words(written).count() == 1).into());
        emit(TextCommon, f32::from(self.matcher.name(listed).commonness()) / 255.0);
        let before = text[..span.start].strip_suffix(' ').and_then(|it| it.rsplit(' ').next());
        let before = before.filter(|word| word.ends_with(char::is_alphabetic));
        let mut neighbours = before.into_iter().chain(text[span.end..].strip_prefix(' '));
        let has_capital = neighbours.any(|word| word.starts_with(char::is_uppercase));
        emit(BesideCapital, (has_capital && standing == Untagged).into());
        let is_small = |name: &str| !name.contains(char::is_uppercase);
        let is_short_acronym = |name: &str| is_acronym(name) && name.chars().count() <= 4;
        let is_other_case = is_small(written) != is_small(listed.text())
            || is_short_acronym(written) != is_short_acronym(listed.text());
        emit(OtherCase, is_other_case.into());
        around.filter(|_| standing == Mention).map(|(chain, _)| &*chain.id)
    }
}
