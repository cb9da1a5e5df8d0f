//! Cross-document scores. The unit is the chain, as in the 2011 paper.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::Serialize;

use super::overlap::ContingencyTable;
use super::score::Score;
use coreflow_core::document::Lang;

/// A chain's entity in the key and in the clustering. Any numbers will do.
#[derive(Clone, Copy, Debug)]
pub struct Labelled {
    pub gold: u32,
    pub found: u32,
    pub lang: Option<Lang>,
}

/// Numbers labels from 0, in the order in which they are first seen.
pub struct Labels<Label>(HashMap<Label, u32>);

impl<Label> Default for Labels<Label> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Label: Hash + Eq> Labels<Label> {
    pub fn number(&mut self, label: Label) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(label).or_insert(next)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct EntityScores {
    pub b3: Score,
    /// B³ over the chains of target entities: those that the key has in two or more languages.
    pub b3_target: Score,
    pub ceaf_m: Score,
    pub ceaf_e: Score,
    pub muc: Score,
    pub vi: f64,
    pub nvi: f64,
    pub chains: usize,
    pub gold_entities: usize,
    pub found_entities: usize,
    pub target_gold_entities: usize,
    /// The found entities that hold a chain of some target entity.
    pub target_found_entities: usize,
}

/// `target_weight`, from 0 to 1, is what a chain of no target entity costs B³target's precision.
pub fn score_entities(chains: &[Labelled], target_weight: f64) -> EntityScores {
    let (mut gold_labels, mut found_labels) = (Labels::default(), Labels::default());
    let number = |chain: &Labelled| {
        (gold_labels.number(chain.gold) as usize, found_labels.number(chain.found) as usize)
    };
    let clusters: Vec<_> = chains.iter().map(number).collect();

    let mut first_lang = vec![None; gold_labels.0.len()];
    let mut targets = vec![false; gold_labels.0.len()];
    for (chain, &(gold, _)) in chains.iter().zip(&clusters) {
        if let Some(lang) = chain.lang {
            targets[gold] |= *first_lang[gold].get_or_insert(lang) != lang;
        }
    }
    let found_targets: HashSet<_> =
        clusters.iter().filter(|(gold, _)| targets[*gold]).map(|(_, found)| found).collect();

    let overlap =
        ContingencyTable::new(clusters.iter().map(|&(gold, found)| (Some(gold), Some(found))));
    let (vi, nvi) = overlap.variation_of_information();
    EntityScores {
        b3: overlap.b_cubed().score(),
        b3_target: overlap.b_cubed_target(&targets, target_weight).score(),
        ceaf_m: overlap.ceaf_mentions().score(),
        ceaf_e: overlap.ceaf_entities().score(),
        muc: overlap.muc().score(),
        vi,
        nvi,
        chains: chains.len(),
        gold_entities: gold_labels.0.len(),
        found_entities: found_labels.0.len(),
        target_gold_entities: targets.iter().filter(|target| **target).count(),
        target_found_entities: found_targets.len(),
    }
}
