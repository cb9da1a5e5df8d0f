//! A name made ready to compare.

use serde::{Deserialize, Serialize};

use super::model::Meanings;
use super::sounds::{Writing, consonant, skeleton};
use super::spelling::Spelt;
use super::tokens::Kind;
use super::traits::Traits;
use coreflow_core::document::Lang;

/// Rarities: below the first a word is in many things' names; from the second it is seldom in a
/// person's, and from the third hardly ever.
const COMMON_WORD: u8 = 40;
const UNUSUAL_NAME: u8 = 44;
const NO_NAME: u8 = 60;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    pub words: Box<[Word]>,
    /// The sounds of all words, end to end.
    pub sounds: Box<[u8]>,
    pub lang: Lang,
    pub(super) is_person: bool,
    /// Tells the entity type.
    pub seed: u32,
    pub(super) traits: Traits,
    /// A hash of the sounds, or of those of the name's known English translation.
    pub(super) identity: u32,
    /// Five bits a letter: an acronym's own, or the initials of several words.
    pub(super) letters: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Word {
    pub writing: Writing,
    pub start: u8,
    pub end: u8,
    pub prefixes: u8,
    pub endings: u8,
    pub kind: Kind,
    pub rarity: u8,
    pub initial: u8,
    /// A bit for each consonant class that the word must have, and for each that it may have.
    pub needs: u16,
    pub offers: u16,
    pub meanings: Meanings,
    /// See [`super::model::English::kin`].
    pub kin: u16,
    /// What a word of a person's name means as a common word, for the likes of "the Wise".
    pub glosses: [u16; 2],
}

impl Name {
    /// 0 for a name that many may share: a lone name, one with initials, an acronym, or one common
    /// word such as "Ministry". Else 1.
    pub fn fullness(&self) -> u8 {
        let spelt_out = self.words.iter().filter(|word| word.kind != Kind::Initial);
        u8::from(match &*self.words {
            [word] if self.is_person => word.writing == Writing::Han && self.traits.numbers == 0,
            [word] => word.kind != Kind::Acronym && word.rarity >= COMMON_WORD,
            _ => !self.is_person || spelt_out.count() > 1,
        })
    }

    /// How likely the name is to have several bearers: 0 for a unique name, 255 for the commonest.
    pub fn commonness(&self) -> u8 {
        let rarity = |word: &Word| if word.kind == Kind::Initial { 12 } else { word.rarity };
        let rarity: i32 = self.words.iter().map(|word| i32::from(rarity(word))).sum();
        let commonness = match (self.is_person, self.is_acronym()) {
            (true, _) => 2 * (140 - rarity),
            (false, true) => 220 - 30 * self.sounds.len() as i32,
            (false, false) => 2 * (90 - rarity),
        };
        commonness.clamp(0, 255) as u8
    }

    pub fn lang(&self) -> Lang {
        self.lang
    }

    pub fn traits(&self) -> Traits {
        self.traits.clone()
    }

    /// Similar names are near each other in this order.
    pub fn order(&self) -> u64 {
        let mut words: Vec<_> = self.words.iter().rev().collect();
        if !self.is_person {
            words.sort_by_key(|word| std::cmp::Reverse(word.rarity));
        } else {
            // An epithet is often left out, so it comes last.
            let epithets = words.iter().take_while(|word| word.kind == Kind::Epithet).count();
            words.rotate_left(epithets);
            if let Some(rest) = words.get_mut(1..self.words.len() - epithets) {
                rest.reverse();
            }
        }
        let skeletons = words.iter().map(|word| skeleton(self.spelt(word).stem(), word.writing, 0));
        let order =
            skeletons.chain([0; 3]).take(3).fold(0, |all, next| all << 16 | u64::from(next));
        let first = words.first().map_or(&[][..], |word| self.spelt(word).stem());
        let consonants = first.iter().filter_map(|&sound| consonant(sound)).chain([0; 4]);
        consonants.take(4).fold(order, |all, consonant| all << 4 | u64::from(consonant))
    }

    /// Whether a word of a person's name may be translated: it is an epithet or hardly a name, or the
    /// whole name is a phrase like "Iron Duke". A Mr Weiss is no Mr White.
    pub(super) fn describes(&self, word: &Word) -> bool {
        let is_phrase = || {
            self.words[0].rarity >= UNUSUAL_NAME
                && self.words.iter().all(|word| word.glosses[0] != 0)
        };
        let is_no_name = word.rarity >= NO_NAME;
        word.glosses[0] != 0 && (word.kind == Kind::Epithet || is_no_name || is_phrase())
    }

    pub(super) fn has_epithet(&self) -> bool {
        self.words.iter().any(|word| word.kind == Kind::Epithet)
    }

    pub(super) fn is_acronym(&self) -> bool {
        matches!(&*self.words, [word] if word.kind == Kind::Acronym)
    }

    pub(super) fn spelt(&self, word: &Word) -> Spelt<'_> {
        let sounds = &self.sounds[word.start.into()..word.end.into()];
        Spelt { writing: word.writing, sounds, prefixes: word.prefixes, endings: word.endings }
    }
}
