//! The lexicon's ordinary words: their senses from dictionaries, their frequencies from text.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::corpus::Translation;
use super::parallel::{Glossary, word_key};
use super::senses::{Senses, is_cue};
use coreflow_annotate::crf::arabic::{self, is_arabic};
use coreflow_annotate::crf::lexicon::{Lexicon, Sense, Shelf, Usage, stem};
use coreflow_annotate::crf::tables::Facts;
use coreflow_annotate::letters;
use coreflow_annotate::tokens::{Shape, Tokens};
use coreflow_core::document::Lang;

/// One language's words.
pub struct Vocabulary {
    lang: Lang,
    pub words: HashMap<Vec<char>, Usage>,
}

/// The weights of a word's senses.
type Votes = BTreeMap<Sense, u32>;

fn winner(votes: &Votes) -> Sense {
    let weightiest = votes.iter().rev().max_by_key(|(_, weight)| **weight);
    weightiest.map_or(Sense::NONE, |(sense, _)| *sense)
}

impl Vocabulary {
    /// The words of the dictionary and the cues. Each takes the sense of its English translations.
    pub fn new(lang: Lang, senses: &Senses, dictionary: &[Translation]) -> Self {
        let mut votes = HashMap::<Vec<char>, Votes>::new();
        let mut vote = |word: &str, sense: Sense, weight: u32| {
            if !word.contains([' ', '-', '.']) {
                let letters: Vec<char> = letters::folded(word).collect();
                *votes
                    .entry(arabic::core(&letters).to_vec())
                    .or_default()
                    .entry(sense)
                    .or_default() += weight;
            }
        };
        let weight = |sense| if is_cue(sense) { 2 } else { u32::from(sense != Sense::NONE) };
        if lang == Lang::ENGLISH {
            senses.english.iter().for_each(|(word, &sense)| vote(word, sense, weight(sense)));
        }
        for row in dictionary.iter().filter(|row| row.lang == lang) {
            let is_plain = row.english.starts_with(char::is_lowercase).then_some(Sense::NONE);
            if let Some(sense) = senses.english.get(&row.english).copied().or(is_plain) {
                vote(&row.source, sense, weight(sense));
            }
        }
        for &(_, word, sense) in senses.cues.iter().filter(|cue| cue.0 == lang) {
            vote(word, sense, 100);
        }
        let usage = |votes| Usage { sense: winner(&votes), frequency: 2, in_dictionary: true };
        Self { lang, words: votes.into_iter().map(|(word, votes)| (word, usage(votes))).collect() }
    }

    /// Adds the words that the texts have without a capital, and in how many texts.
    pub fn count<'a>(
        &mut self,
        texts: impl Iterator<Item = &'a Tokens>,
        glossary: Option<&Glossary>,
        senses: &Senses,
    ) {
        let mut counts = HashMap::<&[char], u32>::new();
        for text in texts {
            let plain =
                text.words().filter(|word| matches!(word.shape, Shape::Lower | Shape::Uncased));
            for word in plain.map(|word| arabic::core(text.letters(word))).collect::<HashSet<_>>() {
                *counts.entry(word).or_default() += 1;
            }
        }
        let dictionary =
            Facts::build(self.entries().map(|(key, facts)| (key, facts.to_le_bytes())));
        let dictionary = Lexicon::new(Facts::new(&dictionary), self.lang, self.lang);
        // Without capitals, a word met once or twice is as likely a name; and in training, the
        // very name that is to be learnt.
        let fewest = if is_arabic(self.lang) { 3 } else { 1 };
        for (word, count) in counts.into_iter().filter(|(_, count)| *count >= fewest) {
            let usage = self.words.entry(word.to_vec()).or_insert_with(|| {
                let lemma = match is_arabic(self.lang) {
                    true => Some(arabic::analyse(word, &dictionary, |_| false).usage),
                    false => dictionary.word_by_stem(word),
                };
                Usage { sense: lemma.unwrap_or_default().sense, ..Usage::default() }
            });
            usage.frequency = usage
                .frequency
                .max([1, 2, 4, 10, 40].partition_point(|&least| least <= count) as u8);
            let gloss =
                glossary.and_then(|glossary| glossary.induced.get(&word_key(word, self.lang)));
            if let Some(&sense) = gloss.and_then(|gloss| senses.english.get(gloss))
                && (usage.sense == Sense::NONE || is_cue(sense) && !is_cue(usage.sense))
            {
                usage.sense = sense;
            }
        }
    }

    /// The table's entries for the words, and for the stems of those in the dictionary.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u16)> {
        let mut stems = HashMap::<&[char], Votes>::new();
        for (word, usage) in &self.words {
            if usage.in_dictionary && word.len() > 3 && !is_arabic(self.lang) {
                let weight =
                    if is_cue(usage.sense) { 4 } else { u32::from(usage.sense != Sense::NONE) };
                let stem = if self.lang == Lang::ENGLISH {
                    word.strip_suffix(&['e']).unwrap_or(word)
                } else {
                    stem(word)
                };
                *stems.entry(stem).or_default().entry(usage.sense).or_default() += weight;
            }
        }
        let stems = stems.into_iter().map(|(stem, votes)| {
            let usage = Usage { sense: winner(&votes), frequency: 0, in_dictionary: true };
            (Shelf::WordStem(self.lang).key(stem), usage.pack())
        });
        self.words
            .iter()
            .map(|(word, usage)| (Shelf::Word(self.lang).key(word), usage.pack()))
            .chain(stems)
    }
}
