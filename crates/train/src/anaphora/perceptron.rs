//! The averaged perceptron that trains the linear classifiers of the tagger and the parser.

use coreflow_anaphora::syntax::linear::{HashedFeatures, Linear, MOST_CLASSES, highest};

/// An update is made until the right class leads by this much.
const MARGIN: i32 = 12;

pub struct Perceptron {
    classes: usize,
    cells: Vec<i16>,
    /// Each update times the step at which it was made, from which the average follows.
    timed: Vec<i64>,
    step: i64,
    random: fastrand::Rng,
}

impl Perceptron {
    pub fn new(classes: usize, cells: usize) -> Self {
        let random = fastrand::Rng::with_seed(1);
        Self { classes, cells: vec![0; cells], timed: vec![0; cells], step: 1, random }
    }

    /// Learns from one decision. Returns the class that it would have chosen and the best right one.
    pub fn learn(
        &mut self,
        features: &HashedFeatures,
        allowed: impl Fn(usize) -> bool,
        is_right: impl Fn(usize) -> bool,
    ) -> (usize, usize) {
        self.step += 1;
        // Leaving out a tenth of the features keeps the model from leaning on words it has seen.
        let places = features.places(self.cells.len(), self.classes);
        let places: smallvec::SmallVec<[usize; 96]> =
            places.filter(|_| self.random.u8(..) >= 26).collect();
        let scores = &mut [0_i32; MOST_CLASSES][..self.classes];
        for &place in &places {
            for (score, &cell) in scores.iter_mut().zip(&self.cells[place..place + self.classes]) {
                *score += i32::from(cell);
            }
        }
        let chosen = highest(scores, &allowed).unwrap_or(0);
        let right = highest(scores, |class| allowed(class) && is_right(class)).unwrap_or(chosen);
        let rival = highest(scores, |class| allowed(class) && !is_right(class));
        if let Some(rival) = rival.filter(|&rival| scores[right] - scores[rival] < MARGIN) {
            for place in places {
                for (class, change) in [(right, 1), (rival, -1)] {
                    self.cells[place + class] = self.cells[place + class].saturating_add(change);
                    self.timed[place + class] += self.step * i64::from(change);
                }
            }
        }
        (chosen, right)
    }

    /// The average weights as bytes, which stay for the life of the process.
    pub fn finish(self) -> Linear<'static> {
        let average =
            |(&cell, &timed): (&i16, &i64)| f64::from(cell) - timed as f64 / self.step as f64;
        let averages = || self.cells.iter().zip(&self.timed).map(average);
        let scale = 127.0 / averages().fold(1.0, |most, weight| weight.abs().max(most));
        let cells: Vec<u8> =
            averages().map(|weight| (weight * scale).round() as i8 as u8).collect();
        Linear { classes: self.classes, cells: cells.leak() }
    }
}
