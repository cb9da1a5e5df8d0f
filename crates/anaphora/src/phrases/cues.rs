//! Short lists of telling words, from `cues.txt`.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::language::{Key, Language, key};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cue {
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

const LABELS: [(&str, Cue); 11] = [
    ("speech", Cue::Speech),
    ("definite", Cue::Definite),
    ("pointing", Cue::Pointing),
    ("indefinite", Cue::Indefinite),
    ("contrast", Cue::Contrast),
    ("male", Cue::Male),
    ("female", Cue::Female),
    ("organisation", Cue::Organisation),
    ("place", Cue::Place),
    ("male-name", Cue::MaleName),
    ("female-name", Cue::FemaleName),
];

pub fn cue(word: Key, language: Language) -> Option<Cue> {
    static CUES: LazyLock<[HashMap<Key, Cue>; 2]> = LazyLock::new(|| ["en", "ro"].map(read));
    CUES[language as usize].get(&word).copied()
}

fn read(code: &str) -> HashMap<Key, Cue> {
    let list = |line: &'static str| {
        let (heading, words) = line.split_once(": ")?;
        let (_, label) =
            heading.split_once(' ').filter(|&(lang, _)| lang == code || lang == "*")?;
        let (_, cue) = LABELS.into_iter().find(|&(known, _)| known == label)?;
        Some(words.split(' ').map(move |word| (key(word), cue)))
    };
    include_str!("cues.txt").lines().filter_map(list).flatten().collect()
}
