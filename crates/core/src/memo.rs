//! A cache of a pure function's recent results, shared by all workers without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOTS: usize = 1 << 16;

/// A hash's low 16 bits pick the slot, which holds the other 48 bits and the result.
pub struct Memo(Box<[AtomicU64]>);

impl Default for Memo {
    fn default() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Memo {
    /// `hash` must cover all that the result depends on.
    pub fn get_or(&self, hash: u64, compute: impl FnOnce() -> i16) -> i16 {
        let slot = &self.0[hash as usize % SLOTS];
        let held = slot.load(Relaxed);
        if held >> 16 == hash >> 16 {
            return held as i16;
        }
        let result = compute();
        slot.store(hash & !0xFFFF | u64::from(result as u16), Relaxed);
        result
    }
}
