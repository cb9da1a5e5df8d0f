//! What speaks for and against a name that the network has found. Fitted weights make odds of it.

use coreflow_names::OtherMeaning;
use hashbrown::HashMap;

use super::agreement::{Keys, keys_of};
use super::passage::Passage;
use super::tags::{NAT, Name, NameType, Scores};
use super::units::{Case, Kind, normalise};
use crate::well_known;

/// A weight of 1.
pub const WEIGHT_UNIT: i32 = 256;
/// In units.
const LONGEST_SENTENCE: usize = 80;

/// Numbers in the unit of scores. The first is the network's own log odds.
pub struct Evidence(pub [i32; Self::SIZE]);

impl Evidence {
    pub const SIZE: usize = 21;

    /// That of each of a passage's names.
    pub fn of_all(passage: &Passage, names: &[Name], scores: &[Scores]) -> Vec<Self> {
        let stems: Vec<_> = names.iter().map(|name| keys_of(passage, &name.units)).collect();
        let mut counts = HashMap::<u64, u32>::new();
        stems.iter().flatten().for_each(|&stem| *counts.entry(stem).or_default() += 1);
        let of = |(name, stems): (&Name, &Keys)| {
            let mentions = stems.iter().map(|stem| counts[stem]).min().unwrap_or(1);
            Self::of(passage, name, mentions, scores)
        };
        names.iter().zip(&stems).map(of).collect()
    }

    /// `mentions` is how many of the passage's names have this one's rarest word.
    fn of(passage: &Passage, name: &Name, mentions: u32, scores: &[Scores]) -> Self {
        let text = &passage.units.text[passage.bytes(&name.units)];
        let (first, before) = (passage.unit(name.units.start), name.units.start - 1);
        let facts = passage.vocabulary.facts(&normalise(text).to_lowercase());
        let (is_person, is_word) = (name.name_type == NameType::Person, first.kind == Kind::Word);
        let is_lone = is_word && name.units.len() == 1;

        // The rules that join "Veldanov, Igor" and "Arun s/o Velu" know better than the network.
        let is_joined = is_person && text.contains([',', '/']);
        let odds = |own: i32| if is_joined { 3 * NAT } else { own.clamp(-6 * NAT, 10 * NAT) };
        let own = name.score_as(name.name_type, scores);
        let others = NameType::ALL.into_iter().filter(|&other| other != name.name_type);
        let lead = own - others.map(|other| name.score_as(other, scores)).fold(i32::MIN, i32::max);
        let each = name.units.clone().map(|place| scores[place].of_type(name.name_type));
        // An article brings in most names in full, which a sentence alone need not do.
        let is_stray = mentions == 1 && passage.units.list.len() > LONGEST_SENTENCE;
        let is_line = [before, name.units.end]
            .iter()
            .all(|&place| passage.unit(place).kind == Kind::LineBreak);
        let is_heading = is_line
            && name.units.clone().all(|place| {
                passage.is_capitalised_noun(place) && passage.facts(place).given_name() < 2
            });
        let opens_sentence = passage.unit(before).kind == Kind::LineBreak
            || matches!(passage.units.mark(before), Some('.' | '!' | '?'));
        let has_one_capital =
            first.case == Case::Capital && !text.chars().skip(1).any(char::is_uppercase);
        // "The Union" is a name, but says too little to be found elsewhere.
        let is_kind_of_body = name.name_type == NameType::Organisation
            && is_lone
            && well_known::other_meaning(text, passage.lang) == Some(OtherMeaning::CommonNoun);
        let sign = |applies: bool| NAT * i32::from(applies);
        Self([
            odds(own.min(lead)),
            odds(own),
            odds(lead),
            odds(each.fold(own, i32::min)),
            NAT * mentions.ilog2().min(3) as i32,
            sign(is_stray && is_lone),
            sign(is_stray && (!is_word || first.case == Case::Uncased)),
            NAT,
            sign(is_word && first.case == Case::Uncased),
            sign(!is_word),
            sign(is_lone),
            sign(is_lone && first.case == Case::Uncased),
            sign(!is_word && text.chars().nth(2).is_none()),
            sign(first.case == Case::Lower),
            sign(is_heading),
            sign(opens_sentence && has_one_capital && facts.name() == 0),
            sign(facts.ordinary() > facts.person()),
            sign(facts.is_organisation()),
            sign(facts.place() > 0),
            sign(is_kind_of_body),
            sign(is_lone && first.case == Case::Lower),
        ])
    }

    /// By a model's `score_weights`.
    pub fn log_odds(&self, name_type: NameType, weights: &[i32]) -> i32 {
        let Some(weights) = weights.chunks(Self::SIZE).nth(name_type as usize) else {
            return self.0[0];
        };
        let terms = self
            .0
            .iter()
            .zip(weights)
            .map(|(&value, &weight)| i64::from(value) * i64::from(weight));
        (terms.sum::<i64>() / i64::from(WEIGHT_UNIT)).clamp(-MOST, MOST) as i32
    }
}

/// No name is surer than this, whatever a model file says.
const MOST: i64 = 20 * NAT as i64;
