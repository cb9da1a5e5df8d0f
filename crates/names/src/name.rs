//! A name made ready to compare.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use crate::country::Country;
use crate::key::type_seed;
use crate::model::{Meanings, UNSEEN};
use crate::sounds::{Writing, consonant, skeleton};
use crate::spelling::Spelt;
use crate::tokens::Kind;
use crate::traits::Traits;
use crate::vocabulary::Class;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::Gender;

/// Below this rarity a word is in many names.
pub const COMMON_WORD: u8 = 44;
/// From this rarity on it is in so few that it belongs to one body, or to no person.
pub const RARE_WORD: u8 = 52;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub(crate) words: SmallVec<[NameWord; 2]>,
    /// The sounds of all words, end to end.
    pub sounds: SmallVec<[u8; 16]>,
    pub(crate) lang: Lang,
    pub(crate) is_person: bool,
    /// Tells the entity type.
    pub seed: u32,
    pub(crate) traits: Traits,
    /// A hash of its stems, and of those of its English name if the model lists one, or else 0.
    pub(crate) stems: [u32; 2],
    /// Five bits a letter: an acronym's own, or the initials of several words.
    pub(crate) letters: u64,
    pub(crate) has_title: bool,
    pub(crate) has_lineage: bool,
    /// A hash of its legal form, or 0.
    pub(crate) legal_form: u16,
    /// Whether every country has a body of this name, and the name says nothing of whose it is.
    pub(crate) is_generic: bool,
    /// Whether its last word is the country that its document implies.
    pub(crate) implies_country: bool,
    /// How often its first word is a given name where it is in a full name, from 0 to 255.
    pub(crate) given_share: u8,
    /// Another way to read it: its English name, the Japanese reading of its characters, or a
    /// person's name as a phrase of common words.
    pub(crate) other_reading: Option<Box<Name>>,
    /// A hash of the English name under which the gazetteer has it.
    pub(crate) listed_as: Option<NonZeroU32>,
    /// Whether this is such a reading, and comes from the gazetteer.
    pub(crate) is_listed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NameWord {
    pub writing: Writing,
    pub start: u8,
    pub end: u8,
    pub prefixes: u8,
    pub endings: u8,
    /// The length of a stock first part such as "Abdul", or 0.
    pub stock_start: u8,
    pub kind: Kind,
    pub rarity: u8,
    pub initial: u8,
    /// Whether it is a country's name or adjective.
    pub is_country: bool,
    /// A bit for each [`Class`].
    pub classes: u8,
    pub is_particle: bool,
    /// Whether it is written without a capital, in a script that has them.
    pub is_small: bool,
    /// A bit for each consonant class that the word must have, and for each that it may have.
    pub needs: u16,
    pub offers: u16,
    pub meanings: Meanings,
    /// See [`crate::model::English::kin`].
    pub kin: u16,
    /// The given or family names that the lists have it as a spelling of, or 0.
    pub spells: [u16; 2],
    /// What a word of a person's name means as a common word, for the likes of "the Wise".
    pub glosses: [u16; 2],
}

impl NameWord {
    pub fn is(&self, class: Class) -> bool {
        self.classes >> class as u8 & 1 == 1
    }
}

impl Name {
    /// 0 for a name that many may share: a lone name, one with initials, an unlisted acronym, one common word
    /// such as "Ministry", or a body that every country has. Else 1.
    pub fn fullness(&self) -> u8 {
        let spelt_out = self.words.iter().filter(|word| word.kind != Kind::Initial);
        u8::from(match (&*self.words, &self.other_reading) {
            _ if self.is_generic => false,
            ([_], Some(other)) if self.is_person => other.fullness() > 0,
            ([_], _) if self.is_person => false,
            ([_], Some(other)) if self.is_acronym() => other.is_listed,
            ([word], _) if word.is_country => true,
            ([word], _) => word.kind != Kind::Acronym && word.rarity >= COMMON_WORD,
            _ => !self.is_person || spelt_out.count() > 1,
        })
    }

    pub(crate) fn is_common_noun(&self) -> bool {
        let is_common = |word: &NameWord| word.meanings[0] != 0 && word.rarity < COMMON_WORD;
        self.fullness() == 0
            && !self.is_generic
            && matches!(&*self.words, [word] if word.kind != Kind::Acronym && is_common(word))
    }

    /// Whether no other body is likely to bear the name: it has a very rare word, or says whose it is.
    pub fn is_distinctive(&self) -> bool {
        let is_rare = |word: &NameWord| word.kind != Kind::Acronym && word.rarity >= RARE_WORD;
        !self.is_person
            && !self.is_generic
            && self
                .words
                .iter()
                .any(|it| is_rare(it) || it.is_country || it.is(Class::Supranational))
    }

    /// How surely this is a bare, common given name: 0 if it is not, and about 1 for "Ahmed".
    pub fn as_given_name(&self) -> f32 {
        match &*self.words {
            [word] if !self.has_title && self.traits.numbers == 0 => {
                let commonness = 1.0 - f32::from(word.rarity) / f32::from(UNSEEN);
                2.0 * commonness * f32::from(self.given_share) / 255.0
            }
            _ => 0.0,
        }
    }

    /// Whether a person's name may be a phrase of common words, like "Iron Duke".
    pub(crate) fn may_be_phrase(&self) -> bool {
        let is_phrase = match &*self.words {
            [] => false,
            [word] => word.meanings[0] == 0 && (self.has_title || word.writing >= Writing::Han),
            words => words.iter().all(|word| word.glosses[0] != 0),
        };
        self.is_person && is_phrase && self.given_share < 64
    }

    /// Starts to fetch it from memory. Many names are fetched at once in the time of one.
    pub fn fetch(&self) {
        let ends = [self.words.first(), self.words.last()].map(|word| word.map(|it| it.rarity));
        std::hint::black_box((ends, self.sounds.first().copied(), self.traits, self.seed));
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The name itself, then its other reading if it has one.
    pub(crate) fn readings(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(self.other_reading.as_deref())
    }

    /// How likely the name is to stand for several entities: 0 for a unique name, 255 for the commonest.
    pub fn commonness(&self) -> u8 {
        let rarity = |word: &NameWord| if word.kind == Kind::Initial { 12 } else { word.rarity };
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

    /// The country that a body's name says, or that a place is.
    pub fn country(&self) -> Option<Country> {
        Country::numbered(self.traits.country)
    }

    pub fn traits(&self) -> Traits {
        self.traits
    }

    /// Makes it say nothing of its bearer's gender, and gives what it said.
    pub fn take_gender(&mut self) -> Option<Gender> {
        self.other_reading.iter_mut().for_each(|other| _ = other.take_gender());
        self.traits.take_gender()
    }

    pub(crate) fn is_organisation(&self) -> bool {
        self.seed == type_seed(&EntityType::Organisation) as u32
    }

    /// Similar names are near each other in this order.
    pub fn order(&self) -> u64 {
        let mut words: Vec<_> = self.words.iter().rev().collect();
        if !self.is_person && words.iter().all(|word| word.meanings[0] != 0) {
            // Translations sound unlike. Rarer meanings have higher numbers.
            let telling = words.iter().filter(|word| word.kind != Kind::Epithet);
            let mut meanings: Vec<_> = telling.map(|word| word.meanings[0]).collect();
            meanings.sort_unstable();
            let rarest = meanings.into_iter().rev().chain([0; 4]).take(4);
            return rarest.fold(0, |order, meaning| order << 16 | u64::from(meaning));
        }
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
        let skeletons =
            words.iter().map(|word| skeleton(self.telling(word).stem(), word.writing, 0));
        let order =
            skeletons.chain([0; 3]).take(3).fold(0, |all, next| all << 16 | u64::from(next));
        let first = words.first().map_or(&[][..], |word| self.telling(word).stem());
        let consonants = first.iter().filter_map(|&sound| consonant(sound)).chain([0; 4]);
        consonants.take(4).fold(order, |all, consonant| all << 4 | u64::from(consonant))
    }

    /// Whether a word of a person's name may be translated: it is an epithet or hardly a name, or the
    /// whole name is a phrase like "Iron Duke". A Mr Weiss is no Mr White.
    pub(crate) fn describes(&self, word: &NameWord) -> bool {
        let is_phrase = || {
            self.words[0].rarity >= COMMON_WORD
                && self.words.iter().all(|word| word.glosses[0] != 0)
        };
        let is_no_name = word.rarity >= RARE_WORD;
        word.glosses[0] != 0 && (word.kind == Kind::Epithet || is_no_name || is_phrase())
    }

    pub(crate) fn has_epithet(&self) -> bool {
        self.words.iter().any(|word| word.kind == Kind::Epithet)
    }

    pub fn is_acronym(&self) -> bool {
        matches!(&*self.words, [word] if word.kind == Kind::Acronym)
    }

    pub(crate) fn spelt(&self, word: &NameWord) -> Spelt<'_> {
        let sounds = &self.sounds[word.start.into()..word.end.into()];
        Spelt { writing: word.writing, sounds, prefixes: word.prefixes, endings: word.endings }
    }

    /// A word without its stock first part, if enough is left.
    pub(crate) fn telling(&self, word: &NameWord) -> Spelt<'_> {
        self.spelt(word).after(word.stock_start.into())
    }
}
