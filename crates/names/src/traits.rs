//! What a name rules out. A cluster carries its names' traits, so that two names that conflict
//! cannot meet through a third.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::analyse::Reading;
use super::sounds::{Writing, skeleton};
use super::spelling::Spelt;
use super::tokens::{Case, Kind, Tokens};

/// Each field is 0 where the name says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Traits {
    /// A bit for each of its numbers, by their remainders.
    pub(super) numbers: u64,
    /// 1 for a junior, 2 for a senior.
    generation: u8,
    sex: u8,
    pub(super) land: u8,
    father: Outline,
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
    pub(super) fn of(words: &[Reading], is_person: bool, tokens: &Tokens) -> Self {
        let mut fathers = words.iter().filter(|word| word.token.kind == Kind::Father);
        let father = fathers.next().filter(|_| fathers.next().is_none());
        let is_plain = |word: &Reading| word.token.kind == Kind::Plain;
        let is_byname =
            |word: &Reading| word.token.kind == Kind::Epithet && word.token.case != Case::Lower;
        let contrasts = match words {
            [given, rest @ .., last] if is_person && rest.iter().chain([last]).all(is_byname) => {
                [Contrast::default(), Contrast::by_byname(given, last)]
            }
            [first, middle, last] if is_person && is_plain(first) && is_plain(last) => {
                let initial = Outline([middle.sounds[0] << 3 | 1; 2]);
                let has_initial = middle.token.kind == Kind::Initial;
                let by_middle = if has_initial {
                    Contrast::new([first, last], initial)
                } else {
                    Contrast::default()
                };
                let by_last = if is_plain(middle) {
                    Contrast::new([first, middle], Outline::of(last))
                } else {
                    Contrast::default()
                };
                [by_middle, by_last]
            }
            _ => Default::default(),
        };
        Self {
            numbers: tokens.numbers.iter().fold(0, |bits, number| bits | 1 << (number % 61)),
            generation: tokens.generation,
            sex: tokens.sex,
            land: 0,
            father: father.map(Outline::of).unwrap_or_default(),
            contrasts,
            han: han(words),
        }
    }

    /// A third word is as often the tagger's slip as a second family name.
    pub fn forget_last_word(&mut self) {
        self.contrasts[1] = Contrast::default();
    }

    /// A hash of what `forget_last_word` forgets.
    pub fn last_word(&self) -> u64 {
        self.contrasts[1].0.into()
    }

    /// Whether no entity can bear both names. A missing part is no conflict.
    pub fn conflicts(&self, other: &Self) -> bool {
        let differ = |one: u8, other: u8| one != 0 && other != 0 && one != other;
        let shared = self.numbers & other.numbers;
        let mut contrasts = self.contrasts.iter().zip(&other.contrasts);
        shared != self.numbers && shared != other.numbers
            || differ(self.generation, other.generation)
            || differ(self.sex, other.sex)
            || differ(self.land, other.land)
            || self.han[0] == other.han[0] && self.han[1] != other.han[1]
            || self.father.differs(other.father)
            || contrasts.any(|(one, other)| one.0 == other.0 && one.1.differs(other.1))
    }
}

impl Outline {
    fn of(word: &Reading) -> Self {
        let spelt = Spelt { endings: 0, ..word.spelt() };
        // Of a short name only the first consonant is sure to come before its ending.
        let mask = if word.spelt().stem().len() > 3 { 0xff } else { 0xf0 };
        Self([0, 1].map(|reading| {
            // A first vowel comes and goes between scripts.
            let skeleton = skeleton(spelt.stem(), spelt.writing, reading);
            ((if skeleton >> 12 == 1 { skeleton << 4 } else { skeleton }) >> 8) as u8 & mask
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
        let seed = xxh3_64_with_seed(given.lang.as_str().as_bytes(), 0);
        Self(xxh3_64_with_seed(&given.sounds, seed) as u16, Outline::of(byname))
    }

    fn new(shared: [&Reading; 2], rest: Outline) -> Self {
        let seed = shared[0].token.writing as u64;
        let hash =
            shared.iter().fold(seed, |hash, word| xxh3_64_with_seed(word.spelt().stem(), hash));
        Self(hash as u16, rest)
    }
}

/// Han names that sound the same are one only if their characters are.
fn han(words: &[Reading]) -> [u16; 2] {
    let is_han = words.iter().all(|word| word.token.writing == Writing::Han);
    if !is_han || words.iter().map(|word| word.token.letters()).sum::<usize>() > 4 {
        return [0; 2];
    }
    let sounds: Vec<_> = words.iter().flat_map(|word| word.sounds.clone()).collect();
    let text: String = words.iter().map(|word| &*word.token.lower).collect();
    [&sounds, text.as_bytes()].map(|bytes| xxh3_64_with_seed(bytes, 0) as u16 | 1)
}
