//! Fits the weights that turn a name's evidence into the odds that it is right.

use std::ops::Range;

use anyhow::{Result, ensure};
use coreflow_annotate::network::{Evidence, NAT, NameType, Tagger, WEIGHT_UNIT};
use hashbrown::HashMap;

use super::corpus::Corpus;
use crate::names::newton::{self, Observation};

const PENALTY: f64 = 2.0;
const FEWEST_NAMES: usize = 200;
const FULL_WEIGHT_NAMES: f32 = 2000.0;

/// A name is right if it overlaps one of its type. Each spelling counts once in its passage, and a
/// corpus by the root of its size, so that neither famous names nor one language drown the rest.
pub fn fit(tagger: &Tagger, corpora: &[Corpus]) -> Result<Vec<i32>> {
    let mut observations = [const { Vec::new() }; 3];
    for corpus in corpora {
        let names: usize = corpus.passages.iter().map(|passage| passage.names.len()).sum();
        let weight = (FULL_WEIGHT_NAMES / names as f32).sqrt().min(1.0);
        let marked = NameType::ALL.map(|name_type| corpus.marks(name_type));
        for passage in &corpus.passages {
            let found = tagger.candidates(&passage.text, passage.lang, 50);
            let mut counts = HashMap::<_, f32>::new();
            found.iter().for_each(|name| {
                *counts.entry(&passage.text[name.span.clone()]).or_default() += 1.0
            });
            for name in found.iter().filter(|name| marked[name.name_type as usize]) {
                let overlaps =
                    |span: &Range<usize>| span.start < name.span.end && name.span.start < span.end;
                let is_right =
                    passage.names.iter().any(|(span, it)| *it == name.name_type && overlaps(span));
                if is_right || !passage.others.iter().any(overlaps) {
                    let values = name.evidence.0.map(|value| value as f32 / NAT as f32);
                    observations[name.name_type as usize].push(Observation {
                        features: values.into_iter().enumerate().collect(),
                        target: is_right.into(),
                        weight: weight / counts[&passage.text[name.span.clone()]],
                    });
                }
            }
        }
    }
    let mut weights = Vec::new();
    for (name_type, observations) in NameType::ALL.into_iter().zip(&observations) {
        ensure!(
            observations.len() >= FEWEST_NAMES,
            "--held-out needs {FEWEST_NAMES} names of each type, and {} of type {} were found",
            observations.len(),
            name_type.entity_type()
        );
        let fitted = newton::fit(observations, Evidence::SIZE, PENALTY);
        weights.extend(fitted.iter().map(|weight| (weight * WEIGHT_UNIT as f32).round() as i32));
    }
    Ok(weights)
}
