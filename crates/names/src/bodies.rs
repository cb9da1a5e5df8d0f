//! The parts that words play in the names of bodies, by their English meanings.

use coreflow_core::document::Lang;
use coreflow_core::languages;
use hashbrown::HashMap;

use crate::model::{Model, word_key};
use crate::name::{Name, NameWord};
use crate::tokens::Kind;
use crate::vocabulary::{FILE, english_root};

/// A rarer word makes the name of a body its own.
const STOCK_WORD: u8 = 52;

/// In the order of [`KEYS`]. `languages/README.md` explains each.
#[derive(Clone, Copy)]
enum Class {
    NationalBody,
    Supranational,
    Organ,
}

const KEYS: [&str; 3] = ["national-body", "supranational", "organ"];

/// A bit for each class, by a word's meaning.
pub struct BodyWords(HashMap<u16, u8>);

impl BodyWords {
    pub fn new(model: &Model) -> Self {
        let mut classes = HashMap::new();
        for (bit, key) in KEYS.into_iter().enumerate() {
            let meanings = |word| model.meanings_of(word_key(&english_root(word), "en", false));
            for [meaning, ..] in languages::list(Lang::ENGLISH, FILE, key).filter_map(meanings) {
                *classes.entry(meaning).or_default() |= 1 << bit;
            }
        }
        Self(classes)
    }

    fn is(&self, word: &NameWord, class: Class) -> bool {
        self.0.get(&word.meanings[0]).is_some_and(|classes| classes >> class as u8 & 1 == 1)
    }

    pub fn mark_organs(&self, name: &mut Name) {
        name.words.iter_mut().for_each(|word| word.is_organ = self.is(word, Class::Organ));
    }

    /// Whether a name is made of stock words alone, one of them for a body that every country has.
    pub fn is_generic(&self, name: &Name) -> bool {
        let is_stock = |word: &NameWord| {
            word.meanings[0] != 0
                && word.rarity < STOCK_WORD
                && word.kind != Kind::Acronym
                && !word.is_country
                && !self.is(word, Class::Supranational)
        };
        !name.is_person
            && name.words.iter().all(is_stock)
            && name.words.iter().any(|word| self.is(word, Class::NationalBody))
    }
}
