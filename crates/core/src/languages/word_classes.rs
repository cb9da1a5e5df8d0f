//! Which of several lists a word is in.

use hashbrown::HashMap;

use super::files;
use crate::document::Lang;

/// An item that ends in `*` also stands for itself with up to this many more letters.
const LONGEST_ENDING: usize = 3;

/// The lists of one file, merged over some languages.
#[derive(Default)]
pub struct WordClasses {
    words: HashMap<Box<str>, u32>,
    stems: HashMap<Box<str>, u32>,
}

impl WordClasses {
    /// Reads up to 32 `keys`. Items pass through `normalise`; words that are looked up must have too.
    pub fn new(
        langs: impl IntoIterator<Item = Lang>,
        file: &str,
        keys: &[&str],
        normalise: impl Fn(&str) -> String,
    ) -> Self {
        let mut classes = Self::default();
        for (key, items) in langs.into_iter().flat_map(|lang| files::lines(lang, file)) {
            let Some(bit) = keys.iter().position(|wanted| *wanted == key) else { continue };
            for item in items.split_whitespace() {
                let (table, item) = match item.strip_suffix('*') {
                    Some(stem) => (&mut classes.stems, stem),
                    None => (&mut classes.words, item),
                };
                *table.entry(normalise(item).into()).or_default() |= 1 << bit;
            }
        }
        classes
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.stems.is_empty()
    }

    /// Bit `i` is set if the word is listed under `keys[i]`, whole or by a stem.
    pub fn of(&self, word: &str) -> u32 {
        let whole = self.words.get(word).copied().unwrap_or(0);
        if self.stems.is_empty() {
            return whole;
        }
        let cuts = word.char_indices().rev().take(LONGEST_ENDING).map(|(cut, _)| cut);
        let stems = cuts.chain([word.len()]).filter_map(|cut| self.stems.get(&word[..cut]));
        stems.fold(whole, |classes, more| classes | more)
    }
}
