//! Facts about well-known names: their English names, Latin spellings and countries.

use coreflow_core::document::Lang;
use coreflow_core::model_file::Format;
use coreflow_core::shared::hash_under;
use coreflow_core::static_table::{Check32, StaticTable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::reading::Reading;
use crate::sounds::Writing;

pub const FORMAT: Format = Format { kind: "gazetteer", version: 1 };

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
}

impl Entry {
    /// A key that holds in any language.
    pub fn key(self, bytes: &[u8]) -> u64 {
        hash_under(self as u64, bytes)
    }

    pub fn key_in(self, lang: Lang, bytes: &[u8]) -> u64 {
        xxh3_64_with_seed(bytes, self.key(lang.as_str().as_bytes()))
    }
}

/// The key of a whole name, the same for its inflections. Simplified and traditional Han characters
/// sound the same, so a name of more than two goes by its sounds.
pub fn name_key(words: &[Reading], numbers: &[u32], is_person: bool, lang: Lang) -> u64 {
    let is_short = words.iter().map(|word| word.token.letters()).sum::<usize>() <= 2;
    let seed = numbers.iter().fold(u8::from(is_person), |sum, &number| sum ^ (number as u8) << 1);
    words.iter().fold(Entry::EnglishName.key_in(lang, &[seed]), |hash, word| {
        let by_characters = is_short && word.token.writing == Writing::Han;
        let stem = if by_characters { word.token.lower.as_bytes() } else { word.spelt().stem() };
        // "US" is not "Us".
        xxh3_64_with_seed(stem, hash.rotate_left(word.token.kind as u32))
    })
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

    /// The English name of a well-known person, body or place. Any language may use the English acronym.
    pub fn english_name(
        &self,
        words: &[Reading],
        numbers: &[u32],
        is_person: bool,
    ) -> Option<&'a str> {
        let first = &words.first()?.token;
        let in_lang = |lang| self.text(name_key(words, numbers, is_person, lang));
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
