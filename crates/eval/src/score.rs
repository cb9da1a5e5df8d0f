//! Precision and recall, and the sums behind them.

use std::ops::AddAssign;

use serde::Serialize;

/// Precision, recall and their harmonic mean, in percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    pub p: f64,
    pub r: f64,
    pub f1: f64,
}

impl Score {
    pub fn mean(scores: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> f64| {
            ratio(scores.iter().map(part).sum::<f64>(), scores.len() as f64)
        };
        Self { p: mean(|score| score.p), r: mean(|score| score.r), f1: mean(|score| score.f1) }
    }
}

/// A score's numerators and denominators, which add up over documents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScoreCounts {
    /// How much of the response the key confirms.
    pub right: f64,
    pub response: f64,
    /// How much of the key the response finds.
    pub recalled: f64,
    pub key: f64,
}

impl ScoreCounts {
    /// For a metric whose precision and recall have one numerator.
    pub fn shared(common: f64, key: f64, response: f64) -> Self {
        Self { right: common, response, recalled: common, key }
    }

    pub fn score(self) -> Score {
        let precision = 100.0 * ratio(self.right, self.response);
        let recall = 100.0 * ratio(self.recalled, self.key);
        Score { p: precision, r: recall, f1: ratio(2.0 * precision * recall, precision + recall) }
    }
}

impl AddAssign for ScoreCounts {
    fn add_assign(&mut self, other: Self) {
        self.right += other.right;
        self.response += other.response;
        self.recalled += other.recalled;
        self.key += other.key;
    }
}

/// Nothing out of nothing scores zero, as in the reference scorer.
fn ratio(part: f64, whole: f64) -> f64 {
    if part > 0.0 && whole > 0.0 { part / whole } else { 0.0 }
}
