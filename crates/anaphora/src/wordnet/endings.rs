//! The lemmas that a regularly inflected word may have.

use std::sync::LazyLock;

use coreflow_core::text::{Affixes, Side};

use crate::language::{Language, WordHash, word_hash};

/// Each ending, with what the lemma has in its place.
type LemmaRules = Affixes<u8, &'static str>;

pub fn noun_lemmas(word: &str, language: Language) -> impl Iterator<Item = WordHash> {
    static NOUNS: LazyLock<[LemmaRules; 2]> =
        LazyLock::new(|| Language::BOTH.map(|language| read(language, "noun-ending")));
    lemmas(word, &NOUNS[language as usize])
}

pub fn verb_lemmas(word: &str) -> impl Iterator<Item = WordHash> {
    static VERBS: LazyLock<LemmaRules> = LazyLock::new(|| read(Language::English, "verb-ending"));
    lemmas(word, &VERBS)
}

fn read(language: Language, list: &str) -> LemmaRules {
    let rules = language.list(list).filter_map(|rule| rule.split_once('='));
    Affixes::new(Side::End, rules.map(|(ending, restored)| (ending.into(), restored)))
}

fn lemmas(word: &str, endings: &'static LemmaRules) -> impl Iterator<Item = WordHash> {
    endings.matches(word.as_bytes()).filter_map(move |(length, restored)| {
        let stem = word.get(..word.len() - length).filter(|stem| stem.len() > 1)?;
        Some(if restored.is_empty() {
            word_hash(stem)
        } else {
            word_hash(&[stem, restored].concat())
        })
    })
}
