//! Which country a body or a person belongs to, by the places that an article names.

use std::cell::OnceCell;
use std::ops::Range;

use coreflow_core::document::{Chain, Lang};
use coreflow_core::memo::LargeMemo;
use coreflow_core::text::words;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::country::{Country, homonyms};
use crate::gazetteer::{Entry, Gazetteer};
use crate::key::tidy;
use crate::model::Model;
use crate::reading::Reading;
use crate::sounds::{Writing, is_thai};
use crate::tokens::Token;
use crate::vocabulary::{FIRST_COUNTRY, Grammar};

/// The bytes that are read: the start of the article, and each side of the first mentions.
const LEAD: usize = 1500;
const MARGIN: usize = 160;
const MENTIONS: usize = 3;
/// A place this near to a mention is its attribute, as in "India's Supreme Court".
const ADJACENT: usize = 6;
/// The votes of a place that is adjacent to a mention, near one, or elsewhere.
const VOTES: [u32; 3] = [12, 2, 1];
/// The lists have a body of the name in that country.
const KNOWN_BODY: u32 = 4;
/// Set beside a word's country if it may be the first of a place's two words.
const STARTS_PLACE: i16 = 0x100;

/// The gazetteer's key for a place of one or two words. Scripts without spaces go by their letters.
pub fn place_key(words: &[&[u8]], lang: Lang) -> u64 {
    let first = Entry::Place.key_in(lang, words[0]);
    words[1..].iter().fold(first, |hash, word| xxh3_64_with_seed(word, hash))
}

/// Whether places are sought inside the words of this text, and not as whole words.
pub fn runs_together(word: &str) -> bool {
    matches!(Writing::of_word(word), Writing::Han | Writing::Kana | Writing::Hangul)
        || word.starts_with(is_thai)
}

/// Finds the places in one text.
pub struct PlaceFinder<'a> {
    pub(crate) model: &'a Model<'a>,
    pub(crate) gazetteer: &'a Gazetteer<'a>,
    /// By a word as written.
    pub(crate) known_words: &'a LargeMemo,
    pub(crate) text: &'a str,
    pub(crate) lang: Lang,
    /// The places of the lead, which every chain asks for.
    pub(crate) lead: OnceCell<Vec<(Range<usize>, u8)>>,
}

impl PlaceFinder<'_> {
    /// The country with at least twice the votes of any other.
    pub fn country_of(&self, chain: &Chain) -> Option<Country> {
        self.likeliest(chain, |_| false, false)
    }

    /// The same, where the votes of the countries that are known to have such a body count for more.
    /// If `is_rare`, most countries have none, and an article is often about another than its own.
    pub(crate) fn likeliest(
        &self,
        chain: &Chain,
        has_one: impl Fn(Country) -> bool,
        is_rare: bool,
    ) -> Option<Country> {
        let spans = chain.names().filter_map(|mention| mention.span.clone()).take(MENTIONS);
        let spans: SmallVec<[_; MENTIONS]> = spans.collect();
        let mut votes = [0; 256];
        // The language's home counts as one more place of the text.
        votes[usize::from(Grammar::of(self.lang).home)] = VOTES[2];
        let mut vote = |place: Range<usize>, country: u8| {
            let gap = |span: &Range<usize>| {
                span.start.saturating_sub(place.end).max(place.start.saturating_sub(span.end))
            };
            let state = Country(country).state();
            let weight = if has_one(state) { KNOWN_BODY } else { 1 };
            match spans.iter().map(gap).min() {
                Some(..=ADJACENT) => votes[usize::from(country)] += KNOWN_BODY * VOTES[0],
                Some(..=MARGIN) => votes[usize::from(state.0)] += weight * VOTES[1],
                _ => votes[usize::from(state.0)] += weight * VOTES[2],
            }
        };
        let near = spans.iter().map(|span| span.start.saturating_sub(MARGIN)..span.end + MARGIN);
        let mut done = self.text.floor_char_boundary(LEAD);
        let lead = self.lead.get_or_init(|| {
            let mut lead = Vec::new();
            self.find(0..done, &mut |place, country| lead.push((place, country)));
            lead
        });
        lead.iter().for_each(|(place, country)| vote(place.clone(), *country));
        for stretch in near {
            let start = self.text.floor_char_boundary(stretch.start.max(done));
            done = self.text.floor_char_boundary(stretch.end.max(start));
            self.find(start..done, &mut vote);
        }
        for [region, state] in homonyms().iter().map(|pair| pair.map(|it| usize::from(it.0))) {
            if votes[state] > 0 || has_one(Country(state as u8)) {
                votes[state] += std::mem::take(&mut votes[region]);
            }
        }
        votes[0] = 0;
        let most = *votes[usize::from(FIRST_COUNTRY)..].iter().max()?;
        let best = votes.iter().rposition(|own| *own == most)? as u8;
        votes[usize::from(best)] = 0;
        let least = if is_rare && !has_one(Country(best)) { VOTES[0] / 2 } else { 2 };
        (most >= least.max(2 * votes.into_iter().max()?)).then_some(Country(best))
    }

    /// The places and countries' adjectives within some bytes of the text, in order, each with its country.
    pub fn within(&self, bytes: Range<usize>) -> Vec<(Range<usize>, Country)> {
        let [start, end] = [bytes.start, bytes.end].map(|at| self.text.floor_char_boundary(at));
        let mut found = Vec::new();
        self.find(start..end.max(start), &mut |span, number| {
            found.extend(Country::numbered(number).map(|country| (span, country)));
        });
        found
    }

    /// Whether a word of a name is a place.
    pub(crate) fn is_place(&self, word: &Reading) -> bool {
        word.forms().any(|form| self.lookup(|lang| place_key(&[form], lang), word).is_some())
    }

    fn find(&self, bytes: Range<usize>, found: &mut impl FnMut(Range<usize>, u8)) {
        let seed = Entry::Place.key_in(self.lang, &[]);
        let (mut opening, mut done) = (None::<Range<usize>>, 0);
        for word in words(&self.text[bytes.clone()]) {
            let span = bytes.start + word.start..bytes.start + word.span().end;
            if !word.text.is_ascii() && runs_together(word.text) {
                done = self.find_inside(span.start.max(done)..span.end, found).max(done);
                continue;
            }
            if self.lang == Lang::ENGLISH && word.text.as_bytes()[0].is_ascii_lowercase() {
                opening = None;
                continue;
            }
            let hash = xxh3_64_with_seed(word.text.as_bytes(), seed);
            let facts = self.known_words.get_or(hash, || self.word_facts(word.text));
            let first = opening.take();
            let phrase = first
                .and_then(|first| Some((first.start, self.phrase(&self.text[first], word.text)?)));
            match (phrase, facts as u8) {
                (Some((start, country)), _) => found(start..span.end, country),
                (None, 0) => {}
                (None, country) => found(span.clone(), country),
            }
            if facts & STARTS_PLACE != 0 {
                opening = Some(span);
            }
        }
    }

    /// Tries the longest stretch from each letter of a word, and says where the last place ended.
    fn find_inside(&self, word: Range<usize>, found: &mut impl FnMut(Range<usize>, u8)) -> usize {
        let mut done = 0;
        let Some(letters) = self.text.get(word.clone()) else { return 0 };
        // Korean and katakana mark where a word starts.
        let is_spaced = matches!(Writing::of_word(letters), Writing::Hangul | Writing::Kana);
        let starts = letters.char_indices().take(if is_spaced { 1 } else { usize::MAX });
        for start in starts.map(|(at, _)| word.start + at) {
            let rest = &self.text[start..];
            let two_letters = rest.char_indices().nth(2).map_or(rest, |(end, _)| &rest[..end]);
            let opening = Entry::PlaceStart.key_in(self.lang, two_letters.as_bytes());
            if start < done || self.gazetteer.number(opening).is_none() {
                continue;
            }
            let ends = rest.char_indices().map(|(at, letter)| at + letter.len_utf8());
            let places = ends.skip(1).take(14).filter_map(|end| {
                let key = place_key(&[&rest.as_bytes()[..end]], self.lang);
                Some((start + end, self.gazetteer.number(key)?))
            });
            if let Some((end, country)) = places.last() {
                found(start..end, country);
                done = end;
            }
        }
        done
    }

    fn read(&self, word: &str) -> Reading {
        Reading::new(Token::without_roles(&tidy(word), self.lang), true, false)
    }

    /// A word's country or 0, with [`STARTS_PLACE`].
    fn word_facts(&self, word: &str) -> i16 {
        // Where there are capitals, only a country's adjective goes without, and not in English.
        let is_small = word.starts_with(char::is_lowercase);
        if is_small && word.chars().nth(5).is_none() {
            return 0;
        }
        let reading = self.read(word);
        // English has all its forms listed, and by their stems "Liberal" would be Liberia.
        let listed = (self.lang == Lang::ENGLISH).then(|| Country::named(word));
        let meanings = match is_small {
            true => self.model.meanings_in(&reading, reading.token.lang, false).unwrap_or_default(),
            false => self.model.meanings(&reading, false),
        };
        let class = self.model.english(meanings[0]).class;
        let as_place = || {
            let mut forms = reading.forms().filter(|_| !is_small);
            forms.find_map(|form| self.lookup(|lang| place_key(&[form], lang), &reading))
        };
        let is_sure = reading.sounds.len() > 3 || crate::inflection::is_acronym(word);
        let country = match listed {
            Some(Some(country)) => Some(country.0),
            None if class >= FIRST_COUNTRY => Some(class),
            _ => as_place(),
        };
        let country = country.filter(|_| is_sure || listed.flatten().is_some());
        let stem = reading.spelt().stem();
        let starts = self.lookup(|lang| Entry::PlaceStart.key_in(lang, stem), &reading).is_some();
        i16::from(country.unwrap_or(0)) | if starts { STARTS_PLACE } else { 0 }
    }

    fn phrase(&self, first: &str, second: &str) -> Option<u8> {
        let [first, second] = [first, second].map(|word| self.read(word));
        let stems = [&first, &second].map(|word| word.spelt().stem());
        self.lookup(|lang| place_key(&stems, lang), &first)
    }

    /// In the word's language, or else in English if it has Latin letters.
    fn lookup(&self, key: impl Fn(Lang) -> u64, word: &Reading) -> Option<u8> {
        let is_latin = word.token.writing == Writing::Latin;
        let in_english = || is_latin.then(|| self.gazetteer.number(key(Lang::ENGLISH)))?;
        self.gazetteer.number(key(word.token.lang)).or_else(in_english)
    }
}
