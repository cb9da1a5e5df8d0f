//! Classes of words that are cues to coreference, from each language's `anaphora.txt` and titles.

use std::sync::LazyLock;

use coreflow_core::languages;
use coreflow_core::text::Affixes;
use hashbrown::HashMap;

use crate::language::{Language, WordHash, word_hash};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordClass {
    Speech,
    Definite,
    Pointing,
    Indefinite,
    Contrast,
    Male,
    Female,
    Organisation,
    Place,
    MaleName,
    FemaleName,
}

const LABELS: [(&str, WordClass); 11] = [
    ("speech", WordClass::Speech),
    ("definite", WordClass::Definite),
    ("pointing", WordClass::Pointing),
    ("indefinite", WordClass::Indefinite),
    ("contrast", WordClass::Contrast),
    ("male", WordClass::Male),
    ("female", WordClass::Female),
    ("organisation", WordClass::Organisation),
    ("place", WordClass::Place),
    ("male-name", WordClass::MaleName),
    ("female-name", WordClass::FemaleName),
];

pub fn cue(word: WordHash, language: Language) -> Option<WordClass> {
    static CUES: LazyLock<[HashMap<WordHash, WordClass>; 2]> =
        LazyLock::new(|| Language::BOTH.map(read));
    CUES[language as usize].get(&word).copied()
}

/// A word of several classes has the last of them.
fn read(language: Language) -> HashMap<WordHash, WordClass> {
    let mut cues = HashMap::new();
    for (label, cue) in LABELS {
        cues.extend(language.list(label).map(|word| (word_hash(word), cue)));
        if matches!(cue, WordClass::Male | WordClass::Female) {
            for title in languages::list(language.code(), "titles", label) {
                let title = title.trim_end_matches('*');
                cues.extend(
                    [title, &format!("{title}.")].map(|spelling| (word_hash(spelling), cue)),
                );
            }
        }
    }
    cues
}

/// Whether a given name ends as mostly women's names do.
pub fn has_female_ending(normal: &str, language: Language) -> bool {
    static ENDINGS: LazyLock<[Affixes; 2]> = LazyLock::new(|| {
        Language::BOTH.map(|language| Affixes::suffixes(language.list("female-name-ending")))
    });
    ENDINGS[language as usize].strip(normal, 0).is_some()
}
