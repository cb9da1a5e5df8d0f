//! A stretch of text with what is known of its words, for the steps that follow the network.

use std::cell::OnceCell;
use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_core::text::{Clitics, title};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::tags::NAT;
use super::units::{Case, Kind, Unit, Units, normalise, word_key};
use super::vocabulary::{Facts, Vocabulary};
use crate::inflection::Endings;
use crate::letters::{self, Class};
use crate::rules::{Rules, Words};

pub struct Passage<'a> {
    pub units: Units<'a>,
    pub vocabulary: &'a Vocabulary<'a>,
    pub lang: Lang,
    pub rules: &'static Rules,
    clitics: &'static Clitics,
    endings: &'static Endings,
    keys: OnceCell<HashSet<u64>>,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, lang: Lang, vocabulary: &'a Vocabulary) -> Self {
        Self {
            units: Units::new(text, vocabulary),
            vocabulary,
            lang,
            rules: Rules::of(lang),
            clitics: Clitics::of(lang),
            endings: Endings::of(lang),
            keys: OnceCell::new(),
        }
    }

    pub fn unit(&self, place: usize) -> &Unit {
        &self.units.list[place]
    }

    pub fn word(&self, place: usize) -> &'a str {
        self.units.text_of(self.unit(place))
    }

    /// Where a name of these units is written, without its proclitics.
    pub fn bytes(&self, units: &Range<usize>) -> Range<usize> {
        self.unit(units.start).span.start + self.proclitics(units.start)
            ..self.unit(units.end - 1).span.end
    }

    pub fn facts(&self, place: usize) -> Facts {
        self.vocabulary.facts(&normalise(self.word(place)).to_lowercase())
    }

    pub fn is_one_of(&self, place: usize, words: &Words) -> bool {
        words.contains(&letters::folded(self.word(place)).collect::<SmallVec<[char; 24]>>())
    }

    /// Whether it has a capital, and is a word of the dictionary too.
    pub fn is_capitalised_noun(&self, place: usize) -> bool {
        self.unit(place).case == Case::Capital && self.facts(place).ordinary() > 0
    }

    pub fn is_title(&self, place: usize) -> bool {
        self.unit(place).kind == Kind::Word
            && title(&normalise(self.word(place)).to_lowercase()).is_some()
    }

    /// Whether the passage has the word, spelt just so.
    pub fn has_word(&self, word: &str) -> bool {
        let keys = self.keys.get_or_init(|| self.units.list.iter().map(|unit| unit.key).collect());
        keys.contains(&word_key(word))
    }

    /// The same for all cases and inflections of a word, after its first `skipped` bytes.
    pub fn stem_key(&self, place: usize, skipped: usize) -> u64 {
        let word = &self.word(place)[skipped..];
        if self.unit(place).kind != Kind::Word {
            return word_key(word);
        }
        let mut folded: SmallVec<[char; 24]> = letters::folded(word).collect();
        if let Some(restored) = self.rules.restored_article(&self.word(place)[..skipped], word) {
            folded.insert_many(0, restored.chars());
        }
        letters::hash(self.endings.stem(&folded))
    }

    /// The bytes at the start of a word that may be conjunctions and prepositions, for each way to read it.
    pub fn possible_proclitics(&self, place: usize) -> impl Iterator<Item = usize> {
        let word = if self.unit(place).case == Case::Uncased { self.word(place) } else { "" };
        // Too many words of two letters are common ones for that to tell anything.
        let is_and = |prefix: &str| self.rules.conjunctions.contains(&prefix);
        let is_telling =
            move |rest: &&str| rest.chars().count() > 2 || is_and(&word[..word.len() - rest.len()]);
        self.clitics.proclitics.stems(word, 2).filter(is_telling).map(move |rest| {
            let is_vowel_mark = |letter| letters::classify(letter).class == Class::Silent;
            word.len() - rest.trim_start_matches(is_vowel_mark).len()
        })
    }

    /// Those that are. Whether the ب of a name is "with" or its first letter goes by which reading
    /// is better known: to the name lists, to the subwords' frequencies, and from the rest of the text.
    pub fn proclitics(&self, place: usize) -> usize {
        let word = self.word(place);
        let familiarity = |word: &str| {
            let plain = normalise(word);
            let facts = self.vocabulary.facts(&plain);
            let cost = self.vocabulary.segment(&format!("▁{plain}")).cost as i32 / (2 * NAT);
            (i32::from(facts.name().max(facts.ordinary())), cost)
        };
        let evidence = |cut: usize| {
            let (prefix, rest) = word.split_at(cut);
            let ((known, cost), (rest_known, rest_cost)) = (familiarity(word), familiarity(rest));
            let has_article = self.clitics.articles.strip(rest, 2).is_some()
                || self.rules.restored_article(prefix, rest).is_some();
            let takes_another =
                self.rules.conjunctions.iter().any(|and| self.has_word(&[and, word].concat()));
            let is_given_name = self.vocabulary.facts(&normalise(rest)).given_name() > 0;
            3 * (rest_known - known)
                + 2 * i32::from(known == 0 && is_given_name)
                + ((cost - rest_cost - 4) / 2).clamp(-3, 3)
                + self.rules.proclitic_prior(&normalise(prefix))
                + 5 * i32::from(self.has_word(rest))
                + 8 * i32::from(has_article)
                - 4 * i32::from(takes_another)
                - 4 * i32::from(self.is_title(place - 1))
        };
        let readings = self.possible_proclitics(place).map(|cut| (evidence(cut), cut));
        readings.max().filter(|&(evidence, _)| evidence > 0).map_or(0, |(_, cut)| cut)
    }
}
