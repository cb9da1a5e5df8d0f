//! What the chain model is fitted on: its decisions in a document whose chains are known.

use coreflow_core::document::{Document, Lang};
use coreflow_names::logistic::Example;
use hashbrown::HashMap;

use super::grouping::{Entities, Features};
use super::spellings::Spellings;
use crate::found::FoundName;

/// The names of a document, and the number of each mention's chain.
fn read(document: &Document) -> (Spellings<'_>, Vec<usize>) {
    let (mut names, mut chains) = (Vec::new(), HashMap::new());
    for (number, chain) in document.chains.iter().flatten().enumerate() {
        for span in chain.names().filter_map(|mention| mention.span.clone()) {
            chains.insert(span.clone(), number);
            names.push(FoundName::from((span, chain.entity_type.clone())));
        }
    }
    let spellings = Spellings::read(&document.text, document.lang.unwrap_or(Lang::UNKNOWN), names);
    let chains = spellings.names.iter().map(|name| chains[&name.span]).collect();
    (spellings, chains)
}

/// The pairs of spellings, and whether a chain has both.
pub fn fit_examples(document: &Document) -> Vec<Example> {
    let (spellings, chains) = read(document);
    let mut chains_of = vec![Vec::new(); spellings.list.len()];
    spellings.of_mention.iter().zip(chains).for_each(|(&at, chain)| chains_of[at].push(chain));
    let mut examples = Vec::new();
    spellings.visit_pairs(|own, partners| {
        let described = partners.iter().filter_map(|&partner| {
            let is_true = chains_of[own].iter().any(|chain| chains_of[partner].contains(chain));
            Some((spellings.describe(own, partner)?, is_true))
        });
        let described: Vec<_> = described.collect();
        // Which of two that fit alike is meant is for the second step.
        let is_rival =
            |features: &Features| described.iter().any(|other| other.1 && other.0 == *features);
        let telling =
            described.iter().filter(|(features, is_true)| *is_true || !is_rival(features));
        examples.extend(telling.map(|it| Example { features: it.0.to_vec(), label: it.1 }));
    });
    examples
}

/// For each mention that fits several entities by these weights, what its own has more than each other.
pub fn choice_examples(document: &Document, fit_weights: &[f32]) -> Vec<Example> {
    let (spellings, chains) = read(document);
    let entities = Entities::group(&spellings, fit_weights);
    let chain_of = |entity: usize| chains[spellings.list[entities.list[entity][0]].first_mention];
    let mut examples = Vec::new();
    entities.assign(|mention, candidates| {
        let (own, features) = candidates.iter().find(|it| chain_of(it.0) == chains[mention])?;
        for (_, theirs) in candidates.iter().filter(|it| chain_of(it.0) != chains[mention]) {
            let features = features.iter().zip(theirs).map(|(ours, theirs)| ours - theirs);
            examples.push(Example { features: features.enumerate().collect(), label: true });
        }
        Some(*own)
    });
    examples
}
