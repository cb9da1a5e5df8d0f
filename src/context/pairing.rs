//! Which senses of two matching names go together.

use super::settings::ambiguity;
use super::{Senses, Settings};

/// What equal contexts add to a score, and the multiple of `affinity` that adds half as much.
const MOST_GAIN: f32 = 100.0;
const HALF_GAIN: f32 = 2.0;
const LOSS: f32 = 0.0;
const LOSSA: f32 = 0.0;
const PAIR_BAR: f32 = 1.0;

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
    commonness: u8,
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
        let evidence = left.all()[one].weight.evidence.min(right.all()[other].weight.evidence);
        let relative = affinity / settings.affinity();
        let gain = MOST_GAIN * relative / (relative + HALF_GAIN);
        let loss =
            (LOSS + LOSSA * ambiguity(commonness)) * evidence.min(1.0) * (1.0 - relative).max(0.0);
        let pair = SensePair { left: one, right: other, fit: (gain - loss) as i16 };
        (affinity >= PAIR_BAR * settings.bar(commonness, evidence.max(0.01))).then_some(pair)
    });
    fitted.collect()
}
