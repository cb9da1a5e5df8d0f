//! Fits the chain and boundary models on documents whose chains are known.

use coreflow_annotate::network::{BOUNDARY_MODEL, Model, Tagger, boundary_features};
use coreflow_annotate::{
    CHAIN_MODEL, chain_features, choice_examples, fit_examples, identify_language,
};
use coreflow_core::document::Document;
use coreflow_names::Weights;
use coreflow_names::logistic::Example;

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

/// The model that parts and joins the built-in tagger's names.
pub fn learn_boundaries(corpora: &[Vec<Document>]) -> Weights {
    let tagger = Tagger::new(&Model::built_in()).expect("the built-in model is sound");
    let examples = |document: &Document| {
        let mentions = document.chains.iter().flatten().flat_map(|chain| chain.names());
        let marked: Vec<_> = mentions.filter_map(|mention| mention.span.clone()).collect();
        let lang = document.lang.unwrap_or_else(|| identify_language(&document.text));
        tagger.boundary_examples(&document.text, lang, &marked)
    };
    let features = boundary_features();
    let weights = fit(&observe(corpora, examples), features.len(), PENALTY);
    Weights { kind: BOUNDARY_MODEL, by_feature: features.into_iter().zip(weights).collect() }
}

/// A corpus and a document each count by the root of their size, so that none drowns the rest.
fn observe(
    corpora: &[Vec<Document>],
    examples: impl Fn(&Document) -> Vec<Example>,
) -> Vec<Observation> {
    let of_document = |document| {
        let examples = examples(document);
        let weight = (examples.len() as f32).sqrt().recip();
        examples.into_iter().map(move |Example { features, label }| Observation {
            features,
            target: label.into(),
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
