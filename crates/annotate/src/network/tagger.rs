//! From a text to its names: the network, then agreement among occurrences, then rules for the ends.

use anyhow::Result;
use coreflow_core::document::Lang;

use super::doubt::doubt;
use super::encoder::{Encoder, StoredNetwork};
use super::passage::Passage;
use super::tags::{self, NAT, Name, NameType, Scores};
use super::units::Kind;
use super::vocabulary::Vocabulary;
use super::{agreement, cues, edges};
use crate::found::FoundName;

/// A name's best tags understate its odds, which other tags of its units share.
const UNDERSTATEMENT: i32 = NAT / 2;
/// The first and last word of a name must score this much, and more if it is an ordinary word.
const WEAKEST_EDGE: i32 = 0;
const WEAKEST_ORDINARY_EDGE: i32 = 3 * NAT;

pub struct Tagger {
    vocabulary: Vocabulary<'static>,
    encoder: Encoder,
}

impl Tagger {
    pub fn new(network: StoredNetwork<'static>) -> Result<Self> {
        Ok(Self { vocabulary: Vocabulary::built_in(), encoder: Encoder::new(network)? })
    }

    /// A `min_score` below a half also lets in names that are less likely than not.
    pub fn tag(&self, text: &str, lang: Lang, min_score: u8) -> Vec<FoundName> {
        let bonus = UNDERSTATEMENT.max(-tags::log_odds(min_score));
        let passage = Passage::new(text, lang, &self.vocabulary);
        let mut scores = self.encoder.score(&passage.units, &self.vocabulary);
        cues::favour_organisations(&passage, &mut scores);
        agreement::pool(&passage, &tags::decode(&scores, bonus), &mut scores);
        let mut names = tags::decode(&scores, bonus);
        names.iter_mut().for_each(|name| trim_weak_edges(&passage, name, &scores));
        let mut names = edges::mend(&passage, names);
        agreement::unify_types(&passage, &mut names, &scores);
        let judge = |name: &Name| {
            let span = passage.bytes(&name.units);
            // The rule that makes such a name knows better than the network.
            let is_surname_first =
                name.name_type == NameType::Person && text[span.clone()].contains(',');
            let margin = if is_surname_first { 2 * NAT } else { name.margin(&scores) };
            let log_odds = margin - doubt(&passage, name, &text[span.clone()]);
            (span, log_odds)
        };
        let judged: Vec<_> = names.iter().map(judge).collect();
        cues::restore_places(&passage, &mut names);
        let found = |(name, (span, log_odds)): (Name, _)| FoundName {
            span,
            entity_type: name.name_type.entity_type(),
            log_odds: Some(log_odds),
        };
        names.into_iter().zip(judged).map(found).collect()
    }
}

/// A sure word carries a doubtful neighbour into its name, which would then name the whole chain.
fn trim_weak_edges(passage: &Passage, name: &mut Name, scores: &[Scores]) {
    let is_weak = |place: usize| {
        let score = scores[place].of_type(name.name_type);
        let is_ordinary = || {
            let facts = passage.facts(place);
            name.name_type == NameType::Person && facts.ordinary() > 0 && facts.person() == 0
        };
        passage.unit(place).kind == Kind::Word
            && (score < WEAKEST_EDGE || score < WEAKEST_ORDINARY_EDGE && is_ordinary())
    };
    let mut sure = name.units.clone().filter(|&place| !is_weak(place));
    if let Some(first) = sure.next() {
        name.units = first..sure.next_back().unwrap_or(first) + 1;
    }
}
