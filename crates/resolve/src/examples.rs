//! The pairs of senses that blocking proposes in a labelled feed, for fitting the link model.

use std::collections::BTreeMap;

use coreflow_core::keys::ChainKey;
use coreflow_names::NameFeature;
use hashbrown::HashMap;

use crate::evidence::Evidence;
use crate::link_weights::NodeFeatures;
use crate::{CERTAIN, NamedChain, News, Node};

pub struct Example {
    /// `None` if the names cannot be one, so that only an alias can link them.
    pub names: Option<Vec<(NameFeature, f32)>>,
    /// Whether the names share a blocking key, and not only an alias.
    pub by_name: bool,
    pub evidence: Evidence,
    /// The probability that a chain of the one and a chain of the other are of one entity.
    pub same: f32,
    pub nodes: [Node; 2],
}

/// A node with its chains of known entities.
pub struct NodeExample {
    pub features: NodeFeatures,
    pub chains: f32,
    /// The weakest edge on its way into its cluster.
    pub way: f32,
    /// The share of them that are of the entity that most of the cluster's are of.
    pub right: f32,
}

#[derive(Default)]
pub struct Examples {
    pub pairs: Vec<Example>,
    pub nodes: Vec<NodeExample>,
    /// Pairs of names without a feed, and whether they are one entity's.
    pub names: Vec<(Vec<(NameFeature, f32)>, bool)>,
}

type Counts = BTreeMap<u32, f32>;

impl News {
    /// `entities` gives the true entity of each chain for which it is known.
    pub fn examples(&self, chains: &[NamedChain], entities: &BTreeMap<ChainKey, u32>) -> Examples {
        let (placements, names) = self.find_senses(chains);
        let mut counts = HashMap::<Node, Counts>::new();
        for placement in placements {
            for &entity in placement.chains.iter().filter_map(|chain| entities.get(chain)) {
                *counts.entry(placement.node).or_default().entry(entity).or_default() += 1.0;
            }
        }
        let same = |[one, other]: [Node; 2]| {
            let (one, other) = (counts.get(&one)?, counts.get(&other)?);
            let both: f32 = one.iter().filter_map(|(it, count)| Some(count * other.get(it)?)).sum();
            Some(both / one.values().sum::<f32>() / other.values().sum::<f32>())
        };

        let mut examples = Vec::new();
        for met in self.candidates(&names).chunk_by(|one, other| one.names == other.names) {
            let (left, right) = (&names[&met[0].names.0], &names[&met[0].names.1]);
            let [one, other] = [left, right].map(|it| self.matcher.name(&it.spelling));
            let features = self.matcher.features(one, other);
            let by_alias = met.iter().any(|candidate| candidate.by_alias);
            if features.is_none() && (!by_alias || self.likeness(left, right, true).is_none()) {
                continue;
            }
            let by_name = met.iter().any(|candidate| !candidate.by_alias);
            for (one, other, evidence) in self.evidence(left, right, false) {
                let (nodes, names) = ([one, other], features.clone());
                examples.extend(same(nodes).map(|same| Example {
                    names,
                    by_name,
                    evidence,
                    same,
                    nodes,
                }));
            }
        }

        let mut cluster_of = HashMap::new();
        for cluster in self.resolve(chains).1 {
            let mut all = Counts::new();
            for (entity, count) in
                cluster.members.iter().filter_map(|it| counts.get(&it.node)).flatten()
            {
                *all.entry(*entity).or_default() += count;
            }
            cluster_of.extend(
                cluster.members.iter().map(|it| (it.node, (it.confidence, main_entity(&all)))),
            );
        }
        let mut names: Vec<_> = names.iter().collect();
        names.sort_unstable_by_key(|(id, _)| **id);
        let senses = names
            .into_iter()
            .flat_map(|(_, name)| (0..name.senses.len()).map(move |at| (name, at)));
        let nodes = senses.filter_map(|(name, at)| {
            let node = name.senses[at].node;
            let own = counts.get(&node)?;
            let (way, main) = cluster_of.get(&node).copied().unwrap_or((CERTAIN, main_entity(own)));
            let (chains, right) =
                (own.values().sum::<f32>(), own.get(&main?).copied().unwrap_or(0.0));
            Some(NodeExample {
                way: f32::from(way) / f32::from(CERTAIN),
                features: self.node_features(name, at),
                chains,
                right: right / chains,
            })
        });
        Examples { pairs: examples, nodes: nodes.collect(), names: Vec::new() }
    }
}

/// The entity with the most chains, if there are several chains.
fn main_entity(counts: &Counts) -> Option<u32> {
    let most = counts.iter().max_by(|one, other| one.1.total_cmp(other.1))?;
    (counts.values().sum::<f32>() > 1.0).then_some(*most.0)
}
