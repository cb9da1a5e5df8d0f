//! Proposing heuristics by adding conditions to known ones, and scoring them by FOIL-Gain.

use super::examples::Example;
use crate::anaphora::conditions::{COUNT, Condition, Conditions};
use crate::anaphora::heuristics::Heuristic;

const MOST_CONDITIONS: usize = 8;

/// A condition must gain this many bits, unless the heuristic is still too imprecise without it.
const LEAST_GAIN: f64 = 5.0;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub right: u32,
    pub wrong: u32,
}

impl Tally {
    pub fn of(verdicts: impl Iterator<Item = bool>) -> Self {
        let mut tally = Self::default();
        verdicts.for_each(|is_right| tally.add(is_right));
        tally
    }

    fn add(&mut self, is_right: bool) {
        *(if is_right { &mut self.right } else { &mut self.wrong }) += 1;
    }

    pub fn precision(self) -> f64 {
        (f64::from(self.right) + 1.0) / (f64::from(self.right + self.wrong) + 2.0)
    }

    /// FOIL-Gain over the heuristic that this one narrows. The paper prints it with the opposite sign.
    pub fn gain(self, seed: Self) -> f64 {
        f64::from(self.right) * (self.precision().log2() - seed.precision().log2())
    }
}

/// What a heuristic must achieve on the examples that earlier ones leave.
#[derive(Clone, Copy)]
pub struct Bar {
    pub precision: f64,
    pub right: u32,
}

/// Narrows a seed, one condition at a time. Returns it with its counts and its gain, if it clears the bar.
pub fn refine(seed: &Heuristic, examples: &[&Example], bar: Bar) -> Option<(Heuristic, f64)> {
    let mut heuristic = seed.clone();
    let mut covered = examples.to_vec();
    let mut start = None;
    loop {
        covered.retain(|example| example.verdict(&heuristic).is_some());
        let tally = Tally::of(covered.iter().filter_map(|example| example.verdict(&heuristic)));
        let start = *start.get_or_insert(tally);
        let is_precise = tally.precision() >= bar.precision;
        let has_room = (heuristic.when | heuristic.unless).count() < MOST_CONDITIONS;
        let steps = narrowings(&heuristic, &covered)
            .filter(|(_, _, narrower)| has_room && narrower.right >= bar.right);
        let best =
            steps.map(|(condition, holds, narrower)| (narrower.gain(tally), condition, holds));
        match best.max_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((gain, condition, holds)) if gain > if is_precise { LEAST_GAIN } else { 0.0 } => {
                *(if holds { &mut heuristic.when } else { &mut heuristic.unless }) |= condition;
            }
            _ => {
                (heuristic.right, heuristic.wrong) = (tally.right, tally.wrong);
                return (is_precise && tally.right >= bar.right)
                    .then(|| (heuristic, tally.gain(start)));
            }
        }
    }
}

/// How the heuristic would do if it also demanded, or forbade, each condition.
fn narrowings(
    heuristic: &Heuristic,
    examples: &[&Example],
) -> impl Iterator<Item = (Condition, bool, Tally)> + use<> {
    let mut tallies = [[Tally::default(); COUNT]; 2];
    for example in examples {
        // The first candidate with a condition, or without it, is the one that would be chosen.
        let mut settled = [Conditions::default(); 2];
        for (candidate, is_right) in example.allowed(heuristic) {
            let sides = [Conditions::ALL.without(candidate.conditions), candidate.conditions];
            for side in 0..2 {
                sides[side]
                    .without(settled[side])
                    .for_each(|condition| tallies[side][condition as usize].add(is_right));
                settled[side] |= sides[side];
            }
        }
    }
    let unused = Conditions::ALL.without(heuristic.when | heuristic.unless);
    unused.flat_map(move |condition| {
        [false, true]
            .map(|holds| (condition, holds, tallies[usize::from(holds)][condition as usize]))
    })
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn gain_is_positive_for_the_more_precise_heuristic() {
        let (seed, narrower) = (Tally { right: 49, wrong: 149 }, Tally { right: 19, wrong: 19 });
        assert!((narrower.gain(seed) - 19.0).abs() < 1e-9);
        assert!(seed.gain(narrower) < 0.0);
    }
}
