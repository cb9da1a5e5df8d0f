//! Two chains' contexts side by side, for a person to read.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Bag, Contexts, Depth};
use crate::reading::Reading;
use coreflow_core::document::{Chain, Document};

const MOST_WORDS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The Hellinger distance, from 0 for equal contexts to 1 for no word in common.
    pub distance: f32,
    /// One minus the square of the distance, as in the setting `affinity`.
    pub affinity: f32,
    /// The most telling words of both contexts, as each document writes them.
    pub shared: Vec<[String; 2]>,
    /// The most telling words that only the first context has, and only the second.
    pub distinct: [Vec<String>; 2],
}

impl Contexts {
    pub fn compare(&self, sides: [(&Document, &Chain, Depth); 2]) -> Comparison {
        let sides = sides.map(|(document, chain, depth)| {
            let mut reading = Reading::new(self, document, depth);
            (reading.bag(chain), reading)
        });
        let [(left, _), (right, _)] = &sides;
        let mut shared: Vec<_> = left.shared(right).collect();
        shared.sort_by_key(|&(_, product)| Reverse(product));
        let written = |reading: &Reading, id| reading.written(id).unwrap_or_default().to_owned();
        let distinct = |(bag, reading): &(Bag, Reading)| {
            let mut words = bag.words().to_vec();
            words.retain(|word| shared.iter().all(|&(id, _)| id != word.id()));
            words.sort_by_key(|word| Reverse(word.amplitude()));
            first_distinct(words.iter().map(|word| written(reading, word.id())))
        };
        let both =
            |&(id, _): &(u32, u32)| sides.each_ref().map(|(_, reading)| written(reading, id));
        let affinity = left.affinity(right);
        Comparison {
            distance: (1.0 - affinity).sqrt(),
            affinity,
            shared: first_distinct(shared.iter().map(both)),
            distinct: sides.each_ref().map(distinct),
        }
    }
}

/// A word that was translated by two is shown once.
fn first_distinct<Shown: PartialEq>(words: impl Iterator<Item = Shown>) -> Vec<Shown> {
    let mut shown = Vec::new();
    for word in words {
        if shown.len() < MOST_WORDS && !shown.contains(&word) {
            shown.push(word);
        }
    }
    shown
}
