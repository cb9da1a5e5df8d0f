//! A layer's weights as integers: how they are laid out, and how real ones are rounded to them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Outputs are stored and worked out in tiles of this many.
pub const TILE_WIDTH: usize = 64;
/// The bits of a sum below one step of an activation.
pub const FRACTION_BITS: u32 = 16;
/// The most quads whose products the AVX2 kernel adds up before it widens them.
pub const LONGEST_RUN: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredLayer<'a> {
    /// 0 if an output row sees one input row; otherwise it sees three, this far apart.
    pub dilation: u32,
    /// By tile of outputs, then four inputs, then output.
    #[serde(borrow)]
    pub weights: Cow<'a, [u8]>,
    pub multipliers: Vec<i32>,
    pub biases: Vec<i32>,
}

/// What one step of an activation is in a layer's sums.
const ONE: f32 = (1 << FRACTION_BITS) as f32;

impl StoredLayer<'_> {
    /// An output's weights and bias, as real numbers of steps.
    pub fn output(&self, output: usize) -> (Vec<f32>, f32) {
        let scale = self.multipliers[output] as f32 / ONE;
        let weight = |place| f32::from(u8::cast_signed(self.weights[place])) * scale;
        (self.places(output).map(weight).collect(), self.biases[output] as f32 / ONE)
    }

    /// Rounds the weights as finely as lets the fastest kernels take them. The bias makes up for
    /// the rounding where every input is `usual`.
    pub fn set_output(&mut self, output: usize, weights: &[f32], bias: f32, usual: f32) {
        let largest = weights.iter().fold(0.0, |largest: f32, weight| largest.max(weight.abs()));
        let mut multiplier = (largest * ONE / 127.0).ceil().max(1.0);
        let rounded = loop {
            let round = |weight: &f32| (weight * ONE / multiplier).round() as i8;
            let rounded: Vec<i8> = weights.iter().map(round).collect();
            let mut runs = rounded.as_chunks().0.chunks(LONGEST_RUN);
            if runs.all(|run| fits_run(run.iter().copied())) {
                break rounded;
            }
            multiplier = (multiplier * 1.02).ceil();
        };
        let lost = |(exact, &kept): (&f32, &i8)| exact * ONE - f32::from(kept) * multiplier;
        let lost: f32 = weights.iter().zip(&rounded).map(lost).sum();
        self.biases[output] = (bias * ONE + usual * lost).round() as i32;
        self.multipliers[output] = multiplier as i32;
        for (place, weight) in self.places(output).zip(rounded) {
            self.weights.to_mut()[place] = weight.cast_unsigned();
        }
    }

    fn places(&self, output: usize) -> impl Iterator<Item = usize> + use<> {
        let inputs = self.weights.len() / self.biases.len();
        let first = output / TILE_WIDTH * TILE_WIDTH * inputs + output % TILE_WIDTH * 4;
        (0..inputs).map(move |input| first + input / 4 * 4 * TILE_WIDTH + input % 4)
    }
}

/// Whether no sum of the first two weights of each quad times their inputs can overflow 16 bits,
/// nor any of the last two.
pub fn fits_run(quads: impl Iterator<Item = [i8; 4]>) -> bool {
    let mut totals = [[0; 2]; 2];
    for (place, weight) in quads.flat_map(|quad| quad.into_iter().enumerate()) {
        totals[place / 2][usize::from(weight < 0)] += 127 * i32::from(weight);
    }
    totals.as_flattened().iter().all(|&total| i16::try_from(total).is_ok())
}
