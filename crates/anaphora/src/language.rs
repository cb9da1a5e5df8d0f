//! The two languages, and the categories in which their words agree.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use coreflow_core::document::Lang;
use coreflow_core::languages;
pub use coreflow_core::text::Gender;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ro")]
    Romanian,
}

/// The file of `languages/<code>/` with the word lists of this crate.
const WORD_LISTS: &str = "anaphora";

impl Language {
    pub const BOTH: [Self; 2] = [Self::English, Self::Romanian];

    pub fn code(self) -> Lang {
        const ROMANIAN: Lang = Lang::from_code("ro").unwrap();
        [Lang::ENGLISH, ROMANIAN][self as usize]
    }

    /// A word list of this language, after the words that all languages share.
    pub fn list(self, name: &str) -> impl Iterator<Item = &'static str> {
        let langs = [languages::SHARED, self.code()].into_iter();
        langs.flat_map(move |lang| languages::list(lang, WORD_LISTS, name))
    }

    pub fn of(lang: Option<Lang>) -> Option<Self> {
        Self::BOTH.into_iter().find(|language| Some(language.code()) == lang)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    Singular,
    Plural,
}

/// The semantic class of what a phrase stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Person,
    Group,
    Place,
    Time,
    Thing,
}

/// Whether two values are equal, or either is unknown.
pub fn compatible<Value: PartialEq>(one: Option<Value>, other: Option<Value>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// Represents a word in every table.
pub type WordHash = u32;

pub fn word_hash(word: &str) -> WordHash {
    xxh3_64(word.as_bytes()) as WordHash
}

/// Appends the word in lower case, with one spelling for each quotation mark and Romanian letter.
pub fn normalise_into(word: &str, out: &mut String) {
    use unicode_normalization::UnicodeNormalization;
    if word.is_ascii() {
        return out.extend(word.chars().map(|letter| letter.to_ascii_lowercase()));
    }
    out.extend(word.nfc().flat_map(char::to_lowercase).map(|letter| match letter {
        'ş' => 'ș',
        'ţ' => 'ț',
        '’' | '‘' => '\'',
        '“' | '”' | '„' | '«' | '»' => '"',
        '–' | '—' | '‐' | '‑' => '-',
        other => other,
    }));
}

pub fn normalise(word: &str) -> String {
    let mut normal = String::new();
    normalise_into(word, &mut normal);
    normal
}
