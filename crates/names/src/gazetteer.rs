//! Facts about well-known names: their English names, Latin spellings and countries.

use coreflow_core::document::Lang;
use coreflow_core::model_file::Format;
use coreflow_core::shared::hash_under;
use coreflow_core::static_table::{Check16, Check32, StaticTable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::country::Country;
use crate::reading::Reading;
use crate::sounds::Writing;
use crate::tokens::Kind;

pub const FORMAT: Format = Format { kind: "gazetteer", version: 2 };

/// What a key is for. Each kind has keys of its own, so that they can share a table.
#[derive(Clone, Copy)]
pub enum Entry {
    /// A whole name's English name.
    EnglishName,
    /// How English spells a word of people's names.
    LatinSpelling,
    JapaneseSurname,
    JapaneseGivenName,
    /// The country of a place, by one word or two.
    Place,
    /// The first word of a place of two.
    PlaceStart,
    /// How often a word stands first in a full name, from 0 to 255.
    GivenShare,
    /// The given or family names that a word is a spelling of.
    Spelling,
    /// By its number.
    CountryName,
    /// That a country has a body of some kind.
    NationalBody,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gazetteer<'a> {
    /// Where in `texts` the value starts.
    #[serde(borrow)]
    pub text_starts: StaticTable<'a, Check32, 3>,
    /// Each ends with a line feed.
    pub texts: &'a [u8],
    #[serde(borrow)]
    pub numbers: StaticTable<'a, Check32, 1>,
    /// The numbers of two names, or of one and 0.
    #[serde(borrow)]
    pub spellings: StaticTable<'a, Check16, 4>,
}

impl Entry {
    /// A key that holds in any language.
    pub fn key(self, bytes: &[u8]) -> u64 {
        hash_under(self as u64, bytes)
    }

    pub fn key_in(self, lang: Lang, bytes: &[u8]) -> u64 {
        xxh3_64_with_seed(bytes, self.key(lang.bytes()))
    }
}

/// The key of a whole name, the same for its inflections. Simplified and traditional Han characters
/// sound the same, so a name of more than two goes by its sounds.
pub fn name_key(words: &[Reading], numbers: &[u32], is_person: bool, lang: Lang) -> u64 {
    let is_short = words.iter().map(|word| word.token.letters()).sum::<usize>() <= 2;
    let seed = numbers.iter().fold(u8::from(is_person), |sum, &number| sum ^ (number as u8) << 1);
    words.iter().fold(Entry::EnglishName.key_in(lang, &[seed]), |hash, word| {
        // Sounds would make one of "US" and "USSS".
        let by_characters =
            is_short && word.token.writing == Writing::Han || word.token.kind == Kind::Acronym;
        let stem = if by_characters { word.token.lower.as_bytes() } else { word.spelt().stem() };
        // "US" is not "Us".
        xxh3_64_with_seed(stem, hash.rotate_left(word.token.kind as u32))
    })
}

/// The key of a body's other name, which holds for organisations only: a club may go by its town.
pub fn alias_key(name_key: u64) -> u64 {
    !name_key
}

/// A positive hash of the skeletons of a name's English words, in any order.
pub fn body_kind(skeletons: impl Iterator<Item = u16>) -> i16 {
    let hashes = skeletons.map(|skeleton| xxh3_64(&skeleton.to_le_bytes()) as u16);
    (hashes.fold(0, u16::wrapping_add) >> 1 | 1) as i16
}

pub fn body_key(kind: i16, country: Country) -> u64 {
    let [a, b] = kind.to_le_bytes();
    Entry::NationalBody.key(&[a, b, country.number()])
}

pub fn spelling_key(form: &[u8], writing: Writing) -> u64 {
    xxh3_64_with_seed(form, Entry::Spelling.key(&[writing as u8]))
}

pub fn given_name_key(word: &Reading) -> u64 {
    xxh3_64_with_seed(word.bare_form(), Entry::GivenShare.key(&[word.token.writing as u8]))
}

impl<'a> Gazetteer<'a> {
    pub fn shipped() -> Gazetteer<'static> {
        FORMAT.embedded(include_bytes!("../../../models/gazetteer.bin"))
    }

    pub fn text(&self, key: u64) -> Option<&'a str> {
        let [a, b, c] = self.text_starts.get(key)?;
        let rest = self.texts.get(u32::from_le_bytes([a, b, c, 0]) as usize..)?;
        std::str::from_utf8(rest.split(|byte| *byte == b'\n').next()?).ok()
    }

    pub fn number(&self, key: u64) -> Option<u8> {
        self.numbers.get(key).map(|[number]| number)
    }

    /// The given or family names that a word may be a spelling of, in any inflection.
    pub fn spelt_names(&self, word: &Reading) -> [u16; 2] {
        let found = word
            .forms()
            .find_map(|form| self.spellings.get(spelling_key(form, word.token.writing)));
        found.map_or([0; 2], |[a, b, c, d]| [[a, b], [c, d]].map(u16::from_le_bytes))
    }

    /// The English name of a well-known person, body or place; if `by_alias`, also by a body's other
    /// names. Any language may use the English acronym.
    pub fn english_name(
        &self,
        words: &[Reading],
        numbers: &[u32],
        is_person: bool,
        by_alias: bool,
    ) -> Option<&'a str> {
        let first = &words.first()?.token;
        let in_lang = |lang| {
            let key = name_key(words, numbers, is_person, lang);
            by_alias.then(|| self.text(alias_key(key))).flatten().or_else(|| self.text(key))
        };
        let is_foreign_latin = first.writing == Writing::Latin && first.lang != Lang::ENGLISH;
        in_lang(first.lang).or_else(|| is_foreign_latin.then(|| in_lang(Lang::ENGLISH))?)
    }

    /// A Japanese name in Han characters, as English writes it: the given name first.
    pub fn japanese_reading(&self, han: &str, shortest_surname: usize) -> Option<String> {
        let ends = han.char_indices().map(|(at, _)| at).chain([han.len()]);
        let ends: Vec<_> = ends.skip(shortest_surname).take(4).collect();
        ends.into_iter().rev().find_map(|end| {
            let (surname, given) = han.split_at(end);
            let surname = self.text(Entry::JapaneseSurname.key(surname.as_bytes()))?;
            if given.is_empty() {
                return Some(surname.to_owned());
            }
            Some(format!(
                "{} {surname}",
                self.text(Entry::JapaneseGivenName.key(given.as_bytes()))?
            ))
        })
    }
}
