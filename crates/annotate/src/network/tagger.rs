//! From a text to its names: the network, then agreement among occurrences, then rules for the ends.

use std::ops::Range;

use anyhow::Result;
use coreflow_core::document::Lang;

use super::encoder::{Encoder, StoredNetwork};
use super::passage::Passage;
use super::tags::{self, NAT, Name, NameType, Scores};
use super::units::{Kind, normalise};
use super::vocabulary::Vocabulary;
use super::{agreement, edges};
use crate::found::FoundName;

/// A name's best tags understate its odds, which other tags of its units share.
const UNDERSTATEMENT: i32 = NAT / 2;
/// The first and last word of a name must score this much, and more if it is an ordinary word.
const WEAKEST_EDGE: i32 = 0;
const WEAKEST_ORDINARY_EDGE: i32 = 3 * NAT;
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
        agreement::pool(&passage, &tags::decode(&scores, bonus), &mut scores);
        let mut names = tags::decode(&scores, bonus);
        names.iter_mut().for_each(|name| trim_weak_edges(&passage, name, &scores));
        let mut names = edges::mend(&passage, names);
        agreement::unify_types(&passage, &mut names, &scores);
        let found = |name: Name| {
            let span = bytes(&passage, &name.units);
            let is_noun = is_common_noun(&passage, &name, &text[span.clone()]);
            let penalty = if is_noun { COMMON_NOUN_PENALTY } else { 0 };
            let log_odds = Some(name.margin(&scores) - penalty);
            FoundName { span, entity_type: name.name_type.entity_type(), log_odds }
        };
        names.into_iter().map(found).collect()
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

/// "The Ministry" is a name in its own document, but says too little to be found in another. And
/// without capitals to go by, a noun that no list has as a name is seldom a person.
fn is_common_noun(passage: &Passage, name: &Name, text: &str) -> bool {
    let facts = passage.vocabulary.facts(&normalise(text).to_lowercase());
    match name.name_type {
        NameType::Organisation => facts.ordinary() >= 2 && !facts.is_organisation(),
        NameType::Person => facts.ordinary() >= 1 && facts.person() == 0,
        NameType::Location => false,
    }
}
