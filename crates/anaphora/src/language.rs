//! The two languages, and the categories in which their words agree.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use coreflow_core::document::Lang;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "ro")]
    Romanian,
}

impl Language {
    pub fn of(lang: Option<Lang>) -> Option<Self> {
        match lang?.as_str() {
            "en" => Some(Self::English),
            "ro" => Some(Self::Romanian),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gender {
    Masculine,
    Feminine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    Singular,
    Plural,
}

/// What sort of thing a phrase stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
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

/// Stands for a word in every table.
pub type Key = u32;

pub fn key(word: &str) -> Key {
    xxh3_64(word.as_bytes()) as Key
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
