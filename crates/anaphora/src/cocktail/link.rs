//! An anaphor's possible antecedents, and the link to the chosen one.

use crate::conditions::{Condition, Conditions};

#[derive(Clone)]
pub struct Antecedent {
    pub phrase: usize,
    pub entity: usize,
    pub conditions: Conditions,
    pub similarity: u8,
    /// From 0 to 1.
    pub salience: f32,
}

/// Two coreferent phrases, by their places in the discourse.
#[derive(Clone)]
pub struct AnaphoricLink {
    pub anaphor: usize,
    pub antecedent: usize,
    pub heuristic: String,
    /// The construction that joins them, if they were not found by a search.
    pub construction: Option<Condition>,
    /// From 0 to 1: halfway between the heuristic's precision in training and the antecedent's salience.
    pub priority: f32,
}

impl AnaphoricLink {
    /// Whether no translation can overrule it.
    pub fn is_certain(&self) -> bool {
        self.construction.is_some()
    }
}
