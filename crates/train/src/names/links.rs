//! Fits the link model on the pairs that blocking proposes in labelled feeds.

use coreflow_names::logistic::sigmoid;
use coreflow_names::{NameFeature, Weights};
use coreflow_resolve::blocks::LEAST_LIKENESS;
use coreflow_resolve::evidence::names_logit;
use coreflow_resolve::examples::{Example, Examples};
use coreflow_resolve::link_weights::{EdgeFeature, NodeFeature};
use hashbrown::HashMap;

use super::newton::{Observation, fit};

/// On the square of each weight.
const PENALTY: f64 = 0.3;

/// The three steps of the model: names alone, names with the rest of the evidence, and nodes.
pub fn learn(corpora: &[&Examples]) -> Weights {
    let weighted: Vec<_> = corpora.iter().flat_map(|examples| weigh(&examples.pairs)).collect();
    let observe = |features: &[(NameFeature, f32)], target, weight| Observation {
        features: features.iter().map(|&(it, value)| (it as usize, value)).collect(),
        target,
        weight,
    };
    let of_feeds =
        weighted.iter().filter(|(example, _)| example.by_name).filter_map(|&(example, weight)| {
            Some(observe(example.names.as_ref()?, example.same, weight))
        });
    let of_tables = corpora.iter().flat_map(|examples| &examples.names);
    let of_names = of_feeds.chain(of_tables.map(|it| observe(&it.0, it.1.into(), 1.0)));
    let by_names = fit(&of_names.collect::<Vec<_>>(), NameFeature::NAMES.len(), PENALTY);

    let of_edges = weighted.iter().filter_map(|&(example, weight)| {
        let logit = |features: &Vec<(NameFeature, f32)>| {
            features.iter().map(|&(it, value)| by_names[it as usize] * value).sum()
        };
        let score = example.names.as_ref().map_or(0, |it| (1000.0 * sigmoid(logit(it))) as i16);
        let is_weighed = score >= LEAST_LIKENESS || example.evidence.has_alias();
        let mut features = Vec::new();
        example
            .evidence
            .describe(names_logit(score), &mut |it, value| features.push((it as usize, value)));
        let observation = Observation { features, target: example.same, weight };
        (is_weighed && !example.evidence.are_often_together).then_some(observation)
    });
    let by_edges = fit(&of_edges.collect::<Vec<_>>(), EdgeFeature::NAMES.len(), PENALTY);

    let of_nodes = corpora.iter().flat_map(|examples| {
        let scale = 1000.0 / examples.nodes.iter().map(|node| node.chains.sqrt()).sum::<f32>();
        examples.nodes.iter().map(move |node| Observation {
            features: node.features.into_iter().enumerate().collect(),
            target: node.right,
            weight: scale * node.chains.sqrt(),
        })
    });
    let by_nodes = fit(&of_nodes.collect::<Vec<_>>(), NodeFeature::NAMES.len(), PENALTY);

    let names = NameFeature::NAMES
        .iter()
        .chain(EdgeFeature::NAMES)
        .chain(NodeFeature::NAMES)
        .map(|name| name.to_string());
    let weights = by_names.into_iter().chain(by_edges).chain(by_nodes);
    Weights { kind: Weights::LINKS, by_feature: names.zip(weights).collect() }
}

/// An entity with thirty names has hundreds of true pairs, so a pair counts for less the more true
/// partners its nodes have, and for a little more the more stories they have.
/// A corpus counts by the root of its size, so that none drowns the rest.
fn weigh(examples: &[Example]) -> Vec<(&Example, f32)> {
    let mut partners = HashMap::<_, f32>::new();
    for example in examples {
        example
            .nodes
            .into_iter()
            .for_each(|node| *partners.entry(node).or_default() += example.same);
    }
    let weights = examples.iter().map(|example| {
        let fewest = example.nodes.iter().map(|node| partners[node]).fold(f32::MAX, f32::min);
        let least = example.nodes.iter().map(|node| node.rank.stories()).min().unwrap_or(1);
        (example, ((least as f32).sqrt() / fewest.max(1.0)).sqrt())
    });
    let weights: Vec<_> = weights.collect();
    let true_pairs: f32 = weights.iter().map(|(example, weight)| example.same * weight).sum();
    let scale = (1000.0 / true_pairs.max(100.0)).sqrt();
    weights.into_iter().map(|(example, weight)| (example, scale * weight)).collect()
}
