//! From a name as written to its words' sounds, cuts, rarities and meanings.

use coreflow_core::document::Lang;
use coreflow_core::text::Gender;
use smallvec::SmallVec;

use crate::key::{Implied, NameKey, type_seed};
use crate::model::{DESCRIPTOR, Meanings, Model, UNSEEN, phrase_key, rarity_key, word_key};
use crate::name::{Name, NameWord};
use crate::reading::{Reading, stems_key};
use crate::sounds::{LONGEST_WORD, Writing, classes, initial_of, is_thai};
use crate::tokens::{Case, Kind, MOST_WORDS, Token, Tokens};
use crate::traits::Traits;
use crate::vocabulary::{FIRST_COUNTRY, Grammar, Part, countries};
use crate::{organisation, person};

/// The most letters in a word that is sought in a name without spaces.
const LONGEST_SYLLABIC_WORD: usize = 8;
const LONGEST_THAI_WORD: usize = 20;

/// The words of a name, with those that its document implies.
pub fn tokens_of(key: &NameKey) -> Tokens {
    let read = if key.is_person() { person::read } else { organisation::read };
    let mut tokens = read(key.text(), key.lang());
    match key.implied() {
        Implied::Nothing => {}
        Implied::Woman => tokens.gender = Some(Gender::Feminine),
        Implied::Country(country) => {
            let name = countries().get(usize::from(country.wrapping_sub(FIRST_COUNTRY)));
            tokens.words.truncate(MOST_WORDS - 1);
            tokens.words.extend(name.map(|name| Token::new(name, Lang::ENGLISH)));
        }
    }
    tokens
}

pub fn readings_of(words: impl IntoIterator<Item = Token>, is_person: bool) -> Vec<Reading> {
    words.into_iter().enumerate().map(|(at, word)| Reading::new(word, at == 0, is_person)).collect()
}

fn only_country(classes: impl Iterator<Item = u8>) -> u8 {
    let mut countries = classes.filter(|class| *class >= FIRST_COUNTRY);
    countries.next().filter(|first| countries.all(|country| country == *first)).unwrap_or(0)
}

impl Model<'_> {
    /// The words that are compared. Those of an organisation without spaces are found here.
    pub fn read(&self, words: Vec<Token>, is_person: bool) -> Vec<Reading> {
        if is_person || words.iter().all(|word| word.writing < Writing::Han) {
            return readings_of(words, is_person);
        }
        readings_of(words.into_iter().flat_map(|word| self.segment(word)).take(MOST_WORDS), false)
    }

    /// A name by this model alone, without the gazetteer.
    pub fn analyse(&self, key: &NameKey) -> Name {
        let mut tokens = tokens_of(key);
        let readings = self.read(std::mem::take(&mut tokens.words), key.is_person());
        self.name_of(key, &readings, &tokens)
    }

    pub(crate) fn name_of(&self, key: &NameKey, readings: &[Reading], tokens: &Tokens) -> Name {
        let is_person = key.is_person();
        let mut traits = Traits::of(readings, is_person, tokens);
        let mut sounds = SmallVec::<[u8; 64]>::new();
        let mut words = Vec::with_capacity(readings.len());
        for reading @ Reading { token, .. } in readings {
            for form in reading.forms() {
                self.meanings.fetch(word_key(form, token.lang.as_str(), is_person));
                self.rarities.fetch(rarity_key(form, token.writing, is_person));
            }
        }
        for reading in readings {
            if sounds.len() + reading.sounds.len() > u8::MAX.into() {
                break;
            }
            words.push(self.word(reading, sounds.len(), is_person));
            sounds.extend_from_slice(&reading.sounds);
        }
        let pack = |letters: u64, letter: u8| letters << 5 | u64::from(letter);
        let letters = match readings {
            [word] => word.token.lower.chars().take(MOST_WORDS).map(initial_of).fold(0, pack),
            _ => words.iter().map(|word| word.initial).fold(0, pack),
        };
        if is_person {
            traits.country = self.gloss(readings, &mut words);
            traits.set_gender(self.gender(readings));
        } else {
            self.join_countries(readings, &mut words);
            traits.country = self.mark_classes(&mut words);
        }
        let stems = stems_key(readings, is_person) as u32;
        Name {
            words: words[..].into(),
            sounds: sounds[..].into(),
            lang: key.lang(),
            is_person,
            seed: type_seed(key.entity_type()) as u32,
            traits,
            stems: [stems, self.translations.get(stems).map_or(0, u32::from_le_bytes)],
            letters,
            has_title: tokens.has_title,
            has_lineage: tokens.has_lineage,
            legal_form: tokens.legal_form,
            is_generic: false,
            implies_country: matches!(key.implied(), Implied::Country(_)),
            given_share: 0,
            other_reading: None,
            listed_as: None,
            is_listed: false,
        }
    }

    /// Translates the words of a person's name, and gives the country of its epithet, if it has one.
    fn gloss(&self, readings: &[Reading], words: &mut [NameWord]) -> u8 {
        if words.len() < 2 {
            return 0;
        }
        for (at, (word, reading)) in words.iter_mut().zip(readings).enumerate() {
            let [first, second, ..] = self.meanings(&reading.as_common_word(at == 0), false);
            word.glosses = [first, second];
        }
        let epithets = words.iter().filter(|word| word.kind == Kind::Epithet);
        only_country(epithets.map(|word| self.english(word.glosses[0]).class))
    }

    /// Makes one word of the likes of "United Kingdom".
    fn join_countries(&self, readings: &[Reading], words: &mut Vec<NameWord>) {
        for at in (1..words.len()).rev() {
            let key = phrase_key([at - 1, at].map(|at| readings[at].spelt().stem()));
            let (first, second) = (words[at - 1], words[at]);
            if let Some(meanings) = self.meanings_of(key)
                && usize::from(second.end - first.start) <= LONGEST_WORD
            {
                let (needs, offers) = (first.needs | second.needs, first.offers | second.offers);
                let rarity = self.english(meanings[0]).rarity;
                let (end, endings) = (second.end, second.endings);
                words[at - 1] = NameWord { end, endings, needs, offers, meanings, rarity, ..first };
                words.remove(at);
            }
        }
    }

    /// Marks the descriptors and countries, and gives the country if the words name just one.
    fn mark_classes(&self, words: &mut [NameWord]) -> u8 {
        let class = |word: &NameWord| self.english(word.meanings[0]).class;
        let has_proper_word = words.iter().any(|word| class(word) == 0);
        for word in words.iter_mut() {
            word.is_country = class(word) >= FIRST_COUNTRY;
            if has_proper_word && class(word) == DESCRIPTOR {
                word.kind = Kind::Epithet;
            }
        }
        only_country(words.iter().map(class))
    }

    fn word(&self, reading: &Reading, start: usize, is_person: bool) -> NameWord {
        let (spelt, writing) = (reading.spelt(), reading.token.writing);
        let mut meanings = self.meanings(reading, is_person);
        // A country has no synonyms: its other meanings were learnt from the words beside it.
        let is_country = |id: u16| self.english(id).class >= FIRST_COUNTRY;
        if let Some(end) =
            (1..meanings.len()).find(|&at| is_country(meanings[0]) != is_country(meanings[at]))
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
        NameWord {
            writing,
            start: start as u8,
            end: (start + spelt.sounds.len()) as u8,
            prefixes: spelt.prefixes,
            endings: spelt.endings,
            stock_start: if is_person { reading.stock_start() as u8 } else { 0 },
            kind: reading.token.kind,
            rarity,
            initial: reading.token.lower.chars().next().map_or(0, initial_of),
            is_country: false,
            classes: 0,
            is_small: reading.token.case == Case::Lower,
            is_particle: reading.token.is(Part::Particle),
            needs: classes(spelt.stem())[0] & !1,
            offers: classes(spelt.sounds)[1],
            meanings,
            kin: meanings[..2]
                .iter()
                .map(|&id| self.english(id).kin)
                .find(|kin| *kin != 0)
                .unwrap_or(0),
            spells: [0; 2],
            glosses: [0; 2],
        }
    }

    pub(crate) fn meanings_in(
        &self,
        reading: &Reading,
        lang: Lang,
        is_person: bool,
    ) -> Option<Meanings> {
        let lang = lang.as_str();
        reading.forms().find_map(|form| self.meanings_of(word_key(form, lang, is_person)))
    }

    pub(crate) fn meanings(&self, reading: &Reading, is_person: bool) -> Meanings {
        let Token { lang, kind, writing, .. } = reading.token;
        let in_lang = |lang| self.meanings_in(reading, lang, is_person);
        let in_english = || {
            let form = (writing == Writing::Latin).then(|| reading.english_form(is_person));
            self.meanings_of(word_key(&form?, "en", is_person))
        };
        let in_kindred = || {
            let is_borrowed = writing == Writing::Han || !is_person && kind != Kind::Acronym;
            Grammar::of(lang).kindred.iter().filter(|_| is_borrowed).find_map(|&it| in_lang(it))
        };
        let found = match lang {
            _ if kind == Kind::Initial => None,
            Lang::ENGLISH => in_english(),
            _ => in_lang(lang).or_else(in_english).or_else(in_kindred),
        };
        found.unwrap_or_default()
    }

    /// Parts text without spaces into the longest known words, and the stretches between them.
    fn segment(&self, token: Token) -> Vec<Token> {
        let (shortest, longest) = match token.writing {
            Writing::Han | Writing::Hangul => (2, LONGEST_SYLLABIC_WORD),
            Writing::Kana => (4, 2 * LONGEST_SYLLABIC_WORD),
            _ if token.lower.starts_with(is_thai) => (3, LONGEST_THAI_WORD),
            _ => return vec![token],
        };
        let langs = || [token.lang].into_iter().chain(Grammar::of(token.lang).kindred.clone());
        let is_known = |word: &str| {
            let sounds = (token.writing != Writing::Han).then(|| crate::sounds::sounds_of(word));
            let form = sounds.as_deref().unwrap_or(word.as_bytes());
            langs().any(|lang| self.meanings.get(word_key(form, lang.as_str(), false)).is_some())
        };
        let text = &token.lower;
        let bounds = text.char_indices().map(|(at, _)| at).take(4 * LONGEST_WORD);
        let bounds: Vec<_> = bounds.chain([text.len()]).collect();
        let (mut words, mut done, mut at) = (Vec::new(), 0, 0);
        while at + 1 < bounds.len() {
            let mut ends = (at + shortest..bounds.len().min(at + longest + 1)).rev();
            match ends.find(|&end| is_known(&text[bounds[at]..bounds[end]])) {
                Some(end) => {
                    words.extend([&text[done..bounds[at]], &text[bounds[at]..bounds[end]]]);
                    (done, at) = (bounds[end], end);
                }
                None => at += 1,
            }
        }
        words.push(&text[done..]);
        words.retain(|word| !word.is_empty());
        // Syllables spell foreign names too, and any of those may start like a word. Beside known words,
        // Korean has such a name first and Thai has it last.
        let may_be_unknown = |at: usize| match token.writing {
            Writing::Han => true,
            Writing::Hangul => at == 0,
            Writing::Kana => false,
            _ => at + 1 == words.len(),
        };
        if !words.iter().enumerate().all(|(at, word)| may_be_unknown(at) || is_known(word)) {
            return vec![token.clone()];
        }
        words.iter().map(|word| Token::new(word, token.lang)).collect()
    }
}
