//! The parts that words play in the names of bodies, by their English meanings.

use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_core::languages;
use hashbrown::HashMap;

use crate::country::Country;
use crate::model::{Model, word_key};
use crate::name::{Name, NameWord, RARE_WORD};
use crate::tokens::Kind;
use crate::vocabulary::{CLASS_KEYS, Class, FILE, FIRST_COUNTRY, english_root};

/// Stands for the country of a European or international body, which is no state's.
const SEVERAL_COUNTRIES: u8 = FIRST_COUNTRY - 1;

/// A bit for each class, by a word's meaning.
pub struct BodyWords(HashMap<u16, u8>);

impl BodyWords {
    pub fn new(model: &Model) -> Self {
        let mut classes = HashMap::<u16, u8>::new();
        for (bit, key) in CLASS_KEYS.into_iter().enumerate() {
            let meanings = |word| model.meanings_of(word_key(&english_root(word), "en", false));
            for [meaning, ..] in languages::list(Lang::ENGLISH, FILE, key).filter_map(meanings) {
                *classes.entry(meaning).or_default() |= 1 << bit;
            }
        }
        // A word for a party is a national word too.
        for classes in classes.values_mut().filter(|it| **it >> Class::PartyWord as u8 & 1 == 1) {
            *classes |= 1 << Class::NationalWord as u8;
        }
        Self(classes)
    }

    pub fn mark(&self, name: &mut Name) {
        for word in &mut name.words {
            let classes = |meaning: &u16| self.0.get(meaning).copied().unwrap_or(0);
            word.classes = classes(&word.meanings[0]);
            // As a further meaning, "European" was learnt from the words beside it.
            let is_stray =
                |it: &u16| *it != 0 && classes(it) >> Class::Supranational as u8 & 1 == 1;
            if let Some(stray) = word.meanings[1..].iter().position(is_stray) {
                word.meanings[1 + stray..].fill(0);
            }
        }
        if name.traits.country == 0 && name.words.iter().any(|word| word.is(Class::Supranational)) {
            name.traits.country = SEVERAL_COUNTRIES;
        }
    }
}

impl NameWord {
    /// Whether it is a common word that the names of many bodies have.
    pub(crate) fn is_stock(&self) -> bool {
        self.meanings[0] != 0
            && (self.rarity < RARE_WORD || self.is(Class::NationalWord))
            && self.kind != Kind::Acronym
    }
}

impl Name {
    /// Notes of a body that every country has whether it is a state's, a place's, or does not say.
    /// `places` finds those in the name.
    pub(crate) fn note_whose(&mut self, places: impl FnOnce() -> Vec<(Range<usize>, Country)>) {
        let words = self.words.iter().filter(|word| !word.is_country);
        if !words.clone().any(|word| word.is(Class::NationalBody) || word.is(Class::NationalWord)) {
            return;
        }
        let is_stock = |word: &NameWord| {
            word.is_stock() && !word.is(Class::Supranational) && !word.is(Class::Uniting)
        };
        let is_body = words.clone().any(|word| word.is(Class::NationalBody));
        let others = words.clone().filter(|word| !word.is(Class::NationalWord)).count();
        let (countries, places) = (self.words.len() - words.clone().count(), places());
        if countries == 0 && !places.is_empty() && (is_body || others <= places.len()) {
            self.traits.level = 2;
        } else if words.into_iter().all(is_stock) && (is_body || others == 0) {
            self.is_generic = countries == 0;
            self.traits.level = (countries > 0).into();
        }
    }
}
