//! The polylingual topic model, whose topics mean the same in every language, and
//! the 1-best topic of each word of a new text.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use bincode::Options;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use coreflow_core::document::Lang;
use coreflow_core::model_file::Format;
use coreflow_core::text;
use coreflow_lexicon::stem_of;

const FORMAT: Format = Format { kind: "topics", version: 1 };

/// Rounds of estimating a new text's mixture; the 1-best topics hardly change after these.
const INFERENCE_ROUNDS: usize = 12;

/// Each stem, with how often it had each topic.
pub type LanguageCounts<'a> = Vec<(&'a str, Vec<(u16, u32)>)>;

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct TopicModel {
    /// The prior on each topic of a text.
    alpha: f64,
    /// Each topic's share of the training tokens.
    shares: Vec<f64>,
    languages: Vec<LanguageTopics>,
}

#[derive(Serialize, Deserialize)]
struct LanguageTopics {
    lang: Lang,
    /// `LanguageCounts`, unpacked only if a text in this language comes.
    #[serde(borrow)]
    packed: Cow<'static, [u8]>,
    /// The probability of each stem in each of its topics.
    #[serde(skip)]
    words: OnceLock<HashMap<String, Vec<(u16, f64)>>>,
}

pub struct TopicalWord {
    /// Its byte offset.
    pub start: usize,
    pub stem: String,
    /// `None` if the model lacks the word.
    pub topic: Option<u16>,
}

impl TopicModel {
    pub fn shipped() -> Self {
        FORMAT.embedded(include_bytes!("../../../models/topics.bin"))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let model: Self = FORMAT.read(path)?;
        ensure!(model.is_whole(), "{}: the model file is damaged", path.display());
        Ok(model)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        FORMAT.write(self, path)
    }

    pub fn from_counts<'a>(
        topics: u16,
        alpha: f64,
        counts: impl Iterator<Item = (Lang, LanguageCounts<'a>)>,
    ) -> Result<Self> {
        // One more token each keeps a topic that was never drawn possible.
        let mut sizes = vec![1.0; topics.into()];
        let mut languages = Vec::new();
        for (lang, words) in counts {
            for &(topic, count) in words.iter().flat_map(|(_, counts)| counts) {
                sizes[usize::from(topic)] += f64::from(count);
            }
            let packed = bincode::options().serialize(&words)?.into();
            languages.push(LanguageTopics { lang, packed, words: OnceLock::new() });
        }
        languages.sort_by_key(|language| language.lang);
        let tokens: f64 = sizes.iter().sum();
        Ok(Self { alpha, shares: sizes.iter().map(|size| size / tokens).collect(), languages })
    }

    /// Each topic's share of the training tokens.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    pub fn languages(&self) -> impl Iterator<Item = Lang> {
        self.languages.iter().map(|language| language.lang)
    }

    /// For each topic, its stems in `lang`, likeliest first.
    pub fn ranked_words(&self, lang: Lang) -> Vec<Vec<&str>> {
        let mut topics = vec![Vec::new(); self.shares.len()];
        for (stem, counts) in self.language(lang).map(LanguageTopics::counts).unwrap_or_default() {
            for (topic, count) in counts {
                topics[usize::from(topic)].push((Reverse(count), stem));
            }
        }
        topics.iter_mut().for_each(|words| words.sort_unstable());
        topics.iter().map(|words| words.iter().map(|&(_, stem)| stem).collect()).collect()
    }

    /// The words of `text`, each with its 1-best topic.
    ///
    /// The text's mixture is found by expectation-maximisation, with the topics fixed. Unlike
    /// sampling, that gives one answer for one text.
    pub fn best_topics(&self, text: &str, lang: Lang) -> Vec<TopicalWord> {
        let Some(language) = self.language(lang) else { return Vec::new() };
        let words = language.words.get_or_init(|| language.probabilities(self.shares.len()));
        let tokens: Vec<_> = terms(text, lang).map(|term| (words.get(&term.1), term)).collect();
        let weight = |mixture: &[f64], &(topic, probability): &(u16, f64)| {
            mixture[usize::from(topic)] * probability
        };
        let mut mixture = self.shares.clone();
        for _ in 0..INFERENCE_ROUNDS {
            let mut expected = vec![self.alpha; mixture.len()];
            for topics in tokens.iter().filter_map(|(topics, _)| *topics) {
                let total: f64 = topics.iter().map(|topic| weight(&mixture, topic)).sum();
                for topic in topics {
                    expected[usize::from(topic.0)] += weight(&mixture, topic) / total;
                }
            }
            mixture = expected;
        }
        let best = |topics: &[(u16, f64)]| {
            let by_weight =
                |one: &_, two: &_| weight(&mixture, one).total_cmp(&weight(&mixture, two));
            topics.iter().copied().max_by(by_weight).map(|(topic, _)| topic)
        };
        let word = |(topics, (start, stem)): (Option<&Vec<_>>, _)| TopicalWord {
            start,
            stem,
            topic: topics.and_then(|topics| best(topics)),
        };
        tokens.into_iter().map(word).collect()
    }

    /// Whether every share is a probability, and every word's topics are among the model's.
    fn is_whole(&self) -> bool {
        let is_known = |&(topic, _): &(u16, u32)| usize::from(topic) < self.shares.len();
        let fits = |words: LanguageCounts| words.iter().flat_map(|word| &word.1).all(is_known);
        self.shares.iter().all(|&share| share > 0.0 && share <= 1.0)
            && self.languages.iter().all(|language| language.unpack().is_ok_and(fits))
    }

    fn language(&self, lang: Lang) -> Option<&LanguageTopics> {
        self.languages.iter().find(|language| language.lang == lang)
    }
}

impl LanguageTopics {
    fn unpack(&self) -> bincode::Result<LanguageCounts<'_>> {
        bincode::options().deserialize(&self.packed)
    }

    fn counts(&self) -> LanguageCounts<'_> {
        self.unpack().expect("the model was checked when it was read")
    }

    fn probabilities(&self, topics: usize) -> HashMap<String, Vec<(u16, f64)>> {
        let words = self.counts();
        let mut sizes = vec![0.0; topics];
        for &(topic, count) in words.iter().flat_map(|(_, counts)| counts) {
            sizes[usize::from(topic)] += f64::from(count);
        }
        let in_topic =
            |(topic, count): (u16, u32)| (topic, f64::from(count) / sizes[topic as usize]);
        let word = |(stem, counts): (&str, Vec<_>)| {
            (stem.to_owned(), counts.into_iter().map(in_topic).collect())
        };
        words.into_iter().map(word).collect()
    }
}

/// The words that topics are made of: each one's byte offset and stem. Numbers are left out.
pub fn terms(text: &str, lang: Lang) -> impl Iterator<Item = (usize, String)> {
    text::words(text)
        .filter(|word| word.text.chars().any(char::is_alphabetic))
        .map(move |word| (word.start, stem_of(word.text, lang)))
}
