//! The verdict on two names.

use serde::{Deserialize, Serialize};

use super::align::{Bond, Bonds, Reason};
use super::features::{Rest, features};
use super::logistic::sigmoid;
use super::model::Model;
use super::name::Name;
use super::spelling::UNIT;
use super::tokens::Kind;

/// Lower scores are not worth a link.
const FAINTEST: f32 = 0.2;
const KNOWN_TRANSLATION: f32 = 0.95;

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
        if one.traits.conflicts(&other.traits) {
            return Verdict::Conflict;
        }
        let names = [one.min(other), one.max(other)];
        let kind = if one.fullness() == other.fullness() { Verdict::Match } else { Verdict::Part };
        match self.examine(names) {
            Finding::Settled(probability) => Verdict::of(kind, probability),
            Finding::Open(bonds) => Verdict::of(kind, self.classify(names, &bonds)),
        }
    }

    pub fn examine(&self, names: [&Name; 2]) -> Finding {
        let [one, other] = names;
        if one.seed != other.seed || one.words.is_empty() || other.words.is_empty() {
            return Finding::Settled(0.0);
        }
        if one.sounds == other.sounds && one.letters == other.letters && one.traits == other.traits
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

    fn classify(&self, names: [&Name; 2], bonds: &[Bond]) -> f32 {
        let mut logit = 0.0;
        features(names, bonds, &mut |feature, value| logit += self.weight(feature) * value);
        sigmoid(logit)
    }
}

/// For an acronym: whether the other name spells it, as an acronym or by its initials.
fn by_letters(names: [&Name; 2]) -> Option<f32> {
    let [one, other] = names;
    let letters = one.letters.checked_ilog2()? / 5 + 1;
    let same = one.letters == other.letters;
    match names.map(Name::is_acronym) {
        [false, false] => None,
        [true, true] => Some(if same { 0.95 } else { 0.0 }),
        _ if !same => None,
        _ if one.words.len() == other.words.len() => Some(0.95),
        _ => Some(match (letters, one.lang == other.lang) {
            (..=2, true) => 0.5,
            (..=2, false) => 0.3,
            (3, true) => 0.7,
            (3, false) => 0.55,
            _ => 0.8,
        }),
    }
}

/// The name lists hold no short names to learn from, so this is a rule: all of the shorter name
/// must be in the longer, and a family name counts for more than a given name.
fn as_short_name(names: [&Name; 2], bonds: &[Bond]) -> f32 {
    let rests = [0, 1].map(|side| Rest::of(names[side], side, bonds));
    let size = |side: usize| (names[side].fullness(), names[side].words.len());
    let (short, long) = if size(0) <= size(1) { (0, 1) } else { (1, 0) };
    let first_is_bound = bonds.iter().any(|bond| bond.words[short].start == 0);
    if rests[short].words > 0 || !first_is_bound {
        return 0.0;
    }
    let spelt_out = || bonds.iter().filter(|bond| bond.reason != Reason::Initial);
    let weakest = spelt_out().map(|bond| bond.logit).min().unwrap_or(0);
    let words = &names[long].words;
    let family = words.iter().rposition(|word| word.kind != Kind::Epithet).unwrap_or(0);
    let holds = |at: usize| spelt_out().any(|bond| bond.words[long].contains(&at));
    let place = match (holds(family), holds(0)) {
        (true, _) if rests[short].minor > 0 && rests[long].words + rests[long].minor > 0 => 0.0,
        (true, _) => 0.9,
        (false, true) => 0.6,
        (false, false) => 0.55,
    };
    place * sigmoid(f32::from(weakest) / f32::from(UNIT))
}
