//! From a name as written to its words' sounds, cuts, rarities and meanings.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::key::{NameKey, type_seed};
use super::model::{Meanings, Model, UNSEEN, rarity_key, word_key};
use super::name::{Name, Traits, Word};
use super::sounds::{Sounds, Writing, classes, initial_of, skeleton, sounds_of};
use super::spelling::Spelt;
use super::tokens::{Kind, MOST_WORDS, Token, Tokens};
use super::vocabulary::{endings, english_root};
use crate::document::{EntityType, Lang};

/// The most Han characters in a word of the model.
const LONGEST_HAN_WORD: usize = 5;

/// A word with what the hand-written lists say of it.
pub struct Reading {
    pub token: Token,
    pub sounds: Sounds,
    prefixes: u8,
    endings: u8,
    pub lang: Lang,
}

impl Reading {
    pub fn new(token: Token, is_first: bool, is_person: bool, lang: Lang) -> Self {
        let mut sounds = sounds_of(&token.lower);
        if sounds.is_empty() {
            // Digits and letters without a reading still tell one name from another.
            let hash = xxh3_64(token.lower.as_bytes()).to_le_bytes();
            sounds.extend(hash.iter().map(|byte| b"bdklmnrs"[usize::from(byte % 8)]));
        }
        let lang = language_of(token.writing, lang);
        let (mut prefixes, mut cuts) = (0, 0);
        if !matches!(token.kind, Kind::Acronym | Kind::Initial) {
            cuts = endings(&sounds, lang, is_person);
            let stem = sounds.len() - cuts.checked_ilog2().unwrap_or(0) as usize;
            for &(prefix, length) in prefixes_of(token.writing, is_first, is_person) {
                if token.lower.starts_with(prefix) && length + 2 + usize::from(length < 2) <= stem {
                    prefixes |= 1 << length;
                }
            }
        }
        Self { token, sounds, prefixes, endings: cuts, lang }
    }

    pub fn spelt(&self) -> Spelt<'_> {
        let Self { prefixes, endings, .. } = *self;
        Spelt { writing: self.token.writing, sounds: &self.sounds, prefixes, endings }
    }

    /// The form under which the word is counted: without an article, but with its ending.
    pub fn bare_form(&self) -> &[u8] {
        match self.token.writing {
            Writing::Han => self.token.lower.as_bytes(),
            _ => Spelt { endings: 0, ..self.spelt() }.stem(),
        }
    }

    /// The forms under which the model may know the word, the fullest first.
    pub fn forms(&self) -> impl Iterator<Item = &[u8]> {
        let spelt = self.spelt();
        let cuts = spelt.ends().flat_map(move |end| spelt.starts().map(move |start| start..end));
        cuts.map(|cut| match self.token.writing {
            Writing::Han => self.token.lower.as_bytes(),
            _ => &self.sounds[cut],
        })
    }
}

/// Articles and clitics, with the number of their sounds.
fn prefixes_of(
    writing: Writing,
    is_first: bool,
    is_person: bool,
) -> &'static [(&'static str, usize)] {
    match writing {
        Writing::Arabic if is_first || !is_person => &[
            ("ال", 2),
            ("وال", 3),
            ("بال", 3),
            ("لل", 1),
            ("ولل", 2),
            ("و", 1),
            ("ب", 1),
            ("ل", 1),
        ],
        Writing::Arabic => &[("ال", 2)],
        Writing::Hebrew if !is_person => &[("ה", 1), ("ל", 1), ("ב", 1), ("ו", 1)],
        _ => &[],
    }
}

/// The language of a word, which its script tells if the document does not.
fn language_of(writing: Writing, lang: Lang) -> Lang {
    let code = match (writing, lang.as_str()) {
        (Writing::Latin, "ru" | "uk" | "bg" | "ar" | "fa" | "he" | "el" | "zh" | "ja" | "ko") => {
            "en"
        }
        (Writing::Cyrillic, "und" | "en") => "ru",
        (Writing::Arabic, "und" | "en") => "ar",
        (Writing::Han, "und" | "en") => "zh",
        (Writing::Other, "und" | "en") => "hi",
        (Writing::Greek, _) => "el",
        (Writing::Hebrew, _) => "he",
        (Writing::Kana, _) => "ja",
        (Writing::Hangul, _) => "ko",
        _ => return lang,
    };
    Lang::from_code(code).unwrap_or(lang)
}

/// Languages whose words may serve where a language's own are not known.
fn kindred(lang: &str) -> &'static [&'static str] {
    match lang {
        "ru" | "be" => &["uk", "bg", "ru"],
        "uk" | "bg" | "mk" | "sr" => &["ru", "bg"],
        "sl" | "hr" | "bs" | "sk" => &["cs", "sl", "bg", "ru"],
        "fa" | "ur" => &["ar", "fa"],
        "ar" => &["fa"],
        "zh" => &["ja"],
        "ja" => &["zh"],
        "it" | "pt" | "ca" => &["es", "fr"],
        "nl" | "sv" | "da" | "no" => &["de"],
        "und" => &["fr", "de", "es", "pl", "cs", "ro", "sl"],
        _ => &[],
    }
}

/// A hash of a name's stems, the same for its inflected forms.
pub fn stems_key(readings: &[Reading], is_person: bool) -> u32 {
    let hash = readings.iter().fold(u64::from(is_person), |hash, reading| {
        let is_han = reading.token.writing == Writing::Han;
        xxh3_64_with_seed(if is_han { reading.bare_form() } else { reading.spelt().stem() }, hash)
    });
    hash as u32
}

/// The form under which the model knows an English word.
pub fn english_form(reading: &Reading, is_person: bool) -> Sounds {
    if is_person {
        Sounds::from_slice(reading.token.lower.as_bytes())
    } else {
        english_root(&reading.token.lower)
    }
}

impl Model<'_> {
    pub fn read(&self, key: &NameKey) -> (Vec<Reading>, Traits) {
        let is_person = *key.entity_type() == EntityType::Person;
        let mut tokens = Tokens::of(key.text(), is_person, key.lang());
        if !is_person && tokens.words.iter().any(|word| word.writing == Writing::Han) {
            let words = tokens.words.into_iter().flat_map(|word| self.segment(word));
            tokens.words = words.take(MOST_WORDS).collect();
        }
        let words = tokens.words.into_iter().enumerate();
        let readings: Vec<_> =
            words.map(|(at, token)| Reading::new(token, at == 0, is_person, key.lang())).collect();
        let traits = Traits {
            numbers: tokens.numbers.iter().fold(0, |bits, number| bits | 1 << (number % 61)),
            generation: tokens.generation as u8,
            father: father(&readings),
            han: han(&readings),
        };
        (readings, traits)
    }

    pub fn analyse(&self, key: &NameKey) -> Name {
        let is_person = *key.entity_type() == EntityType::Person;
        let (readings, traits) = self.read(key);
        let (mut sounds, mut words) = (Vec::new(), Vec::with_capacity(readings.len()));
        for reading in &readings {
            if sounds.len() + reading.sounds.len() <= u8::MAX.into() {
                words.push(self.word(reading, sounds.len(), is_person));
                sounds.extend_from_slice(&reading.sounds);
            }
        }
        let pack = |letters: u64, letter: u8| letters << 5 | u64::from(letter);
        let letters = match &readings[..] {
            [word] => word.token.lower.chars().take(MOST_WORDS).map(initial_of).fold(0, pack),
            _ => words.iter().map(|word| word.initial).fold(0, pack),
        };
        let stems = stems_key(&readings, is_person);
        Name {
            words: words.into(),
            sounds: sounds.into(),
            lang: key.lang(),
            is_person,
            seed: type_seed(key.entity_type()) as u32,
            traits,
            identity: self.translations.get(stems).map_or(stems, u32::from_le_bytes),
            letters,
        }
    }

    fn word(&self, reading: &Reading, start: usize, is_person: bool) -> Word {
        let (spelt, writing) = (reading.spelt(), reading.token.writing);
        let meanings = self.meanings(reading, is_person);
        let rarities = reading
            .forms()
            .filter_map(|form| self.rarities.get(rarity_key(form, writing, is_person)));
        let mut rarity = rarities.map(|[rarity]| rarity).min().unwrap_or(UNSEEN);
        if meanings[0] != 0 {
            rarity = rarity.min(self.english(meanings[0]).1);
        }
        let classes = |sounds: &[u8]| -> [u16; 2] {
            let nexts = sounds.iter().skip(1).chain(&[0]);
            let all = sounds.iter().zip(nexts).map(|(&sound, &next)| classes(sound, next, writing));
            all.fold([0; 2], |[needs, offers], [one, other]| {
                [needs | u16::from(one == other) << one, offers | 1 << one | 1 << other]
            })
        };
        Word {
            writing,
            start: start as u8,
            end: (start + spelt.sounds.len()) as u8,
            prefixes: spelt.prefixes,
            endings: spelt.endings,
            kind: reading.token.kind,
            rarity,
            initial: reading.token.lower.chars().next().map_or(0, initial_of),
            needs: classes(spelt.stem())[0] & !1,
            offers: classes(spelt.sounds)[1],
            meanings,
        }
    }

    fn meanings(&self, reading: &Reading, is_person: bool) -> Meanings {
        let lang = reading.lang.as_str();
        let in_lang = |lang: &str| {
            reading.forms().find_map(|form| self.meanings_of(word_key(form, lang, is_person)))
        };
        let in_english = || {
            let form =
                (reading.token.writing == Writing::Latin).then(|| english_form(reading, is_person));
            self.meanings_of(word_key(&form?, "en", is_person))
        };
        let found = match lang {
            _ if reading.token.kind == Kind::Initial => None,
            "en" => in_english(),
            _ => in_lang(lang).or_else(in_english).or_else(|| {
                let kindred = kindred(lang).iter().filter(|_| reading.token.kind != Kind::Acronym);
                kindred.into_iter().find_map(|lang| in_lang(lang))
            }),
        };
        found.unwrap_or_default()
    }

    /// Parts Han text into the longest known words, and the stretches between them.
    fn segment(&self, token: Token) -> Vec<Token> {
        if token.writing != Writing::Han {
            return vec![token];
        }
        let is_known = |word: &str| {
            let key = |lang| word_key(word.as_bytes(), lang, false);
            ["zh", "ja"].into_iter().any(|lang| self.meanings.get(key(lang)).is_some())
        };
        let text = &token.lower;
        let bounds: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let (mut words, mut done, mut at) = (Vec::new(), 0, 0);
        while at + 1 < bounds.len() {
            let mut ends = (at + 2..bounds.len().min(at + LONGEST_HAN_WORD + 1)).rev();
            match ends.find(|&end| is_known(&text[bounds[at]..bounds[end]])) {
                Some(end) => {
                    words.extend([&text[done..bounds[at]], &text[bounds[at]..bounds[end]]]);
                    (done, at) = (bounds[end], end);
                }
                None => at += 1,
            }
        }
        words.push(&text[done..]);
        words.into_iter().filter(|word| !word.is_empty()).map(Token::new).collect()
    }
}

fn father(readings: &[Reading]) -> [u16; 2] {
    let mut fathers = readings.iter().filter(|reading| reading.token.kind == Kind::Father);
    let (Some(father), None) = (fathers.next(), fathers.next()) else { return [0; 2] };
    let spelt = Spelt { endings: 0, ..father.spelt() };
    [0, 1].map(|reading| {
        // A first vowel comes and goes between scripts, and so does the end of a short name.
        let skeleton = skeleton(spelt.stem(), spelt.writing, reading);
        (if skeleton >> 12 == 1 { skeleton << 4 } else { skeleton }) >> 8
    })
}

fn han(readings: &[Reading]) -> [u16; 2] {
    let letters: usize = readings.iter().map(|reading| reading.token.lower.chars().count()).sum();
    if letters > 4 || readings.iter().any(|reading| reading.token.writing != Writing::Han) {
        return [0; 2];
    }
    let sounds: Vec<_> = readings.iter().flat_map(|reading| reading.sounds.clone()).collect();
    let text: String = readings.iter().map(|reading| &*reading.token.lower).collect();
    [&sounds, text.as_bytes()].map(|bytes| xxh3_64(bytes) as u16 | 1)
}
