//! Salience, after Lappin and Leass (1994): a sum of weights over the conditions that hold.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Antecedent;
use crate::conditions::{COUNT, Condition, Conditions, holding};

/// Weights are hundredths of a natural logarithm.
pub const SCALE: f32 = 100.0;

/// The conditions that follow from salience, and so have no weight in it.
pub const RANKS: Conditions = {
    use Condition::*;
    Conditions::of(&[
        MostSalient,
        Salience20,
        Salience30,
        Salience40,
        Salience50,
        Salience70,
        Salience85,
    ])
};

/// Tables of weights. Each counts for the anaphors that meet the condition which it is listed under.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Salience(pub BTreeMap<Condition, BTreeMap<Condition, i16>>);

impl Salience {
    pub fn add(&mut self, other: &Self) {
        for (&kind, table) in &other.0 {
            for (&condition, &weight) in table {
                let sum = self.0.entry(kind).or_default().entry(condition).or_default();
                *sum = sum.saturating_add(weight);
            }
        }
    }
}

/// The tables as arrays.
pub struct SalienceWeights(Vec<(Condition, [i32; COUNT])>);

impl SalienceWeights {
    pub fn new(salience: &Salience) -> Self {
        let array = |table: &BTreeMap<Condition, i16>| {
            std::array::from_fn(|place| {
                table.get(&Condition::ALL[place]).map_or(0, |&weight| weight.into())
            })
        };
        Self(salience.0.iter().map(|(&kind, table)| (kind, array(table))).collect())
    }

    /// Gives each candidate its chain's share of all salience. Having no antecedent weighs nothing.
    pub fn rank(&self, anaphor: Conditions, candidates: &mut [Antecedent]) {
        let mut weights = [0; COUNT];
        for (_, table) in self.0.iter().filter(|(kind, _)| anaphor.has(*kind)) {
            weights.iter_mut().zip(table).for_each(|(sum, weight)| *sum += weight);
        }
        let odds = |candidate: &Antecedent| {
            let sum: i32 = candidate
                .conditions
                .without(RANKS)
                .map(|condition| weights[condition as usize])
                .sum();
            (sum as f32 / SCALE).min(40.0).exp()
        };
        let odds: Vec<f32> = candidates.iter().map(odds).collect();
        let total = 1.0 + odds.iter().sum::<f32>();
        for place in 0..candidates.len() {
            let entity = candidates[place].entity;
            let chain = candidates.iter().zip(&odds).filter(|(other, _)| other.entity == entity);
            candidates[place].salience = chain.map(|(_, odds)| odds).sum::<f32>() / total;
        }
        let most = candidates.iter().map(|candidate| candidate.salience).fold(0.0, f32::max);
        for candidate in candidates {
            let share = candidate.salience;
            candidate.conditions = candidate.conditions.without(RANKS)
                | holding! {
                    MostSalient: share >= most,
                    Salience20: share >= 0.2,
                    Salience30: share >= 0.3,
                    Salience40: share >= 0.4,
                    Salience50: share >= 0.5,
                    Salience70: share >= 0.7,
                    Salience85: share >= 0.85,
                };
        }
    }
}
