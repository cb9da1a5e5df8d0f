//! A linear classifier over hashed features, and the averaged perceptron that trains it.
//!
//! A feature's hash picks a place in one array, and the cells from there on are its weights for
//! each class. Features overlap, which costs a little accuracy and saves storing any keys.

use serde::{Deserialize, Serialize};

pub const MOST_CLASSES: usize = 256;

/// An update is made until the right class leads by this much.
const MARGIN: i32 = 12;

/// The hashed features of one decision.
#[derive(Default)]
pub struct Features(Vec<u32>);

impl Features {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds the conjunction of the values. Its place in the list tells it from other features.
    #[inline(always)]
    pub fn add<const LENGTH: usize>(&mut self, values: [u32; LENGTH]) {
        let mix = |hash: u64, value: u32| {
            (hash.rotate_left(29) ^ u64::from(value)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        let start = (self.0.len() as u64 + 1).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        self.0.push((values.into_iter().fold(start, mix) >> 32) as u32);
    }

    fn places(&self, cells: usize, classes: usize) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .map(move |&hash| ((u64::from(hash) * (cells - classes) as u64) >> 32) as usize)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Linear<'a> {
    classes: usize,
    /// Signed bytes.
    cells: &'a [u8],
}

impl Linear<'_> {
    #[inline]
    pub fn best(&self, features: &Features, allowed: impl Fn(usize) -> bool) -> usize {
        let scores = &mut [0_i16; MOST_CLASSES][..self.classes];
        for place in features.places(self.cells.len(), self.classes) {
            for (score, &cell) in scores.iter_mut().zip(&self.cells[place..place + self.classes]) {
                *score = score.wrapping_add(i16::from(cell as i8));
            }
        }
        highest(scores, allowed).unwrap_or(0)
    }
}

fn highest<Score: Ord + Copy>(scores: &[Score], allowed: impl Fn(usize) -> bool) -> Option<usize> {
    (0..scores.len()).filter(|&class| allowed(class)).max_by_key(|&class| scores[class])
}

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
        features: &Features,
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
