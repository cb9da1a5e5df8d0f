//! Hash tables that are read straight from a model's bytes.
//!
//! Neither keeps its keys, only a few bits of each: a key that was never stored is mistaken for one
//! that was about once in ten thousand look-ups, or less.

use std::borrow::Cow;

use coreflow_core::static_table::{Check16, StaticTable};
use serde::Deserialize;

use super::tags::Scores;
use crate::letters::mix;

fn slot_of(key: u64, slots: usize) -> usize {
    (((key >> 32) * slots as u64) >> 32) as usize
}

/// Sixteen bits of facts for each key.
pub type Facts<'a> = StaticTable<'a, Check16, 2>;

/// A weight for each tag, plus `ZERO`, then three bytes of the feature's key.
type Row = [u8; 16];
const ZERO: u8 = 128;
/// Of one token.
pub const MOST_FEATURES: usize = 84;

/// Each feature's weights, behind a perfect hash: a few keys share a *pilot*, a number chosen so
/// that mixing it in sends each of them to a row of its own. A look-up then reads one row.
#[derive(Deserialize)]
pub struct Weights<'a> {
    #[serde(borrow)]
    pilots: Cow<'a, [u8]>,
    #[serde(borrow)]
    rows: Cow<'a, [u8]>,
}

fn check_of(key: u64) -> u64 {
    key & 0xff_ffff
}

fn row_of(key: u64, pilot: u16, rows: usize) -> usize {
    slot_of(mix(key, u64::from(pilot)), rows)
}

impl Weights<'_> {
    /// The sum of the weights of some features; one that the model lacks weighs nothing.
    pub fn sum(&self, features: &[u64]) -> Scores {
        const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        let (pilots, rows) = (self.pilots.as_chunks::<2>().0, self.rows.as_chunks::<16>().0);
        // Four sums of sixteen bits to a word.
        let (mut even, mut odd, mut found) = ([0; 2], [0; 2], 0);
        if pilots.is_empty() {
            return Scores::default();
        }
        // Nearly all the time goes to cache misses. In short loops of their own, many overlap.
        let mut places = [0; MOST_FEATURES];
        for (place, &key) in places.iter_mut().zip(features) {
            *place =
                row_of(key, u16::from_le_bytes(pilots[slot_of(key, pilots.len())]), rows.len());
        }
        let mut fetched = [Row::default(); MOST_FEATURES];
        for (row, &place) in fetched.iter_mut().zip(&places[..features.len()]) {
            *row = rows[place];
        }
        for (&row, &key) in fetched.iter().zip(features) {
            let row = u128::from_le_bytes(row);
            let (low, high) = (row as u64, (row >> 64) as u64);
            let is_found = high >> 40 == check_of(key);
            let mask = std::hint::select_unpredictable(is_found, EVEN_BYTES, 0);
            even = [even[0] + (low & mask), even[1] + (high & mask)];
            odd = [odd[0] + (low >> 8 & mask), odd[1] + (high >> 8 & mask)];
            found += i16::from(is_found);
        }
        let mut scores = Scores::default();
        for (tag, score) in scores.iter_mut().enumerate() {
            let sums = if tag % 2 == 0 { even[tag / 8] } else { odd[tag / 8] };
            *score = (sums >> (tag % 8 / 2 * 16)) as i16 - found * i16::from(ZERO);
        }
        scores
    }
}
