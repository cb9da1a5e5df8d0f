//! What a name rules out. A cluster carries its names' traits, so that two names that conflict
//! cannot meet through a third.

use coreflow_core::text::Gender;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::reading::Reading;
use crate::sounds::{Writing, skeleton};
use crate::spelling::Spelt;
use crate::tokens::{Case, Kind, Tokens};

/// Each field is 0 where the name says nothing.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Traits {
    /// A bit for each of its numbers, by their remainders.
    pub(crate) numbers: u64,
    /// 1 for a junior, 2 for a senior.
    generation: u8,
    /// 1 for a man, 2 for a woman.
    gender: u8,
    pub(crate) country: u8,
    /// Of a senate, court or party: 1 for that of a whole country, 2 for that of a place in one.
    pub(crate) level: u8,
    /// The two clubs of a town often differ in no more than this.
    club: u8,
    /// The person's own name, the father's and the grandfather's, where the name says which is which.
    lineage: [Outline; 3],
    /// Of the middle initial, and of a second family name or an epithet.
    contrasts: [Contrast; 2],
    /// Hashes of the sounds and of the characters of a short name in Han script.
    han: [u16; 2],
}

/// A word's first two consonants, by each of its readings.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
struct Outline([u8; 2]);

/// A hash of most of a name, and the rest: names that share the first must share the second.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
struct Contrast(u16, Outline);

impl Traits {
    pub(crate) fn of(words: &[Reading], is_person: bool, tokens: &Tokens) -> Self {
        let mut traits = Self {
            numbers: tokens.numbers.iter().fold(0, |bits, number| bits | 1 << (number % 61)),
            generation: tokens.generation,
            club: tokens.club,
            han: han(words),
            ..Self::default()
        };
        traits.set_gender(tokens.gender);
        if is_person {
            (traits.lineage, traits.contrasts) = (lineage(words, tokens), contrasts(words));
        }
        traits
    }

    /// A title's word stands.
    pub(crate) fn set_gender(&mut self, gender: Option<Gender>) {
        if self.gender == 0 {
            self.gender = gender.map_or(0, |gender| 1 + u8::from(gender == Gender::Feminine));
        }
    }

    pub(crate) fn take_gender(&mut self) -> Option<Gender> {
        [None, Some(Gender::Masculine), Some(Gender::Feminine)]
            [usize::from(std::mem::take(&mut self.gender))]
    }

    /// Whether it has a number, or a word such as "Jr".
    pub(crate) fn is_numbered(&self) -> bool {
        self.numbers != 0 || self.generation != 0
    }

    /// A third word is as often the tagger's slip as a second family name.
    pub fn forget_last_word(&mut self) {
        self.contrasts[1] = Contrast::default();
    }

    /// A hash of what `forget_last_word` forgets.
    pub fn last_word(&self) -> u64 {
        self.contrasts[1].0.into()
    }

    /// Whether no entity can have both names. A missing part is no conflict.
    pub fn conflicts(&self, other: &Self) -> bool {
        let differ = |one: u8, other: u8| one != 0 && other != 0 && one != other;
        let shared = self.numbers & other.numbers;
        let mut contrasts = self.contrasts.iter().zip(&other.contrasts);
        shared != self.numbers && shared != other.numbers
            || differ(self.generation, other.generation)
            || differ(self.gender, other.gender)
            || differ(self.level, other.level)
            || differ(self.club, other.club)
            || differ(self.country, other.country)
            || self.han[0] == other.han[0] && self.han[1] != other.han[1]
            || self.lineage.iter().zip(other.lineage).any(|(one, other)| one.differs(other))
            || contrasts.any(|(one, other)| one.0 == other.0 && one.1.differs(other.1))
    }
}

/// A slot is filled only if all before it are: a name with a further word in front of "bin" may have
/// left out a generation, or have a title that is not in the lists.
fn lineage(words: &[Reading], tokens: &Tokens) -> [Outline; 3] {
    let mut slots = [Outline::default(); 3];
    let fathers = words.iter().skip(1).take_while(|word| word.token.kind == Kind::Father);
    for (slot, father) in slots[1..].iter_mut().zip(fathers) {
        *slot = Outline::of(father);
    }
    if tokens.has_lineage && slots[1] != Outline::default() {
        slots[0] = Outline::of(&words[0]);
    }
    slots
}

fn contrasts(words: &[Reading]) -> [Contrast; 2] {
    let is_plain = |word: &Reading| word.token.kind == Kind::Plain;
    let is_byname =
        |word: &Reading| word.token.kind == Kind::Epithet && word.token.case != Case::Lower;
    match words {
        [given, rest @ .., last] if rest.iter().chain([last]).all(is_byname) => {
            [Contrast::default(), Contrast::by_byname(given, last)]
        }
        [first, middle, .., last]
            if is_plain(first) && is_plain(last) && middle.token.kind == Kind::Initial =>
        {
            let initial = Outline([middle.sounds[0] << 3 | 1; 2]);
            [Contrast::new([first, last], initial), Contrast::default()]
        }
        [first, middle, last] if is_plain(first) && is_plain(last) => match middle.token.kind {
            Kind::Plain | Kind::Father => {
                [Contrast::default(), Contrast::new([first, middle], Outline::of(last))]
            }
            Kind::Initial | Kind::Acronym | Kind::Epithet => Default::default(),
        },
        _ => Default::default(),
    }
}

impl Outline {
    fn of(word: &Reading) -> Self {
        let spelt = word.spelt().after(word.stock_start());
        // Of a short name only the first consonant is sure to come before its ending.
        let is_sure = spelt.endings == 0 || spelt.stem().len() > 3;
        let sounds = Spelt { endings: 0, ..spelt }.stem();
        Self([0, 1].map(|reading| {
            // A first vowel comes and goes between scripts.
            let skeleton = skeleton(sounds, spelt.writing, reading);
            let consonants = if skeleton >> 12 == 1 { skeleton << 4 } else { skeleton };
            (consonants >> 8) as u8 & if is_sure { 0xff } else { 0xf0 }
        }))
    }

    fn differs(self, other: Self) -> bool {
        let agree = |one: u8, other: u8| {
            one == other
                || one == 0
                || other == 0
                || one >> 4 == other >> 4 && (one & 15 == 0 || other & 15 == 0)
        };
        !self.0.iter().any(|&one| other.0.iter().any(|&other| agree(one, other)))
    }
}

impl Contrast {
    /// It holds within one language, for epithets are translated.
    fn by_byname(given: &Reading, byname: &Reading) -> Self {
        let seed = xxh3_64_with_seed(given.token.lang.bytes(), 0);
        Self(xxh3_64_with_seed(&given.sounds, seed) as u16, Outline::of(byname))
    }

    fn new(shared: [&Reading; 2], rest: Outline) -> Self {
        let seed = shared[0].token.writing as u64;
        let hash =
            shared.iter().fold(seed, |hash, word| xxh3_64_with_seed(word.spelt().stem(), hash));
        Self(hash as u16, rest)
    }
}

/// Han names that sound the same are one only if their characters are. That holds within a
/// language, since Chinese and Japanese write one character differently.
fn han(words: &[Reading]) -> [u16; 2] {
    let is_han = words.iter().all(|word| word.token.writing == Writing::Han);
    if words.is_empty() || !is_han || words.iter().map(|it| it.token.letters()).sum::<usize>() > 4 {
        return [0; 2];
    }
    let seed = xxh3_64_with_seed(words[0].token.lang.bytes(), 0);
    let sounds: Vec<_> = words.iter().flat_map(|word| word.sounds.clone()).collect();
    let text: String = words.iter().map(|word| &*word.token.lower).collect();
    [&sounds, text.as_bytes()].map(|bytes| xxh3_64_with_seed(bytes, seed) as u16 | 1)
}
