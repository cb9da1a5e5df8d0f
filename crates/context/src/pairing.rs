//! Which senses of two matching names go together.

use super::senses::Sense;
use super::{Ambiguity, Senses, Settings};

/// What equal contexts add to a score, and the multiple of `affinity` that adds half as much.
pub const MOST_GAIN: f32 = 150.0;
const HALF_GAIN: f32 = 2.0;
/// What full contexts without a word in common take from it.
const MOST_LOSS: f32 = 300.0;
/// A famous bearer is in many stories that have nothing to do with the others.
const FAME_RELIEF: f32 = 0.3;
/// How far a lack of shared words is believed across languages.
const TRANSLATED_TRUST: f32 = 0.6;

pub struct SensePair {
    pub left: usize,
    pub right: usize,
    /// What the contexts add to the score of the names, in thousandths.
    pub fit: i16,
}

/// Pairs each sense with the one of the other name that fits it best, unless the two are as far
/// apart as two bearers of one name would be.
pub fn pair_senses(
    left: &Senses,
    right: &Senses,
    ambiguity: Ambiguity,
    settings: &Settings,
) -> Vec<SensePair> {
    let forth = left.all().iter().enumerate().map(|(one, sense)| {
        let (other, affinity) = right.nearest(sense);
        (one, other, affinity)
    });
    let mut pairs: Vec<_> = forth.collect();
    if right.len() > 1 {
        pairs.extend(right.all().iter().enumerate().map(|(other, sense)| {
            let (one, affinity) = left.nearest(sense);
            (one, other, affinity)
        }));
        pairs.sort_by_key(|&(one, other, _)| (one, other));
        pairs.dedup_by_key(|&mut (one, other, _)| (one, other));
    }
    let fitted = pairs.into_iter().filter_map(|(one, other, affinity)| {
        let fit =
            fit(&left.all()[one], &right.all()[other], affinity / settings.affinity(), ambiguity)?;
        Some(SensePair { left: one, right: other, fit })
    });
    fitted.collect()
}

/// `closeness` is the senses' affinity as a multiple of the setting.
fn fit(one: &Sense, other: &Sense, closeness: f32, ambiguity: Ambiguity) -> Option<i16> {
    let trust = if one.shares_language(other) { 1.0 } else { TRANSLATED_TRUST };
    let (one, other) = (one.weight, other.weight);
    let evidence = one.evidence.min(other.evidence).min(1.0);
    let gain = MOST_GAIN * closeness / (closeness + HALF_GAIN);
    let loss = MOST_LOSS * trust * evidence * (1.0 - closeness).max(0.0)
        / (1.0 + FAME_RELIEF * one.fame_beside(other));
    (closeness >= trust * ambiguity.bar(one, other)).then_some((gain - loss) as i16)
}
