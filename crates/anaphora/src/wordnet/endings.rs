//! Regular inflection, undone: each ending with what the lemma has in its place.

use crate::language::{Key, Language, key};

type Endings = &'static [(&'static str, &'static str)];

const ENGLISH_NOUNS: Endings = &[("ies", "y"), ("s", ""), ("es", ""), ("men", "man")];

const ENGLISH_VERBS: Endings = &[
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
];

#[rustfmt::skip]
const ROMANIAN_NOUNS: Endings = &[
    ("urilor", ""), ("urile", ""), ("uri", ""), ("ului", ""), ("ului", "u"), ("ul", ""), ("ul", "u"),
    ("ărilor", "are"), ("ările", "are"), ("ării", "are"), ("ări", "are"),
    ("ăților", "ate"), ("ățile", "ate"), ("ății", "ate"), ("ăți", "ate"),
    ("știlor", "st"), ("știi", "st"), ("ști", "st"), ("ților", "t"), ("ții", "t"), ("ți", "t"),
    ("ților", "te"), ("ții", "te"), ("ți", "te"),
    ("ilor", ""), ("ilor", "e"), ("ilor", "u"), ("ilor", "ă"), ("elor", "ă"), ("elor", ""),
    ("elui", "e"), ("ele", "e"), ("ele", "ă"), ("ele", ""), ("ele", "u"), ("ile", "e"), ("ile", "ă"),
    ("iei", "ie"), ("ei", "ă"), ("ii", ""), ("ii", "e"), ("ii", "u"), ("ii", "ie"), ("ii", "ă"),
    ("ea", "e"), ("ia", "ie"), ("ua", ""), ("a", "ă"), ("e", "ă"), ("e", ""), ("i", ""), ("i", "e"),
    ("i", "u"), ("i", "ă"),
    // The wordnet has most offices in the masculine only.
    ("oarea", "or"), ("oarei", "or"), ("oare", "or"), ("a", "e"), ("ă", "e"), ("ei", "e"),
];

pub fn noun_lemmas(word: &str, language: Language) -> impl Iterator<Item = Key> {
    match language {
        Language::English => lemmas(word, ENGLISH_NOUNS),
        Language::Romanian => lemmas(word, ROMANIAN_NOUNS),
    }
}

pub fn verb_lemmas(word: &str) -> impl Iterator<Item = Key> {
    lemmas(word, ENGLISH_VERBS)
}

fn lemmas(word: &str, endings: Endings) -> impl Iterator<Item = Key> {
    endings.iter().filter_map(move |(ending, restored)| {
        let stem = word.strip_suffix(ending).filter(|stem| stem.len() > 1)?;
        Some(if restored.is_empty() { key(stem) } else { key(&[stem, restored].concat()) })
    })
}
