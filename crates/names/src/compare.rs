//! Whether two names can be one, and how likely that is.

use serde::{Deserialize, Serialize};

use crate::align::{Alignment, Reason, WordPair};
use crate::link_features::{Emit, NameFeature};
use crate::model::Model;
use crate::name::{Name, NameWord};
use crate::overlap::Overlap;
use crate::sounds::Writing;

/// Two names are covered so well, of 2 at most, if all their words have likely partners.
const WORD_FOR_WORD: f32 = 1.8;

/// A score is the probability, in thousandths, that two such names in one feed stand for one entity.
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
}

/// For a [`Memo`](coreflow_core::memo::Memo).
impl From<Verdict> for i16 {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Match(score) => score as i16,
            Verdict::Part(score) => -(score as i16),
            Verdict::Unrelated => 0,
            Verdict::Conflict => i16::MIN,
        }
    }
}

impl From<i16> for Verdict {
    fn from(number: i16) -> Self {
        match number {
            i16::MIN => Self::Conflict,
            0 => Self::Unrelated,
            1.. => Self::Match(number.unsigned_abs()),
            _ => Self::Part(number.unsigned_abs()),
        }
    }
}

/// How two names relate, before any weight is applied.
pub enum Relation<'a> {
    Conflict,
    Unrelated,
    /// One spells the other's initials.
    Initials {
        letters: u32,
        in_one_language: bool,
        is_listed: bool,
    },
    /// The readings that fit best, and their words.
    Aligned([&'a Name; 2], Alignment),
}

impl Relation<'_> {
    /// Whether each word has a partner that is likely the same.
    pub fn is_word_for_word(&self) -> bool {
        matches!(self, Self::Aligned(names, pairs) if Overlap::of(*names, pairs).covered() >= WORD_FOR_WORD)
    }

    /// Emits the link model's features; false if the names cannot be one.
    pub fn describe(&self, [one, other]: [&Name; 2], emit: &mut Emit) -> bool {
        if !one.is_person && one.listed_as.zip(other.listed_as).is_some_and(|it| it.0 != it.1) {
            emit(NameFeature::ListedApart, 1.0);
        }
        match *self {
            Self::Conflict | Self::Unrelated => false,
            Self::Initials { letters, in_one_language, is_listed } => {
                emit(NameFeature::Initials, 1.0);
                emit(NameFeature::InitialsBeyondTwo, letters.clamp(2, 4) as f32 - 2.0);
                emit(NameFeature::InitialsInOneLanguage, in_one_language.into());
                emit(NameFeature::InitialsOfAnother, is_listed.into());
                true
            }
            Self::Aligned(names, ref pairs) => {
                let is_possible = Overlap::of(names, pairs).describe(emit);
                if is_possible && is_listed(names, pairs) {
                    emit(NameFeature::Listed, 1.0);
                }
                is_possible
            }
        }
    }
}

/// Whether the names meet, word for word, through a list of whole names.
fn is_listed(names: [&Name; 2], pairs: &[WordPair]) -> bool {
    let is_whole = |pair: &WordPair| matches!(pair.reason, Reason::Listed | Reason::Same);
    let words = |side: usize| pairs.iter().map(|pair| pair.words[side].len()).sum::<usize>();
    (names.iter().any(|name| name.is_listed) || pairs[0].reason == Reason::Listed)
        && pairs.iter().all(is_whole)
        && (0..2).all(|side| words(side) == names[side].words.len())
}

impl Model<'_> {
    /// The same whichever name comes first.
    pub fn relate<'a>(&self, one: &'a Name, other: &'a Name) -> Relation<'a> {
        if one.traits.conflicts(&other.traits) {
            return Relation::Conflict;
        }
        if one.seed != other.seed || one.words.is_empty() || other.words.is_empty() {
            return Relation::Unrelated;
        }
        let (one, other) = if one <= other { (one, other) } else { (other, one) };
        if one.listed_as.is_some() && one.listed_as == other.listed_as {
            return Relation::Aligned([one, other], whole([one, other], Reason::Listed));
        }
        let (mut best, mut covered) = (Relation::Unrelated, 0.0);
        let mut initials = None;
        for names in one.readings().flat_map(|one| other.readings().map(move |other| [one, other]))
        {
            if names[0].is_person != names[1].is_person
                || names[0].traits.conflicts(&names[1].traits)
            {
                continue;
            }
            if let Some(letters) = spelt_initials(names) {
                initials.get_or_insert((letters, names[0].lang == names[1].lang));
                continue;
            }
            let pairs = self.pair_words(names);
            if pairs.is_empty() {
                continue;
            }
            let overlap = Overlap::of(names, &pairs);
            if overlap.breaks_lineage() {
                return Relation::Conflict;
            }
            if overlap.covered() > covered {
                covered = overlap.covered();
                best = Relation::Aligned(names, pairs);
            }
            if covered >= 1.9 {
                break;
            }
        }
        // A listed acronym's own name is reached through its other reading. Two letters that reach a
        // part of the name are those of a sister body.
        let is_listed = [one, other].iter().any(|it| it.is_acronym() && it.listed_as.is_some());
        let is_sister = |letters| is_listed && letters == 2 && covered > 0.5;
        match initials.filter(|it| covered < WORD_FOR_WORD && !is_sister(it.0)) {
            Some((letters, in_one_language)) => Relation::Initials {
                letters,
                in_one_language,
                is_listed: is_listed && covered < 1.0,
            },
            None => best,
        }
    }

    fn pair_words(&self, names: [&Name; 2]) -> Alignment {
        let [one, other] = names;
        let same_numbers = one.traits.numbers == other.traits.numbers;
        let translates =
            |one: &Name, other: &Name| one.stems[1] != 0 && other.stems.contains(&one.stems[1]);
        if same_numbers
            && one.sounds != other.sounds
            && (translates(one, other) || translates(other, one))
        {
            return whole(names, Reason::Listed);
        }
        match names.map(Name::is_acronym) {
            // "G7" is no "G", nor "NSG24" the "NSG".
            [true, true] if !same_numbers => Alignment::new(),
            [true, _] | [_, true]
                if one.letters == other.letters && one.words.len() == other.words.len() =>
            {
                whole(names, Reason::Same)
            }
            [true, false] if is_other_word(one, other) => Alignment::new(),
            [false, true] if is_other_word(other, one) => Alignment::new(),
            _ => {
                // Alone, an acronym or a Chinese word means its listed name, and not one word of it.
                let is_listed = |name: &Name| {
                    let is_han = matches!(&*name.words, [word] if word.writing == Writing::Han);
                    let words = name.other_reading.as_ref().map_or(0, |it| it.words.len());
                    !name.is_person && (name.is_acronym() && words > 0 || is_han && words > 1)
                };
                let mut pairs = self.align(one, other);
                if names.into_iter().any(is_listed) {
                    pairs.retain(|pair| pair.reason != Reason::Meaning);
                }
                pairs
            }
        }
    }
}

fn whole(names: [&Name; 2], reason: Reason) -> Alignment {
    let words = names.map(|name| 0..name.words.len());
    Alignment::from_iter([WordPair { words, logit: crate::align::SAME, reason }])
}

/// An acronym is not a word of its own script that only sounds like it, but it may take a case ending.
fn is_other_word(acronym: &Name, name: &Name) -> bool {
    let own = acronym.words[0];
    let is_other = |word: &NameWord| {
        let start = &acronym.sounds[..acronym.sounds.len() - 1];
        word.writing == own.writing && (word.endings == 0 || !name.sounds.starts_with(start))
    };
    matches!(&*name.words, [word] if is_other(word))
}

/// The number of an acronym's letters, if they are the initials of the other name's words.
fn spelt_initials(names: [&Name; 2]) -> Option<u32> {
    let [one, other] = names;
    let spells = one.letters == other.letters
        && one.words.len() != other.words.len()
        && one.traits.numbers == other.traits.numbers
        && names.iter().any(|name| name.is_acronym());
    spells.then(|| one.letters.checked_ilog2().map(|bits| bits / 5 + 1))?
}
