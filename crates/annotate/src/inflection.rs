//! The case endings that the taggers take off a word.

use coreflow_core::document::Lang;
use coreflow_core::languages::{self, PerLanguage};
use coreflow_core::text::{Affixes, Side};

use crate::letters::folded;

pub const LONGEST_ENDING: usize = 4;

/// The case endings of a language, as they fold.
pub struct Endings {
    listed: Affixes<char>,
    /// What turns a surname into an adjective that takes endings: Novák, Novákových.
    possessives: Vec<Vec<char>>,
}

static OF_ALL: PerLanguage<Endings> = PerLanguage::new(Endings::read);

impl Endings {
    pub fn of(lang: Lang) -> &'static Self {
        OF_ALL.get(lang)
    }

    fn read(lang: Lang) -> Self {
        let letters = |item: &str| folded(item).collect::<Vec<char>>();
        let listed =
            ["name", "other"].into_iter().flat_map(|key| languages::list(lang, "endings", key));
        let mut listed: Vec<_> = listed.map(letters).collect();
        listed.retain(|ending| (1..=LONGEST_ENDING).contains(&ending.len()));
        listed.sort_by_key(|ending| std::cmp::Reverse(ending.len()));
        Self {
            listed: Affixes::new(Side::End, listed.into_iter().map(|ending| (ending, ()))),
            possessives: languages::list(lang, "mentions", "possessive").map(letters).collect(),
        }
    }

    /// Whether folded letters are one of the endings, or none at all.
    pub fn has(&self, ending: &[char]) -> bool {
        let after_possessive = |possessive: &Vec<char>| ending.strip_prefix(&possessive[..]);
        ending.is_empty()
            || self.listed.contains(ending)
            || self
                .possessives
                .iter()
                .filter_map(after_possessive)
                .any(|rest| (1..LONGEST_ENDING).contains(&rest.len()))
    }

    /// A folded word without its longest ending.
    pub fn stem<'word>(&self, word: &'word [char]) -> &'word [char] {
        const SHORTEST_STEM: usize = 3;
        let mut lengths = self.listed.matches(word).map(|(ending, ())| word.len() - ending);
        &word[..lengths.find(|&length| length >= SHORTEST_STEM).unwrap_or(word.len())]
    }
}
