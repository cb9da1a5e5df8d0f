//! From a text to its names: the network, then agreement among occurrences, then rules for the ends.

use std::ops::Range;

use anyhow::Result;
use coreflow_core::document::Lang;

use super::encoder::{Encoder, StoredNetwork};
use super::passage::Passage;
use super::tags::{self, NAT, Name, NameType, Scores};
use super::units::{Case, Kind, normalise};
use super::vocabulary::Vocabulary;
use super::{agreement, edges};
use crate::found::FoundName;

/// A name's best tags understate its odds, which other tags of its units share.
const UNDERSTATEMENT: i32 = NAT / 2;
/// The first and last word of a name must score this much, and more if it is an ordinary word.
const WEAKEST_EDGE: i32 = 0;
const WEAKEST_ORDINARY_EDGE: i32 = 3 * NAT;
const LONE_WORD_PENALTY: i32 = NAT;
const LONE_UNCASED_WORD_PENALTY: i32 = 2 * NAT;
const CUE_BONUS: i32 = 4 * NAT;
/// For a line of ordinary words, such as a heading or an item of a menu.
const HEADING_PENALTY: i32 = 3 * NAT;
const COMMON_NOUN_PENALTY: i32 = NAT;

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
        favour_introduced_organisations(&passage, &mut scores);
        agreement::pool(&passage, &tags::decode(&scores, bonus), &mut scores);
        let mut names = tags::decode(&scores, bonus);
        names.iter_mut().for_each(|name| trim_weak_edges(&passage, name, &scores));
        let mut names = edges::mend(&passage, names);
        agreement::unify_types(&passage, &mut names, &scores);
        let found = |name: Name| {
            let span = bytes(&passage, &name.units);
            // The rule that makes such a name knows better than the network.
            let is_surname_first =
                name.name_type == NameType::Person && text[span.clone()].contains(',');
            let margin = if is_surname_first { 2 * NAT } else { name.margin(&scores) };
            let log_odds = Some(margin - doubt(&passage, &name, &text[span.clone()]));
            FoundName { span, entity_type: name.name_type.entity_type(), log_odds }
        };
        names.into_iter().map(found).collect()
    }
}

/// "The airline Nordelka" is no person, however much the word looks like one.
fn favour_introduced_organisations(passage: &Passage, scores: &mut [Scores]) {
    let units = &passage.units.list;
    for first in (2..units.len()).filter(|&place| units[place].case == Case::Capital) {
        let cue = first - 1 - usize::from(matches!(passage.units.mark(first - 1), Some('"' | '«')));
        let is_one_word = units[first + 1].case != Case::Capital;
        if is_one_word
            && units[cue].case == Case::Lower
            && passage.is_one_of(cue, &passage.rules.before_organisation)
        {
            scores[first].0[NameType::Organisation as usize]
                .iter_mut()
                .for_each(|score| *score += CUE_BONUS);
        }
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

fn bytes(passage: &Passage, units: &Range<usize>) -> Range<usize> {
    passage.unit(units.start).span.start + passage.proclitics(units.start)
        ..passage.unit(units.end - 1).span.end
}

/// What speaks against a name, above all one of a single word. A chain goes by its surest mention, so a surname beside
/// its full name loses nothing. "The Ministry" is a name, but says too little to be found elsewhere.
fn doubt(passage: &Passage, name: &Name, text: &str) -> i32 {
    let facts = passage.vocabulary.facts(&normalise(text).to_lowercase());
    let first = passage.unit(name.units.start);
    let (is_noun, lone_word) = match name.name_type {
        NameType::Organisation => (facts.ordinary() >= 2 && !facts.is_organisation(), 0),
        NameType::Person if first.case == Case::Capital => {
            (facts.ordinary() > facts.person(), LONE_WORD_PENALTY)
        }
        NameType::Person => (facts.ordinary() > 0, LONE_UNCASED_WORD_PENALTY),
        NameType::Location => (false, 0),
    };
    let is_lone = name.units.len() == 1 && first.kind == Kind::Word;
    let is_heading = [name.units.start - 1, name.units.end]
        .iter()
        .all(|&place| passage.unit(place).kind == Kind::LineBreak)
        && name.units.clone().all(|place| {
            passage.is_capitalised_noun(place) && passage.facts(place).given_name() < 2
        });
    i32::from(is_heading) * HEADING_PENALTY
        + i32::from(is_noun) * COMMON_NOUN_PENALTY
        + i32::from(is_lone) * lone_word
}
