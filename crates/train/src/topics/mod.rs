//! From a corpus to a topic model.

mod corpus;
mod gibbs;

use std::cmp::Reverse;

use anyhow::{Result, ensure};

use self::corpus::StemNumbers;
pub use self::corpus::TopicCorpus;
use self::gibbs::{NumberedText, Sampler};
use coreflow_paper::topics::{LanguageCounts, TopicModel};

/// The prior on a tuple's mixture, summed over all topics.
const CONCENTRATION: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct TopicTraining {
    pub topics: u16,
    pub iterations: u32,
    pub seed: u64,
    /// How many of each language's commonest words are left out.
    pub stop_words: usize,
    /// Rarer words are left out.
    pub min_count: u32,
}

/// Calls `on_sweep` after each iteration.
pub fn train(
    corpus: &TopicCorpus,
    training: TopicTraining,
    on_sweep: impl Fn(),
) -> Result<TopicModel> {
    let kept: Vec<_> = (corpus.vocabularies.iter().enumerate())
        .map(|(language, vocabulary)| kept_words(corpus, language, vocabulary, training))
        .collect();
    let renumber = |text: &NumberedText| NumberedText {
        language: text.language,
        words: text.words.iter().filter_map(|&word| kept[text.language].1[word as usize]).collect(),
    };
    let tuples: Vec<Vec<NumberedText>> =
        corpus.tuples.iter().map(|tuple| tuple.iter().map(renumber).collect()).collect();
    let sizes: Vec<usize> = kept.iter().map(|(stems, _)| stems.len()).collect();
    ensure!(
        sizes.iter().any(|&size| size > 0),
        "no words to learn from: none is left without each language's {} commonest and those seen \
         fewer than {} times",
        training.stop_words,
        training.min_count
    );
    let alpha = CONCENTRATION / f64::from(training.topics);
    let mut sampler = Sampler::new(&tuples, &sizes, training.topics, alpha, training.seed);
    for _ in 0..training.iterations {
        sampler.sweep();
        on_sweep();
    }
    let languages = (kept.iter().enumerate()).map(|(language, (stems, _))| {
        let counts = sampler.of_word[language].iter().map(|counts| counts.to_vec());
        let words: LanguageCounts = stems.iter().copied().zip(counts).collect();
        (corpus.vocabularies[language].lang, words)
    });
    TopicModel::from_counts(
        training.topics,
        alpha,
        languages.filter(|(_, words)| !words.is_empty()),
    )
}

/// The stems to keep, commonest first, and each old word number's place among them.
fn kept_words<'a>(
    corpus: &TopicCorpus,
    language: usize,
    vocabulary: &'a StemNumbers,
    training: TopicTraining,
) -> (Vec<&'a str>, Vec<Option<u32>>) {
    let mut counts = vec![0; vocabulary.numbers.len()];
    let texts = corpus.tuples.iter().flatten().filter(|text| text.language == language);
    texts.flat_map(|text| &text.words).for_each(|&word| counts[word as usize] += 1);
    let mut ranked: Vec<_> = (vocabulary.numbers.iter())
        .map(|(stem, &word)| (Reverse(counts[word as usize]), stem.as_str(), word as usize))
        .collect();
    ranked.sort_unstable();
    let (mut stems, mut places) = (Vec::new(), vec![None; counts.len()]);
    for (Reverse(count), stem, word) in ranked.into_iter().skip(training.stop_words) {
        if count >= training.min_count {
            places[word] = Some(stems.len() as u32);
            stems.push(stem);
        }
    }
    (stems, places)
}
