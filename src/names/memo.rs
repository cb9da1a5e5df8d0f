//! The latest scores of pairs of words, shared by all workers. Names share few words among many,
//! so most pairs have been scored before.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::spelling::Spelt;

const SLOTS: usize = 1 << 16;

/// A hash's low 16 bits pick the slot, which holds its other 48 and the score.
pub struct Memo(Box<[AtomicU64]>);

impl Memo {
    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    /// `score` must not depend on the order of the words.
    pub fn get_or(&self, words: [Spelt; 2], score: impl FnOnce() -> i16) -> i16 {
        let [one, other] = words.map(|Spelt { writing, sounds, prefixes, endings }| {
            let seed = (writing as u64) << 16 | u64::from(prefixes) << 8 | u64::from(endings);
            xxh3_64_with_seed(sounds, seed)
        });
        let hash = one.wrapping_add(other);
        let slot = &self.0[hash as usize % SLOTS];
        let held = slot.load(Relaxed);
        if held >> 16 == hash >> 16 {
            return held as i16;
        }
        let score = score();
        slot.store(hash & !0xFFFF | u64::from(score as u16), Relaxed);
        score
    }
}
