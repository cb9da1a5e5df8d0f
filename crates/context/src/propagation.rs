//! Label propagation: labels spread from a few bags to the others along their affinities.

use crate::bag::Bag;
use crate::grouping::affinities;

/// How much of a label a bag passes on at each step.
const DAMPING: f32 = 0.75;
const STEPS: usize = 12;

/// `bags` begins with the seeds of each label, as many as `seeds` says. Gives, for each label, each
/// bag's share of it.
pub fn propagate(bags: &[&Bag], seeds: impl Iterator<Item = usize>) -> Vec<Vec<f32>> {
    let size = bags.len();
    // Cubed, so that a few close stories count for more than many faint likenesses.
    let mut weights: Vec<_> = affinities(bags).iter().map(|affinity| affinity.powi(3)).collect();
    let scale = |row: &[f32]| (row.iter().sum::<f32>() + f32::EPSILON).sqrt().recip();
    let scales: Vec<_> = weights.chunks(size).map(scale).collect();
    for (row, own) in weights.chunks_mut(size).zip(&scales) {
        row.iter_mut().zip(&scales).for_each(|(weight, other)| *weight *= DAMPING * own * other);
    }
    let mut first = 0;
    let spread = |count: usize| {
        let mut sources = vec![0.0; size];
        sources[first..first + count].fill((count as f32).recip());
        first += count;
        let mut shares = sources.clone();
        for _ in 0..STEPS {
            // The weights are symmetric, and adding up rows is vectorised where sums are not.
            let before = std::mem::replace(&mut shares, sources.clone());
            for (row, share) in weights.chunks(size).zip(before) {
                shares.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * share);
            }
        }
        // Or the label with the best-connected seeds would take every doubtful bag.
        let spread = (shares.iter().sum::<f32>() - 1.0).max(0.0) + f32::EPSILON;
        shares.into_iter().map(|share| share / spread).collect()
    };
    seeds.map(spread).collect()
}
