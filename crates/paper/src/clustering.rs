//! The chains of one type, and the merges that cluster them.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::agglomerate::{Merge, agglomerate};
use crate::leaves::{Leaf, NameMatches};
use crate::settings::MergeRules;

/// A clustering that is kept up to date as chains come and go.
#[derive(Default)]
pub struct Clustering {
    /// By id, each with whether it came after `merges` was computed.
    leaves: BTreeMap<u64, (Leaf, bool)>,
    merges: Vec<Merge>,
}

impl Clustering {
    pub fn insert(&mut self, id: u64, leaf: Leaf) {
        self.leaves.insert(id, (leaf, true));
    }

    pub fn remove(&mut self, id: u64) {
        self.leaves.remove(&id);
    }

    /// Takes in the changes. `rules`, and whether two names that stayed match, must be as before.
    pub fn update(&mut self, matches: &NameMatches, rules: MergeRules) {
        let leaves = self.leaves.iter().map(|(id, (leaf, is_new))| (*id, leaf, *is_new));
        self.merges = agglomerate(leaves, matches, rules, &self.merges);
        self.leaves.values_mut().for_each(|(_, is_new)| *is_new = false);
    }

    /// Each chain's id, in order, with the lowest id of its cluster, had merging stopped at `delta`.
    pub fn labels(&self, delta: f64) -> Vec<(u64, u64)> {
        let made = self.merges.iter().take_while(|merge| merge.distance() < delta);
        let mut label_of: HashMap<u64, u64> = made.map(|merge| (merge.high, merge.low)).collect();
        // A chain points at a lower id, whose label is final by the time the chain is reached.
        let label = |&id: &u64| {
            let Some(&lower) = label_of.get(&id) else { return (id, id) };
            let label = label_of.get(&lower).copied().unwrap_or(lower);
            label_of.insert(id, label);
            (id, label)
        };
        self.leaves.keys().map(label).collect()
    }

    /// The distance of each merge, in the order made.
    pub fn distances(&self) -> impl Iterator<Item = f64> {
        self.merges.iter().map(Merge::distance)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::elm::Elm;
    use crate::settings::Transitivity;

    /// The algorithm as §3.4 states it: compare all pairs, merge the closest, and start again.
    fn published(
        clustering: &Clustering,
        matches: &NameMatches,
        rules: MergeRules,
    ) -> Vec<(u64, u64)> {
        let leaf = |id: &u64| &clustering.leaves[id].0;
        let distance = |left: &[u64], right: &[u64]| {
            let pairs =
                || left.iter().flat_map(|one| right.iter().map(|two| (leaf(one), leaf(two))));
            let named_alike = |(one, two): (&Leaf, &Leaf)| {
                one.name == two.name || matches.of(one.name).contains(&two.name)
            };
            let allowed = pairs().all(|(one, two)| one.document != two.document)
                && match rules.transitivity {
                    Transitivity::Cliques => pairs().all(named_alike),
                    Transitivity::AdHoc => pairs().any(named_alike),
                };
            let elm = |ids: &[u64]| {
                let parts: Option<Vec<_>> = ids.iter().map(|id| leaf(id).context.clone()).collect();
                parts.map(|parts| Elm::pooled(&parts))
            };
            allowed.then(|| elm(left).zip(elm(right)).map_or(0.0, |(one, two)| one.distance(&two)))
        };
        let mut clusters: Vec<Vec<u64>> = clustering.leaves.keys().map(|&id| vec![id]).collect();
        while let Some((_, low, high)) = (0..clusters.len())
            .flat_map(|high| (0..high).map(move |low| (low, high)))
            .filter_map(|(low, high)| Some((distance(&clusters[low], &clusters[high])?, low, high)))
            .filter(|(distance, ..)| *distance < rules.delta)
            .min_by(|one, two| one.partial_cmp(two).unwrap())
        {
            let absorbed = clusters.remove(high);
            clusters[low].extend(absorbed);
        }
        let mut labels: Vec<_> =
            clusters.iter().flat_map(|ids| ids.iter().map(|&id| (id, ids[0]))).collect();
        labels.sort_unstable();
        labels
    }

    #[test]
    fn after_any_changes_the_clusters_are_those_of_the_published_algorithm() {
        for seed in 0..24 {
            let mut random = fastrand::Rng::with_seed(seed);
            let transitivity = [Transitivity::Cliques, Transitivity::AdHoc][seed as usize % 2];
            let rules = MergeRules { transitivity, delta: 0.6 + random.f64() * 0.5 };
            let names = random.u64(2..9);
            let mut matches = NameMatches::default();
            for (first, second) in (0..names).flat_map(|high| (0..high).map(move |low| (low, high)))
            {
                if random.bool() {
                    matches.add([first, second]);
                }
            }
            let mut clustering = Clustering::default();
            for step in 0..12 {
                for _ in 0..if step == 0 { 40 } else { random.usize(1..4) } {
                    let words = (0..random.usize(..7)).map(|_| (random.u64(..16), 1, 1.0 / 16.0));
                    let context = (seed % 3 > 0).then_some(Rc::new(Elm::new(words, 0.5)));
                    let leaf =
                        Leaf { document: random.u64(..60), name: random.u64(..names), context };
                    clustering.remove(random.u64(..120));
                    clustering.insert(random.u64(..60), leaf);
                }
                clustering.update(&matches, rules);
                let expected = published(&clustering, &matches, rules);
                assert_eq!(clustering.labels(rules.delta), expected, "seed {seed}, step {step}");
            }
        }
    }
}
