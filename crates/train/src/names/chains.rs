//! Fits the chain model on documents whose chains are known.

use coreflow_annotate::{CHAIN_MODEL, ChainExample, chain_features, choice_examples, fit_examples};
use coreflow_core::document::Document;
use coreflow_names::Weights;

use super::newton::{Observation, fit};

/// On the square of each weight.
const PENALTY: f64 = 0.3;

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

/// A corpus and a document each count by the root of their size, so that none drowns the rest.
fn observe(
    corpora: &[Vec<Document>],
    examples: impl Fn(&Document) -> Vec<ChainExample>,
) -> Vec<Observation> {
    let of_document = |document| {
        let examples = examples(document);
        let weight = (examples.len() as f32).sqrt().recip();
        examples.into_iter().map(move |ChainExample { features, is_true }| Observation {
            features,
            target: is_true.into(),
            weight,
        })
    };
    let mut corpora: Vec<Vec<_>> =
        corpora.iter().map(|it| it.iter().flat_map(of_document).collect()).collect();
    let size = |corpus: &Vec<Observation>| corpus.iter().map(|it| it.weight).sum::<f32>();
    let mean = corpora.iter().map(size).sum::<f32>() / corpora.len() as f32;
    for corpus in &mut corpora {
        let scale = (mean / size(corpus)).sqrt();
        corpus.iter_mut().for_each(|observation| observation.weight *= scale);
    }
    corpora.into_iter().flatten().collect()
}
