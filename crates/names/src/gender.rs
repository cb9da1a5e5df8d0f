//! Telling a woman's name from a man's, in languages where her base form is one of his inflections.

use coreflow_core::text::{Affixes, Gender};

use crate::model::{Model, UNSEEN, rarity_key};
use crate::reading::Reading;
use crate::tokens::Kind;
use crate::vocabulary::Grammar;

impl Model<'_> {
    /// By the surname's ending, and where that is open, by the given name.
    pub(crate) fn gender(&self, words: &[Reading]) -> Option<Gender> {
        let surname = &words.iter().rfind(|word| word.token.kind == Kind::Plain)?.token;
        let grammar = Grammar::of(surname.lang);
        let ends_in = |endings: &Affixes| endings.strip(&surname.lower, 2).is_some();
        if ends_in(&grammar.feminine) {
            return Some(Gender::Feminine);
        }
        if ends_in(&grammar.masculine) {
            return Some(Gender::Masculine);
        }
        let given =
            words.first().filter(|word| words.len() > 1 && word.token.kind == Kind::Plain)?;
        let spelt = given.spelt();
        // The name lists hold base forms only.
        let rarity = |sounds: &[u8]| {
            let found = self.rarities.get(rarity_key(sounds, spelt.writing, true));
            found.map_or(UNSEEN, |[rarity]| rarity)
        };
        let is_oblique = grammar.oblique_given.strip(&given.token.lower, 2).is_some();
        let is_feminine = match spelt.endings {
            0 if !is_oblique => false,
            _ if ends_in(&grammar.feminine_or_oblique) => is_oblique,
            _ if ends_in(&grammar.feminine_or_masculine) => {
                let as_man = spelt.ends().skip(1).map(|end| rarity(&spelt.sounds[..end])).min();
                rarity(spelt.sounds) < as_man.unwrap_or(UNSEEN)
            }
            _ => false,
        };
        is_feminine.then_some(Gender::Feminine)
    }
}
