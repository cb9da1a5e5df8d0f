//! Words in the space that all languages share, and the keys of a lexicon's entries.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use coreflow_core::document::Lang;
use coreflow_core::text::{fold, stem, words};

/// The hash of an English stem, or of the sound of a word that has no translation. Never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(pub u32);

/// Fewer consonants say too little, and later ones are mostly endings.
const SOUND_LENGTH: std::ops::RangeInclusive<usize> = 3..=6;

impl Term {
    pub fn of_stem(stem: &str) -> Self {
        Self((xxh3_64(stem.as_bytes()) as u32).max(1))
    }

    /// The romanised consonants, on which names and loan words agree across languages.
    pub fn of_sound(stem: &str) -> Self {
        let (mut sound, mut length, mut last) = (0_u64, 0, None);
        let roman = stem.chars().flat_map(|letter| any_ascii::any_ascii_char(letter).bytes());
        for letter in roman {
            let consonant = match letter.to_ascii_lowercase() {
                b'0'..=b'9' => return Self::of_stem(stem),
                b'a' | b'e' | b'i' | b'o' | b'u' | b'y' | b'j' | b'h' => None,
                b'c' | b'q' | b'x' => Some(b'k'),
                b'w' => Some(b'v'),
                b'z' => Some(b's'),
                letter => letter.is_ascii_lowercase().then_some(letter),
            };
            if let Some(consonant) = consonant.filter(|_| consonant != last)
                && length < *SOUND_LENGTH.end()
            {
                (sound, length) = (sound << 8 | u64::from(consonant), length + 1);
            }
            last = consonant;
        }
        if SOUND_LENGTH.contains(&length) {
            Self((xxh3_64(&sound.to_le_bytes()) as u32).max(1))
        } else {
            Self::of_stem(stem)
        }
    }
}

/// The hash of a language and the stems of one or more of its words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhraseKey(pub u64);

impl PhraseKey {
    pub fn of_word(stem: &str, lang: Lang) -> Self {
        Self(xxh3_64_with_seed(stem.as_bytes(), xxh3_64(lang.bytes())))
    }

    /// The key of this phrase followed by `word`.
    pub fn then(self, word: Self) -> Self {
        Self(xxh3_64((u128::from(self.0) << 64 | u128::from(word.0)).to_le_bytes().as_slice()))
    }

    /// Where the second word of this phrase's translation is filed.
    pub fn sequel(self) -> Self {
        self.then(Self::default())
    }
}

pub fn stem_of(word: &str, lang: Lang) -> String {
    stem(&fold(word), lang).into_owned()
}

pub fn stems(text: &str, lang: Lang) -> impl Iterator<Item = String> {
    words(text).map(move |word| stem_of(word.text, lang))
}
