//! Hash tables that are read straight from a model's bytes.
//!
//! Neither keeps its keys, only a few bits of each: a key that was never stored is mistaken for one
//! that was about once in ten thousand look-ups, or less.

use serde::{Deserialize, Serialize};

use super::tags::{Scores, TAGS};

fn slot_of(key: u64, slots: usize) -> usize {
    (((key >> 32) * slots as u64) >> 32) as usize
}

/// Sixteen bits of facts for each key, by linear probing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Facts<'a>(pub &'a [u8]);

impl Facts<'_> {
    fn check(key: u64) -> u16 {
        (key as u16).max(1)
    }

    #[inline]
    pub fn get(self, key: u64) -> Option<u16> {
        let slots = self.0.as_chunks::<4>().0;
        for &[check_low, check_high, low, high] in &slots[slot_of(key, slots.len())..] {
            match u16::from_le_bytes([check_low, check_high]) {
                0 => break,
                check if check == Self::check(key) => return Some(u16::from_le_bytes([low, high])),
                _ => {}
            }
        }
        None
    }

    pub fn build(mut entries: Vec<(u64, u16)>) -> Vec<u8> {
        entries.sort_unstable();
        let mut slots = vec![[0; 4]; entries.len() * 3 / 2];
        let mut next_free = 0;
        for (key, facts) in entries {
            next_free = next_free.max(slot_of(key, slots.len()));
            if let Some(slot) = slots.get_mut(next_free) {
                *slot = (u32::from(facts) << 16 | u32::from(Self::check(key))).to_le_bytes();
            }
            next_free += 1;
        }
        slots.into_flattened()
    }
}

/// A weight for each tag, then three bytes of the feature's key.
type Row = [u8; 16];
const ROWS_A_BUCKET: usize = 4;

/// Each feature's weights, a signed byte for each tag.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Weights<'a>(pub &'a [u8]);

impl Weights<'_> {
    fn check(key: u64) -> u32 {
        key as u32 & 0xff_ffff
    }

    /// The sum of the features' weights; a feature that the model lacks weighs nothing.
    #[inline]
    pub fn sum(self, features: &[u64]) -> Scores {
        const NOTHING: &Row = &[0; 16];
        let buckets = self.0.as_chunks::<16>().0.as_chunks::<ROWS_A_BUCKET>().0;
        let mut sum = Scores::default();
        for &key in features {
            let Some(bucket) = buckets.get(slot_of(key, buckets.len())) else { break };
            // Without a branch to mispredict, the cache misses of all the features overlap.
            let row = bucket.iter().fold(NOTHING, |found, row| {
                let check = u32::from_le_bytes([row[12], row[13], row[14], row[15]]) >> 8;
                std::hint::select_unpredictable(check == Self::check(key), row, found)
            });
            for (total, &weight) in sum.iter_mut().zip(row) {
                *total += i16::from(weight.cast_signed());
            }
        }
        sum
    }

    /// Takes the rows in order of importance: those that find their bucket full are left out.
    pub fn build(rows: &[(u64, [i8; TAGS])]) -> Vec<u8> {
        let mut buckets = vec![[Row::default(); ROWS_A_BUCKET]; rows.len() * 2 / 5 + 1];
        for (key, weights) in rows {
            let slot = slot_of(*key, buckets.len());
            if let Some(row) = buckets[slot].iter_mut().find(|row| **row == Row::default()) {
                row[..TAGS].copy_from_slice(&weights.map(i8::cast_unsigned));
                row[TAGS..].copy_from_slice(&Self::check(*key).to_le_bytes()[..3]);
            }
        }
        buckets.into_flattened().into_flattened()
    }
}
