//! Training the 2011 paper's classifier for names in two scripts (§4).

use anyhow::{Result, ensure};
use coreflow_names::logistic::{self, Example};
use coreflow_paper::classifier::{Classifier, features};
use coreflow_paper::orthography;
use coreflow_paper::table2;

const L1: f32 = 1.0;

const EPOCHS: usize = 8;

/// A name in another script, and the same name in English.
pub type NamePair = [String; 2];

/// A coin decides for each pair whether its English name is replaced by another of its list.
pub fn train_classifier(lists: &[Vec<NamePair>], random: &mut fastrand::Rng) -> Result<Classifier> {
    let mut examples = Vec::new();
    for list in lists {
        for [name, own] in list {
            let english = if random.bool() { own } else { &list[random.usize(..list.len())][1] };
            let [mapped, mapped_english] = [name, english].map(|name| orthography::map(name));
            let mut fired = Vec::new();
            if features(&mapped_english, &mapped, |feature| fired.push((feature as usize, 1.0))) {
                examples.push(Example { features: fired, label: english == own });
            }
        }
    }
    let both = [true, false].map(|label| examples.iter().any(|example| example.label == label));
    ensure!(both == [true; 2], "too few pairs of names to learn from");
    Ok(Classifier { weights: logistic::fit(&examples, table2::SIZE, L1, EPOCHS) })
}
