//! What the tagger looks at. It goes left to right and never takes a decision back.

use super::Word;
use super::linear::Features;
use crate::language::{Key, key};

/// The outside of a word, by which an unknown one is told.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    shape: u32,
    prefix: Key,
    /// The last one to five letters.
    pub endings: [Key; 5],
}

impl Spelling {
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
            prefix: key(&normal[..normal.ceil_char_boundary(3)]),
            endings: std::array::from_fn(|_| key(&normal[starts.next().unwrap_or(0)..])),
        }
    }
}

/// The words before `index` must have their tags.
pub fn describe(words: &[Word], index: usize, features: &mut Features) {
    let outside = Word::default();
    let near = |offset| index.checked_add_signed(offset).and_then(|place| words.get(place));
    let [second_last, last, word, next, second_next] =
        [-2, -1, 0, 1, 2].map(|offset| near(offset).unwrap_or(&outside));
    let (spelling, (last_coarse, last_tag)) = (word.spelling, last.tag.codes());
    features.clear();
    features.add([0]);
    for ending in spelling.endings {
        features.add([ending]);
    }
    features.add([spelling.prefix]);
    features.add([spelling.shape, u32::from(index == 0)]);
    features.add([last.spelling.shape, spelling.shape, next.spelling.shape]);
    features.add([word.key]);
    features.add([word.key, spelling.shape]);
    features.add([last_tag]);
    features.add([last_coarse, second_last.tag.codes().0]);
    features.add([last_coarse, word.key]);
    features.add([last_tag, spelling.endings[1]]);
    features.add([last.key, word.key]);
    features.add([word.key, next.key]);
    features.add([word.key, next.spelling.endings[1]]);
    features.add([last_coarse, next.key]);
    for neighbour in [second_last, last, next, second_next] {
        features.add([neighbour.key]);
    }
    features.add([last.spelling.endings[2]]);
    features.add([next.spelling.endings[2]]);
    features.add([next.spelling.endings[0], spelling.endings[0]]);
}
