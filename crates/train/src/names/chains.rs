//! Fits the chain model on documents whose chains are known.

use coreflow_annotate::{CHAIN_MODEL, ChainExample, chain_features, choice_examples, fit_examples};
use coreflow_core::document::Document;
use coreflow_names::Weights;

use super::newton::{Observation, fit};

/// On the square of each weight.
const PENALTY: f64 = 1.0;

/// The two steps of the model: which entities a spelling fits, and which of them a mention means.
pub fn learn(corpora: &[Vec<Document>]) -> Weights {
    let features = chain_features();
    let by_fit = fit(&observe(corpora, fit_examples), features[0].len(), PENALTY);
    let choices = observe(corpora, |document| choice_examples(document, &by_fit));
    let by_choice = fit(&choices, features[1].len(), PENALTY);
    let names = features.concat().into_iter().map(str::to_owned);
    Weights {
        kind: CHAIN_MODEL,
        by_feature: names.zip(by_fit.into_iter().chain(by_choice)).collect(),
    }
}

/// A corpus counts by the root of its size, so that none drowns the rest.
fn observe(
    corpora: &[Vec<Document>],
    examples: impl Fn(&Document) -> Vec<ChainExample>,
) -> Vec<Observation> {
    let corpora: Vec<Vec<_>> =
        corpora.iter().map(|it| it.iter().flat_map(&examples).collect()).collect();
    let mean = corpora.iter().map(Vec::len).sum::<usize>() as f32 / corpora.len() as f32;
    let observations = corpora.into_iter().flat_map(|examples| {
        let weight = (mean / examples.len() as f32).sqrt();
        examples.into_iter().map(move |ChainExample { features, is_true }| Observation {
            features,
            target: is_true.into(),
            weight,
        })
    });
    observations.collect()
}
