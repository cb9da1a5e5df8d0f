//! The clusters of all types, kept up to date as chains and matches come in.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::clustering::Clustering;
use super::leaves::NameMatches;
use super::pairs::{Match, Pairs, Share};
use super::{Paper, PaperChain, Prior, Settings};
use coreflow_core::shared::Shared;
use coreflow_resolve::{CERTAIN, Cluster, Member, Node};

/// A cluster that came (+1) or went (-1).
pub type ClusterChange = (Shared<Cluster>, isize);

#[derive(Default)]
pub struct Partition(BTreeMap<u64, TypePartition>);

/// The chains of one entity type.
#[derive(Default)]
struct TypePartition {
    clustering: Clustering,
    matches: NameMatches,
    chains_of_name: HashMap<u64, isize>,
    nodes: HashMap<u64, Node>,
    /// Those of two or more chains, sorted.
    clusters: Vec<Shared<Cluster>>,
}

impl Paper {
    /// The clusters from scratch. With `exact` the prior is counted on the chains, as published.
    pub fn resolve(&self, chains: &[&PaperChain], exact: bool) -> Vec<Shared<Cluster>> {
        let names = chains.iter().map(|chain| (&*chain.name, 1)).collect();
        let matches = Pairs::default().update(names, self, Share::ALL);
        let counted =
            exact.then(|| Prior::counted_on(chains.iter().flat_map(|chain| &chain.context)));
        let prior = counted.as_ref().unwrap_or(&self.frozen_prior);
        let changes = chains.iter().map(|&chain| (chain, 1)).collect();
        let clusters = Partition::default().update(changes, &matches, prior, &self.settings);
        clusters.into_iter().map(|(cluster, _)| cluster).collect()
    }
}

impl Partition {
    /// Takes chains that came (+1) and went (-1), with the matches that `Pairs` found for them.
    pub fn update(
        &mut self,
        mut changes: Vec<(&PaperChain, isize)>,
        matches: &[Match],
        prior: &Prior,
        settings: &Settings,
    ) -> Vec<ClusterChange> {
        for &Match { kind, names } in matches {
            self.0.entry(kind).or_default().matches.add(names);
        }
        // Removals go first, since a replaced document may bring the same chain again.
        changes.sort_unstable_by_key(|&(chain, diff)| (chain.name.kind, diff));
        let mut results = Vec::new();
        for changes in changes.chunk_by(|one, other| one.0.name.kind == other.0.name.kind) {
            let key = changes[0].0.name.kind;
            let kind = self.0.entry(key).or_default();
            kind.take(changes, prior, settings.beta);
            kind.recluster(settings, &mut results);
            if kind.nodes.is_empty() {
                self.0.remove(&key);
            }
        }
        results
    }
}

impl TypePartition {
    fn take(&mut self, changes: &[(&PaperChain, isize)], prior: &Prior, beta: f64) {
        for &(chain, diff) in changes {
            *self.chains_of_name.entry(chain.name.id).or_default() += diff;
            if diff > 0 {
                self.clustering.insert(chain.id, chain.leaf(prior, beta));
                self.nodes.insert(chain.id, Node::of_chain(chain.key));
            } else {
                self.clustering.remove(chain.id);
                self.nodes.remove(&chain.id);
            }
        }
        for (chain, _) in changes {
            if self.chains_of_name.get(&chain.name.id) == Some(&0) {
                self.chains_of_name.remove(&chain.name.id);
                self.matches.forget(chain.name.id);
            }
        }
    }

    fn recluster(&mut self, settings: &Settings, results: &mut Vec<ClusterChange>) {
        self.clustering.update(&self.matches, settings.rules());
        let mut labels = self.clustering.labels(settings.delta);
        labels.sort_unstable_by_key(|&(_, label)| label);
        let member = |(id, _): &(u64, u64)| Member { node: self.nodes[id], confidence: CERTAIN };
        let mut clusters: Vec<_> = labels
            .chunk_by(|one, other| one.1 == other.1)
            .filter(|chains| chains.len() > 1)
            .map(|chains| Cluster::new(&Vec::from_iter(chains.iter().map(member)), &[]))
            .collect();
        clusters.sort_unstable();
        let before = std::mem::replace(&mut self.clusters, clusters);
        for (own, others, diff) in [(&before, &self.clusters, -1), (&self.clusters, &before, 1)] {
            let changed = own.iter().filter(|cluster| others.binary_search(cluster).is_err());
            results.extend(changed.map(|cluster| (cluster.clone(), diff)));
        }
    }
}
