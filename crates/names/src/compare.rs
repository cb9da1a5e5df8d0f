//! The verdict on two names.

use serde::{Deserialize, Serialize};

use super::align::{Bond, Bonds, Reason};
use super::caution::{as_short_name, ceiling};
use super::features::features;
use super::logistic::sigmoid;
use super::model::Model;
use super::name::Name;

/// Lower scores are not worth a link.
const FAINTEST: f32 = 0.2;
const KNOWN_TRANSLATION: f32 = 0.99;
/// The training pairs are mostly false ones.
const BIAS: f32 = 1.0;

/// Scores run to 1000 and read as a probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verdict {
    Match(u16),
    /// One is a short name, the initials or the acronym of the other.
    Part(u16),
    Unrelated,
    Conflict,
}

impl Verdict {
    pub fn score(self) -> u16 {
        match self {
            Self::Match(score) | Self::Part(score) => score,
            Self::Unrelated | Self::Conflict => 0,
        }
    }

    fn of(kind: fn(u16) -> Self, probability: f32) -> Self {
        if probability < FAINTEST { Self::Unrelated } else { kind((probability * 1000.0) as u16) }
    }
}

/// What is known of two names before the classifier is asked.
pub enum Finding {
    Settled(f32),
    Open(Bonds),
}

impl Model<'_> {
    pub fn compare(&self, one: &Name, other: &Name) -> Verdict {
        self.compare_above(one, other, FAINTEST)
    }

    pub fn compare_above(&self, one: &Name, other: &Name, least: f32) -> Verdict {
        if one.traits.conflicts(&other.traits) {
            return Verdict::Conflict;
        }
        let names = [one.min(other), one.max(other)];
        let kind = if one.fullness() == other.fullness() { Verdict::Match } else { Verdict::Part };
        match self.examine(names) {
            Finding::Settled(probability) => Verdict::of(kind, probability),
            Finding::Open(bonds) => match ceiling(names, &bonds) {
                ceiling if ceiling < least => Verdict::Unrelated,
                ceiling => Verdict::of(kind, self.classify(names, &bonds).min(ceiling)),
            },
        }
    }

    pub fn examine(&self, names: [&Name; 2]) -> Finding {
        let [one, other] = names;
        if one.seed != other.seed || one.words.is_empty() || other.words.is_empty() {
            return Finding::Settled(0.0);
        }
        if one.sounds == other.sounds
            && one.letters == other.letters
            && one.traits.numbers == other.traits.numbers
            && !one.traits.conflicts(&other.traits)
        {
            return Finding::Settled(1.0);
        }
        if one.identity == other.identity && one.traits.numbers == other.traits.numbers {
            return Finding::Settled(KNOWN_TRANSLATION);
        }
        if let Some(probability) = by_letters(names) {
            return Finding::Settled(probability);
        }
        let bonds = self.align(one, other);
        let has_initials = |name: &&Name| name.fullness() == 0 && name.words.len() > 1;
        if bonds.iter().all(|bond| bond.reason == Reason::Initial) {
            Finding::Settled(0.0)
        } else if one.is_person
            && (one.fullness() != other.fullness() || names.iter().any(has_initials))
        {
            Finding::Settled(as_short_name(names, &bonds))
        } else {
            Finding::Open(bonds)
        }
    }

    /// The probability that two names are one, given that half of all pairs asked about are.
    pub fn likelihood(&self, one: &Name, other: &Name) -> f32 {
        let names = [one.min(other), one.max(other)];
        match self.examine(names) {
            _ if one.traits.conflicts(&other.traits) => 0.0,
            Finding::Settled(probability) => probability,
            Finding::Open(bonds) => self.classify(names, &bonds),
        }
    }

    fn classify(&self, names: [&Name; 2], bonds: &[Bond]) -> f32 {
        let mut logit = 0.0;
        features(names, bonds, &mut |feature, value| logit += self.weight(feature) * value);
        sigmoid(logit + BIAS)
    }
}

/// For an acronym: whether the other name spells it, as an acronym or by its initials.
fn by_letters(names: [&Name; 2]) -> Option<f32> {
    let [one, other] = names;
    let letters = one.letters.checked_ilog2()? / 5 + 1;
    let same = one.letters == other.letters;
    match names.map(Name::is_acronym) {
        [false, false] => None,
        // "G7" is no "G", nor "NSG24" the "NSG".
        [true, true] if one.traits.numbers != other.traits.numbers => Some(0.0),
        [true, true] if same => {
            Some(if one.lang == other.lang || letters > 2 { 0.95 } else { 0.7 })
        }
        [true, true] => Some(
            if one.words[0].meanings[0] != 0
                && one.words[0].meanings[0] == other.words[0].meanings[0]
            {
                0.7
            } else {
                0.0
            },
        ),
        _ if !same => None,
        _ if one.words.len() == other.words.len() => Some(0.95),
        _ => Some(match (letters, one.lang == other.lang) {
            (..=2, true) => 0.45,
            (..=2, false) => 0.25,
            (3, true) => 0.65,
            (3, false) => 0.45,
            _ => 0.8,
        }),
    }
}
