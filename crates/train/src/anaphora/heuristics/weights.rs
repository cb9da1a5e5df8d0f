//! Fitting the weights of salience, so that right antecedents get the largest share.

use super::examples::AnaphorExample;
use coreflow_anaphora::cocktail::salience::{RANKS, SCALE, Salience};
use coreflow_anaphora::conditions::{COUNT, Condition, Conditions};

/// The kinds of anaphor that have a table of their own.
const KINDS: Conditions = {
    use Condition::*;
    Conditions::of(&[
        Pronoun,
        Possessive,
        HeOrShe,
        It,
        They,
        FirstPerson,
        Speaks,
        Subject,
        Nominal,
        Definite,
        Name,
    ])
};

const EPOCHS: usize = 8;
const RATE: f32 = 0.1;
/// Pulls each weight towards nothing, once an epoch.
const DECAY: f32 = 0.06;
/// A smaller weight is left out of the file.
const LEAST_WEIGHT: i16 = 5;

/// AdaGrad on the likelihood of the right candidates, or of none if none is right.
pub fn fit(examples: &[AnaphorExample]) -> Salience {
    let mut weights = vec![[0.0_f32; COUNT]; COUNT];
    let mut squares = vec![[0.1_f32; COUNT]; COUNT];
    // A noun that modifies another is linked by its spelling alone.
    let is_ranked = |example: &&AnaphorExample| {
        !example.candidates[0].conditions.has_all(Conditions::EQUAL_ADJUNCTS)
    };
    let mut order: Vec<_> = examples.iter().filter(is_ranked).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..EPOCHS {
        weights.iter_mut().flatten().for_each(|weight| *weight *= 1.0 - DECAY);
        random.shuffle(&mut order);
        for example in &order {
            let kinds = KINDS.filter(|&kind| example.anaphor.has(kind));
            let summed = std::array::from_fn(|place| {
                kinds.clone().map(|kind| weights[kind as usize][place]).sum()
            });
            let slopes = gradient(example, &summed);
            for kind in kinds.map(|kind| kind as usize) {
                for (place, slope) in slopes.iter().enumerate().filter(|(_, slope)| **slope != 0.0)
                {
                    squares[kind][place] += slope * slope;
                    weights[kind][place] += RATE * slope / squares[kind][place].sqrt();
                }
            }
        }
    }
    let table = |kind: Condition| {
        let rounded = Conditions::ALL.map(|condition| {
            (condition, (weights[kind as usize][condition as usize] * SCALE).round() as i16)
        });
        (kind, rounded.filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT).collect())
    };
    Salience(KINDS.map(table).collect())
}

fn gradient(example: &AnaphorExample, weights: &[f32; COUNT]) -> [f32; COUNT] {
    let conditions =
        || example.candidates.iter().map(|candidate| candidate.conditions.without(RANKS));
    let odds: Vec<f32> = conditions()
        .map(|set| {
            set.map(|condition| weights[condition as usize]).sum::<f32>().clamp(-40.0, 40.0).exp()
        })
        .collect();
    let all = 1.0 + odds.iter().sum::<f32>();
    let right: f32 = odds
        .iter()
        .zip(&example.is_right)
        .filter(|(_, is_right)| **is_right)
        .map(|(odds, _)| odds)
        .sum();
    let mut slopes = [0.0; COUNT];
    for ((set, odds), &is_right) in conditions().zip(odds).zip(&example.is_right) {
        let slope = if is_right { odds / right } else { 0.0 } - odds / all;
        set.for_each(|condition| slopes[condition as usize] += slope);
    }
    slopes
}
