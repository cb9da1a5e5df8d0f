//! The log-linear classifier for names in two scripts (§3.1).

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::table2;
use coreflow_core::model_file::Format;
use coreflow_names::hungarian;
use coreflow_names::logistic;

const FORMAT: Format = Format { kind: "paper-names", version: 1 };

/// Alignment is cubic in a name's words, so later ones are not read.
const MOST_WORDS: usize = 16;

type NameWords<'a> = SmallVec<[&'a [u8]; 8]>;

#[derive(Serialize, Deserialize)]
pub struct Classifier {
    /// One for each feature of Table 2.
    pub weights: Vec<f32>,
}

impl Classifier {
    pub fn shipped() -> Self {
        FORMAT.embedded(include_bytes!("../../../models/paper-names.bin"))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let classifier: Self = FORMAT.read(path)?;
        ensure!(classifier.weights.len() == table2::SIZE, "{}: not these features", path.display());
        Ok(classifier)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        FORMAT.write(self, path)
    }

    /// That two names in the common orthography are one name.
    pub fn probability(&self, english: &str, foreign: &str) -> f64 {
        let mut logit = 0.0;
        let readable =
            features(english, foreign, |feature| logit += self.weights[feature as usize]);
        if readable { logistic::sigmoid(logit).into() } else { 0.0 }
    }
}

/// Aligns the words at the least edit distance. False if the mapping has left a name no word.
pub fn features(english: &str, foreign: &str, emit: impl FnMut(u32)) -> bool {
    if english.is_empty() || foreign.is_empty() {
        return false;
    }
    let [english, foreign] = [english, foreign].map(words);
    let distances: SmallVec<[i32; 32]> = english
        .iter()
        .flat_map(|one| foreign.iter().map(move |other| table2::levenshtein(one, other) as i32))
        .collect();
    let closeness = |row: usize, column: usize| -distances[row * foreign.len() + column];
    let pairs = hungarian::assign(english.len(), foreign.len(), &closeness);
    table2::features(&english, &foreign, &pairs, emit);
    true
}

fn words(mapped: &str) -> NameWords<'_> {
    mapped.as_bytes().split(|&letter| letter == b' ').take(MOST_WORDS).collect()
}
