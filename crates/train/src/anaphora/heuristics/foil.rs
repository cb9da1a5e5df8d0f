//! Proposing heuristics by adding conditions to known ones, and scoring them by FOIL-Gain.

use super::examples::AnaphorExample;
use coreflow_anaphora::conditions::{COUNT, Condition, Conditions};
use coreflow_anaphora::heuristics::Heuristic;

/// How many conditions may be added to a seed. Longer heuristics fit only the text that they came from.
const MOST_CONDITIONS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct LinkCounts {
    pub right: u32,
    pub wrong: u32,
}

impl LinkCounts {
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
pub struct Requirement {
    pub precision: f64,
    pub right: u32,
}

/// Narrows a seed by the condition with the most gain until it meets the requirement, and then drops
/// the conditions that later ones made needless. Returns it with its counts and its gain.
pub fn refine(
    seed: &Heuristic,
    examples: &[&AnaphorExample],
    requirement: Requirement,
) -> Option<(Heuristic, f64)> {
    let tally = |heuristic: &Heuristic, examples: &[&AnaphorExample]| {
        LinkCounts::of(examples.iter().filter_map(|example| example.verdict(heuristic)))
    };
    let reached: Vec<_> =
        examples.iter().copied().filter(|example| example.verdict(seed).is_some()).collect();
    let start = tally(seed, &reached);
    let (mut heuristic, mut covered, mut counts) = (seed.clone(), reached.clone(), start);
    for _ in 0..MOST_CONDITIONS {
        if counts.precision() >= requirement.precision {
            break;
        }
        let steps = narrowings(&heuristic, &covered)
            .filter(|(_, _, narrower)| narrower.right >= requirement.right);
        let (condition, holds, narrower) =
            steps.max_by(|one, other| one.2.gain(counts).total_cmp(&other.2.gain(counts)))?;
        *(if holds { &mut heuristic.when } else { &mut heuristic.unless }) |= condition;
        covered.retain(|example| example.verdict(&heuristic).is_some());
        counts = narrower;
    }
    if counts.precision() < requirement.precision || counts.right < requirement.right {
        return None;
    }
    for added in
        (heuristic.when | heuristic.unless).without(seed.when | seed.unless).map(Conditions::from)
    {
        let wider = Heuristic {
            when: heuristic.when.without(added),
            unless: heuristic.unless.without(added),
            ..heuristic.clone()
        };
        let wider_counts = tally(&wider, &reached);
        if wider_counts.precision() >= requirement.precision && wider_counts.right >= counts.right {
            (heuristic, counts) = (wider, wider_counts);
        }
    }
    (heuristic.right, heuristic.wrong) = (counts.right, counts.wrong);
    Some((heuristic, counts.gain(start)))
}

/// How the heuristic would do if it also demanded, or forbade, each condition.
fn narrowings(
    heuristic: &Heuristic,
    examples: &[&AnaphorExample],
) -> impl Iterator<Item = (Condition, bool, LinkCounts)> + use<> {
    let mut tallies = [[LinkCounts::default(); COUNT]; 2];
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
    use super::LinkCounts;

    #[test]
    fn gain_is_positive_for_the_more_precise_heuristic() {
        let (seed, narrower) =
            (LinkCounts { right: 49, wrong: 149 }, LinkCounts { right: 19, wrong: 19 });
        assert!((narrower.gain(seed) - 19.0).abs() < 1e-9);
        assert!(seed.gain(narrower) < 0.0);
    }
}
