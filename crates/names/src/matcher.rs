//! The matcher as the rest of the program sees it.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::align::Reason;
use super::logistic::sigmoid;
use super::model::{FORMAT, Model};
use super::sounds::spell;
use super::spelling::UNIT;
use super::{Name, NameKey, Role, Verdict, features, spelling};
use coreflow_core::memo::Memo;

pub struct Matcher(Model<'static>);

/// Why two names got their verdict.
#[derive(Debug, Serialize)]
pub struct Explanation {
    pub verdict: Verdict,
    pub aligned: Vec<AlignedWords>,
    /// Each name's words that have no partner.
    pub unaligned: [Vec<String>; 2],
}

/// Words in the common orthography.
#[derive(Debug, Serialize)]
pub struct AlignedWords {
    pub words: [String; 2],
    /// From 0 to 1.
    pub score: f32,
    pub reason: Reason,
}

impl Matcher {
    pub fn shipped() -> Self {
        Self::of(FORMAT.embedded(include_bytes!("../../../models/names.bin")))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let model: Model = FORMAT.read(path)?;
        let fits = model.letters.len() == 2 * spelling::WEIGHTS
            && model.weights.len() == 8 * features::SIZE;
        ensure!(fits, "{}: the model's tables are not of the expected size", path.display());
        Ok(Self::of(model))
    }

    /// The memo lasts as long as the model's bytes do.
    fn of(model: Model<'static>) -> Self {
        Self(Model { memo: Some(Box::leak(Box::<Memo>::default())), ..model })
    }

    pub fn analyse(&self, key: &NameKey) -> Name {
        self.0.analyse(key)
    }

    /// Sorted and distinct.
    pub fn blocking_keys(&self, name: &Name) -> Vec<(u64, Role)> {
        self.0.blocking_keys(name)
    }

    /// The same whichever name comes first.
    pub fn compare(&self, one: &Name, other: &Name) -> Verdict {
        self.0.compare(one, other)
    }

    /// As `compare`, but quick to call `Unrelated` what would score under `least`.
    pub fn compare_above(&self, one: &Name, other: &Name, least: i16) -> Verdict {
        self.0.compare_above(one, other, f32::from(least - 1) / 1000.0)
    }

    /// The classifier's own judgement of a pair, without the caution that a whole feed calls for.
    pub fn likelihood(&self, one: &Name, other: &Name) -> f32 {
        self.0.likelihood(one, other)
    }

    pub fn explain(&self, one: &Name, other: &Name) -> Explanation {
        let names = [one, other];
        let mut bonds = self.0.align(one.min(other), one.max(other));
        if other < one {
            bonds.iter_mut().for_each(|bond| bond.words.reverse());
        }
        let text = |side: usize, at: usize| spell(names[side].joined(at..at + 1).sounds);
        let aligned = bonds.iter().map(|bond| AlignedWords {
            words: [0, 1].map(|side| {
                bond.words[side].clone().map(|at| text(side, at)).collect::<Vec<_>>().join(" ")
            }),
            score: sigmoid(f32::from(bond.logit) / f32::from(UNIT)),
            reason: bond.reason,
        });
        let unaligned = [0, 1].map(|side| {
            let is_free = |at: &usize| !bonds.iter().any(|bond| bond.words[side].contains(at));
            (0..names[side].words.len()).filter(is_free).map(|at| text(side, at)).collect()
        });
        Explanation { verdict: self.compare(one, other), aligned: aligned.collect(), unaligned }
    }
}
