//! The shape and the affixes of a word, which the tagger goes by when the word is unknown.

use crate::language::{WordHash, word_hash};

#[derive(Clone, Copy, Default)]
pub struct WordShape {
    pub shape: u32,
    pub prefix: WordHash,
    /// The last one to five letters.
    pub endings: [WordHash; 5],
}

impl WordShape {
    pub fn new(written: &str, normal: &str) -> Self {
        let class = |letter: char| match letter {
            _ if letter.is_uppercase() => 1,
            _ if letter.is_alphabetic() => 2,
            _ if letter.is_numeric() => 3,
            '-' => 4,
            '.' => 5,
            _ => 6,
        };
        let add = |shape: u32, class: u32| {
            if shape & 7 == class || shape > 0o777 { shape } else { shape << 3 | class }
        };
        let mut starts = normal.char_indices().rev().map(|(start, _)| start);
        Self {
            shape: written.chars().map(class).fold(0, add),
            prefix: word_hash(&normal[..normal.ceil_char_boundary(3)]),
            endings: std::array::from_fn(|_| word_hash(&normal[starts.next().unwrap_or(0)..])),
        }
    }
}
