//! Names in Latin letters: to read, and to search by.

use std::sync::LazyLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::{fold, words};
use coreflow_names::Matcher;

/// The shipped one, so that a folder can be read without the models that it was resolved by.
pub(crate) static MATCHER: LazyLock<Matcher> = LazyLock::new(Matcher::shipped);

/// A readable romanisation, unless the name is in Latin letters already.
pub(crate) fn latin(name: &str, entity_type: &EntityType, lang: Lang) -> Option<String> {
    MATCHER.latin(name, entity_type, lang)
}

/// In lower-case ASCII letters and digits.
pub(crate) fn roman_words(text: &str) -> Vec<String> {
    let romanised = words(text).map(|word| {
        let mut roman = any_ascii::any_ascii(&fold(word.text)).to_ascii_lowercase();
        roman.retain(|letter| letter.is_ascii_alphanumeric());
        roman
    });
    romanised.filter(|word| !word.is_empty()).collect()
}

/// A romanised word less what romanisations differ in most: vowels, v, a last h, doubled letters, q or c
/// for k, and t for d. It is in capitals, so that it equals no word. Under three letters say too little.
pub(crate) fn consonants(word: &str) -> Option<String> {
    let letters = word.trim_end_matches('h').chars().filter(|letter| !"aeiouvwy".contains(*letter));
    let mut letters: Vec<_> = letters
        .map(|letter| match letter {
            'q' | 'c' => 'k',
            't' => 'd',
            other => other,
        })
        .collect();
    letters.dedup();
    (letters.len() >= 3).then(|| String::from_iter(letters).to_ascii_uppercase())
}
