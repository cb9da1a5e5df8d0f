//! The trained part of the matcher.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sounds::Writing;
use crate::spelling::{self, Spelt};
use coreflow_core::memo::LargeMemo;
use coreflow_core::model_file::Format;
use coreflow_core::shared::hash_under;
use coreflow_core::static_table::{Sorted32, StaticTable};

pub const FORMAT: Format = Format { kind: "names", version: 1 };
pub const MEANINGS: usize = 4;
/// The rarity of a word that the name lists do not hold. A word in every name would have 0, and
/// each halving of its share adds 4.
pub const UNSEEN: u8 = 68;

pub type Table<'a, const WIDTH: usize> = StaticTable<'a, Sorted32, WIDTH>;

/// Ids of English words, the likeliest first, filled up with 0.
pub type Meanings = [u16; MEANINGS];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Model<'a> {
    /// The weights of [`super::spelling`].
    pub letters: &'a [u8],
    /// By [`word_key`], with the script for a language.
    #[serde(borrow)]
    pub rarities: Table<'a, 1>,
    /// By [`word_key`].
    #[serde(borrow)]
    pub meanings: Table<'a, { 2 * MEANINGS }>,
    /// An [`English`] for each meaning, in six bytes.
    pub english: &'a [u8],
    /// From a whole name's stems to those of its English name, where its words do not lead there.
    #[serde(borrow)]
    pub translations: Table<'a, 4>,
    /// Empty. Files of this format once had a second classifier here.
    pub unused: &'a [u8],
    /// Only once the weights are final.
    #[serde(skip)]
    pub memo: Option<&'a LargeMemo>,
}

/// The English word of a meaning.
pub struct English {
    pub skeleton: u16,
    pub rarity: u8,
    /// [`DESCRIPTOR`], a greater number for each country, or else 0.
    pub class: u8,
    /// The meaning that it shares with words that another language may put for it, or 0.
    pub kin: u16,
}

pub const DESCRIPTOR: u8 = 1;
/// The record of the meaning 0.
pub const NO_ENGLISH: [u8; 6] = [0, 0, UNSEEN, 0, 0, 0];

/// For the name of a country in two words.
pub fn phrase_key(stems: [&[u8]; 2]) -> u32 {
    xxh3_64_with_seed(stems[1], xxh3_64_with_seed(stems[0], 0)) as u32
}

/// Persons and other things have separate words: a Mr Weiss is no Mr White.
pub fn word_key(word: &[u8], lang: &str, is_person: bool) -> u32 {
    let seed = lang.bytes().fold(u64::from(is_person), |seed, byte| seed << 8 | u64::from(byte));
    hash_under(seed, word) as u32
}

pub fn rarity_key(sounds: &[u8], writing: Writing, is_person: bool) -> u32 {
    hash_under((writing as u64) << 1 | u64::from(is_person), sounds) as u32
}

impl Model<'_> {
    pub fn letters(&self) -> &[[u8; 2]] {
        self.letters.as_chunks().0
    }

    /// The logit that two words are one. Names share few words, so most pairs come again.
    pub fn spelling(&self, one: Spelt, other: Spelt) -> i16 {
        let score = || spelling::score(self.letters(), one, other).0;
        self.memo
            .map_or_else(score, |memo| memo.get_or(one.hash().wrapping_add(other.hash()), score))
    }

    pub fn meanings_of(&self, key: u32) -> Option<Meanings> {
        let bytes = self.meanings.get(key)?;
        Some(std::array::from_fn(|at| u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]])))
    }

    pub fn english(&self, meaning: u16) -> English {
        let found = self.english.as_chunks().0.get(usize::from(meaning));
        let &[a, b, rarity, class, c, d] = found.unwrap_or(&NO_ENGLISH);
        let [skeleton, kin] = [[a, b], [c, d]].map(u16::from_le_bytes);
        English { skeleton, rarity, class, kin }
    }
}
