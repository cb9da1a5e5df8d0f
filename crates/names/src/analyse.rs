//! From a name as written to its words' sounds, cuts, rarities and meanings.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::key::{NameKey, type_seed};
use super::model::{DESCRIPTOR, Meanings, Model, UNSEEN, phrase_key, rarity_key, word_key};
use super::name::{Name, Word};
use super::sounds::{LONGEST_WORD, Sounds, Writing, classes, initial_of, sounds_of};
use super::spelling::Spelt;
use super::tokens::{Kind, MOST_WORDS, Token, Tokens};
use super::traits::Traits;
use super::vocabulary::{endings, english_root};
use coreflow_core::document::{EntityType, Lang};

/// The most Han characters in a word of the model.
const LONGEST_HAN_WORD: usize = 5;

/// A word with what the word lists say of it.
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
        if token.kind == Kind::Acronym && token.letters() < 4 {
            sounds = token
                .lower
                .chars()
                .map(initial_of)
                .filter(|letter| *letter != 0)
                .map(|letter| letter | 0x60)
                .collect();
        }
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

    /// With the articles and endings of a common word.
    fn as_thing(&self, is_first: bool) -> Self {
        Self::new(self.token.clone(), is_first, false, self.lang)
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
            ("لل", 2),
            ("ولل", 3),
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

fn only_land(classes: impl Iterator<Item = u8>) -> u8 {
    let mut lands = classes.filter(|class| *class > DESCRIPTOR);
    lands.next().filter(|first| lands.all(|land| land == *first)).unwrap_or(0)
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
        let mut words = std::mem::take(&mut tokens.words);
        if !is_person && words.iter().any(|word| word.writing == Writing::Han) {
            words =
                words.into_iter().flat_map(|word| self.segment(word)).take(MOST_WORDS).collect();
        }
        let words = words.into_iter().enumerate();
        let readings: Vec<_> =
            words.map(|(at, token)| Reading::new(token, at == 0, is_person, key.lang())).collect();
        let traits = Traits::of(&readings, is_person, &tokens);
        (readings, traits)
    }

    pub fn analyse(&self, key: &NameKey) -> Name {
        let is_person = *key.entity_type() == EntityType::Person;
        let (readings, mut traits) = self.read(key);
        let (mut sounds, mut words) = (Vec::new(), Vec::with_capacity(readings.len()));
        for reading in &readings {
            if sounds.len() + reading.sounds.len() > u8::MAX.into() {
                break;
            }
            words.push(self.word(reading, sounds.len(), is_person));
            sounds.extend_from_slice(&reading.sounds);
        }
        let pack = |letters: u64, letter: u8| letters << 5 | u64::from(letter);
        let letters = match &readings[..] {
            [word] => word.token.lower.chars().take(MOST_WORDS).map(initial_of).fold(0, pack),
            _ => words.iter().map(|word| word.initial).fold(0, pack),
        };
        if is_person {
            traits.land = self.gloss(&readings, &mut words);
        } else {
            self.join_lands(&readings, &mut words);
            traits.land = self.mark_classes(&mut words);
        }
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

    /// Translates the words of a person's name, and gives the land of its epithet, if it has one.
    fn gloss(&self, readings: &[Reading], words: &mut [Word]) -> u8 {
        if words.len() < 2 {
            return 0;
        }
        for (at, (word, reading)) in words.iter_mut().zip(readings).enumerate() {
            let [first, second, ..] = self.meanings(&reading.as_thing(at == 0), false);
            word.glosses = [first, second];
        }
        let epithets = words.iter().filter(|word| word.kind == Kind::Epithet);
        only_land(epithets.map(|word| self.english(word.glosses[0]).class))
    }

    /// Makes one word of the likes of "United Kingdom".
    fn join_lands(&self, readings: &[Reading], words: &mut Vec<Word>) {
        for at in (1..words.len()).rev() {
            let key = phrase_key([at - 1, at].map(|at| readings[at].spelt().stem()));
            let (first, second) = (words[at - 1], words[at]);
            if let Some(meanings) = self.meanings_of(key)
                && usize::from(second.end - first.start) <= LONGEST_WORD
            {
                let (needs, offers) = (first.needs | second.needs, first.offers | second.offers);
                let rarity = self.english(meanings[0]).rarity;
                words[at - 1] = Word {
                    end: second.end,
                    endings: second.endings,
                    needs,
                    offers,
                    meanings,
                    rarity,
                    ..first
                };
                words.remove(at);
            }
        }
    }

    /// Marks the descriptors, and gives the land, if the words name just one.
    fn mark_classes(&self, words: &mut [Word]) -> u8 {
        let class = |word: &Word| self.english(word.meanings[0]).class;
        if words.iter().any(|word| class(word) == 0) {
            let descriptors = words.iter_mut().filter(|word| class(word) == DESCRIPTOR);
            descriptors.for_each(|word| word.kind = Kind::Epithet);
        }
        if words.len() > 1 { only_land(words.iter().map(class)) } else { 0 }
    }

    fn word(&self, reading: &Reading, start: usize, is_person: bool) -> Word {
        let (spelt, writing) = (reading.spelt(), reading.token.writing);
        let mut meanings = self.meanings(reading, is_person);
        // A land has no synonyms: its other meanings were learnt from the words beside it.
        let is_land = |id: u16| self.english(id).class > DESCRIPTOR;
        if let Some(end) =
            (1..meanings.len()).find(|&at| is_land(meanings[0]) != is_land(meanings[at]))
        {
            meanings[end..].fill(0);
        }
        let rarities = reading
            .forms()
            .filter_map(|form| self.rarities.get(rarity_key(form, writing, is_person)));
        let mut rarity = rarities.map(|[rarity]| rarity).min().unwrap_or(UNSEEN);
        if meanings[0] != 0 {
            rarity = rarity.min(self.english(meanings[0]).rarity);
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
            kin: meanings[..2]
                .iter()
                .map(|&id| self.english(id).kin)
                .find(|kin| *kin != 0)
                .unwrap_or(0),
            glosses: [0; 2],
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
                let kindred = kindred(lang)
                    .iter()
                    .filter(|_| !is_person && reading.token.kind != Kind::Acronym);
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
