//! Pairs of entities whose names suggest that they are one.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use crate::latin::roman_words;
use coreflow_names::{Matcher, Spelling, Verdict};

use coreflow_table::Entity;

/// How many of an entity's spellings are compared.
const MOST_SPELLINGS: usize = 3;
/// A key that more names share says too little.
const LARGEST_BLOCK: usize = 40;
const LEAST_SCORE: u16 = 500;
/// How likely two entities that were kept apart are one, if their names match in full, and if one
/// is a short form of the other. These only order the queue.
const IF_MATCHING: f32 = 0.6;
const IF_SHORT: f32 = 0.25;

fn usual_names(entity: &Entity) -> impl Iterator<Item = &Spelling> {
    let (mut variants, mut seen) = (Vec::from_iter(entity.variants.all()), HashSet::new());
    variants.sort_by_key(|variant| Reverse(variant.chains));
    let most = variants.first().map_or(0, |variant| variant.chains);
    variants
        .retain(|variant| 10 * variant.chains >= most && seen.insert(variant.spelling.written()));
    variants.into_iter().take(MOST_SPELLINGS).map(|variant| &variant.spelling)
}

/// Pairs in the order of `candidates`, each with how likely the two are one.
pub(crate) fn look_alikes<'a>(
    matcher: &Matcher,
    candidates: &[&'a Entity],
) -> Vec<([&'a Entity; 2], f32)> {
    let keys = candidates.iter().enumerate().flat_map(|(at, candidate)| {
        usual_names(candidate).enumerate().map(move |(rank, key)| (at, rank, key))
    });
    let names: Vec<_> = keys.map(|(at, rank, key)| (at, rank, key, matcher.name(key))).collect();
    let mut blocks = HashMap::<u64, Vec<usize>>::new();
    for (index, (.., name)) in names.iter().enumerate() {
        for blocking in matcher.blocking_keys(name) {
            blocks.entry(blocking.key).or_default().push(index);
        }
    }
    let mut compared = HashSet::new();
    let mut likelihoods = HashMap::<[usize; 2], f32>::new();
    for block in blocks.values().filter(|block| block.len() <= LARGEST_BLOCK) {
        let pairs =
            (0..block.len()).flat_map(|at| block[..at].iter().map(move |&one| (one, block[at])));
        for (one, other) in pairs.filter(|pair| compared.insert(*pair)) {
            let (one_at, one_rank, one_key, one_name) = &names[one];
            let (other_at, other_rank, other_key, other_name) = &names[other];
            if one_at == other_at || one_key.entity_type() != other_key.entity_type() {
                continue;
            }
            let is_equal = || roman_words(one_key.text()) == roman_words(other_key.text());
            let is_full = one_name.fullness() > 0 && other_name.fullness() > 0;
            let (score, weight) =
                match matcher.compare_above(one_name, other_name, LEAST_SCORE as i16) {
                    Verdict::Match(score) => (score, IF_MATCHING),
                    Verdict::Part(_) if is_equal() => (1000, IF_MATCHING),
                    Verdict::Part(score) => (score, IF_SHORT),
                    _ => continue,
                };
            // A short name only speaks for an entity that mostly goes by it.
            let is_telling = is_full
                || [(one_rank, one_name), (other_rank, other_name)]
                    .iter()
                    .all(|(rank, name)| **rank == 0 || name.fullness() > 0);
            if score >= LEAST_SCORE && is_telling {
                let likelihood = likelihoods.entry([*one_at, *other_at]).or_default();
                *likelihood = likelihood.max(weight * f32::from(score) / 1000.0);
            }
        }
    }
    let mut pairs = Vec::from_iter(likelihoods);
    pairs.sort_unstable_by_key(|(pair, _)| *pair);
    pairs
        .into_iter()
        .map(|(pair, likelihood)| (pair.map(|at| candidates[at]), likelihood))
        .collect()
}
