//! A linear classifier over hashed features.
//!
//! A feature's hash picks a place in one array, and the cells from there on are its weights for
//! each class. Features overlap, which costs a little accuracy and saves storing any keys.

use serde::{Deserialize, Serialize};

pub const MOST_CLASSES: usize = 256;

/// The hashed features of one decision.
#[derive(Default)]
pub struct HashedFeatures(Vec<u32>);

impl HashedFeatures {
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

    /// Where the weights of each feature start, in an array of that many cells.
    pub fn places(&self, cells: usize, classes: usize) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .map(move |&hash| ((u64::from(hash) * (cells - classes) as u64) >> 32) as usize)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Linear<'a> {
    pub classes: usize,
    /// Signed bytes.
    pub cells: &'a [u8],
}

impl Linear<'_> {
    #[inline]
    pub fn best(&self, features: &HashedFeatures, allowed: impl Fn(usize) -> bool) -> usize {
        let scores = &mut [0_i16; MOST_CLASSES][..self.classes];
        for place in features.places(self.cells.len(), self.classes) {
            for (score, &cell) in scores.iter_mut().zip(&self.cells[place..place + self.classes]) {
                *score = score.wrapping_add(i16::from(cell as i8));
            }
        }
        highest(scores, allowed).unwrap_or(0)
    }
}

pub fn highest<Score: Ord + Copy>(
    scores: &[Score],
    allowed: impl Fn(usize) -> bool,
) -> Option<usize> {
    (0..scores.len()).filter(|&class| allowed(class)).max_by_key(|&class| scores[class])
}
