//! Titles of people, from every language's `titles.txt`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::languages::{self, WordClasses};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gender {
    Masculine,
    Feminine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Title {
    /// Whether the words before it belong to it, as in "Finance Minister".
    pub is_office: bool,
    pub gender: Option<Gender>,
}

/// Looks a lower-case word up in all languages, since news keeps foreign titles as they are.
pub fn title(lower: &str) -> Option<Title> {
    static TITLES: LazyLock<WordClasses> = LazyLock::new(|| {
        let keys = ["male", "female", "office", "title"];
        WordClasses::new(languages::all(), "titles", &keys, str::to_lowercase)
    });
    let classes = TITLES.of(lower);
    let gender = match classes & 0b11 {
        0b01 => Some(Gender::Masculine),
        0b10 => Some(Gender::Feminine),
        _ => None,
    };
    (classes != 0).then_some(Title { is_office: classes & 0b100 != 0, gender })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_are_found_in_any_language_and_inflection() {
        assert_eq!(title("frau").unwrap().gender, Some(Gender::Feminine));
        assert!(title("президентом").unwrap().is_office);
        assert_eq!(title("harbour"), None);
    }
}
