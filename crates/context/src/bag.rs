//! An entity language model, cut down to its most telling words.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use coreflow_core::document::Lang;
use coreflow_lexicon::Term;

/// The amplitude of a word that has all the probability.
const UNIT: f32 = 255.0;
pub const CHAIN_WORDS: usize = 36;
const TRANSLATION_GAIN: f32 = 2.0;

/// 24 bits of a term's hash, then 8 of its amplitude: the square root of its probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BagWord(u32);

impl BagWord {
    pub fn id_of(term: Term) -> u32 {
        term.0 >> 8
    }

    pub fn id(self) -> u32 {
        self.0 >> 8
    }

    pub fn amplitude(self) -> u32 {
        self.0 & 0xFF
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bag {
    /// Sorted.
    words: Arc<[BagWord]>,
    lang: Option<Lang>,
}

impl Bag {
    /// Keeps the `most` heaviest of the words, given as `(weight, id)` in the order of their ids.
    pub(super) fn new(weighed: &[(u32, u32)], most: usize, lang: Option<Lang>) -> Self {
        let rank = |&(weight, id): &(u32, u32)| u64::from(weight) << 32 | u64::from(id);
        let mut ranks: Vec<_> = weighed.iter().map(rank).filter(|rank| rank >> 32 > 0).collect();
        if ranks.is_empty() {
            return Self::default();
        }
        let dropped = ranks.len().saturating_sub(most);
        let least = *ranks.select_nth_unstable(dropped).1;
        let squares: u64 = ranks[dropped..].iter().map(|rank| (rank >> 32).pow(2)).sum();
        let scale = UNIT / (squares as f32).sqrt();
        // Whether a word is kept cannot be predicted, so each is written and the next may replace it.
        let (mut words, mut kept) = (vec![BagWord(0); ranks.len() - dropped + 1], 0);
        for word @ &(weight, id) in weighed {
            words[kept] = BagWord(id << 8 | u32::from((weight as f32 * scale + 0.5) as u8));
            kept += usize::from(rank(word) >= least);
        }
        Self { words: words[..kept].into(), lang }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(super) fn words(&self) -> &[BagWord] {
        &self.words
    }

    pub(super) fn lang(&self) -> Option<Lang> {
        self.lang
    }

    /// How much of a full bag this is.
    pub(super) fn evidence(&self) -> f32 {
        (self.words.len() as f32 / CHAIN_WORDS as f32).min(1.0)
    }

    /// The words of both bags, with the product of their amplitudes.
    pub(super) fn shared(&self, other: &Self) -> impl Iterator<Item = (u32, u32)> {
        let (mut left, mut right) = (self.words(), other.words());
        std::iter::from_fn(move || {
            loop {
                let (one, other) = (*left.first()?, *right.first()?);
                let order = one.id().cmp(&other.id());
                left = &left[usize::from(order.is_le())..];
                right = &right[usize::from(order.is_ge())..];
                if order == Ordering::Equal {
                    return Some((one.id(), one.amplitude() * other.amplitude()));
                }
            }
        })
    }

    /// From 0, for no word in common, to 1.
    pub(super) fn affinity(&self, other: &Self) -> f32 {
        self.affinity_from(other, self.shared(other).map(|(_, product)| product).sum())
    }

    /// Many words are lost in translation, so those that two languages still share count for more.
    pub(super) fn affinity_from(&self, other: &Self, products: u32) -> f32 {
        let affinity = products as f32 / (UNIT * UNIT);
        let gain = if self.lang == other.lang { 0.0 } else { TRANSLATION_GAIN };
        (affinity * (1.0 + gain) / (1.0 + gain * affinity)).min(1.0)
    }
}
