//! The corpus prior of the entity language models (§3.3).
//!
//! The paper counts it on the corpus that it clusters. In a stream each document would then change
//! every distance, so only `batch --exact` does that, and a stream takes frozen frequencies.

use hashbrown::HashMap;

use super::contexts::{Context, WordKey};
use coreflow_lexicon::{Background, Term};

/// The least probability of a word, about what a word seen once has in a corpus of ACE's size.
const UNSEEN: f64 = 1e-5;

pub enum Prior {
    Frozen(Background),
    Listed(HashMap<WordKey, f64>),
}

impl Prior {
    /// For words that are numbered from 0.
    pub fn of_shares(shares: &[f64]) -> Self {
        Self::Listed((0..).zip(shares.iter().copied()).collect())
    }

    pub fn counted_on<'a>(contexts: impl Iterator<Item = &'a Context>) -> Self {
        let mut counts = HashMap::<WordKey, u64>::new();
        for &(word, count) in contexts.flatten() {
            *counts.entry(word).or_default() += u64::from(count);
        }
        let total = counts.values().sum::<u64>() as f64;
        Self::Listed(counts.into_iter().map(|(word, count)| (word, count as f64 / total)).collect())
    }

    pub fn of(&self, word: WordKey) -> f64 {
        match self {
            Self::Frozen(background) => (f64::from(background.rate(Term(word))) / 1e9).max(UNSEEN),
            Self::Listed(probabilities) => probabilities.get(&word).copied().unwrap_or(UNSEEN),
        }
    }
}
