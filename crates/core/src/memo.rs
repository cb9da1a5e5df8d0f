//! A cache of a pure function's recent results, shared by all workers without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A hash's low bits pick the slot, which holds its high 48 bits and the result. A slot that is not
/// in the processor's cache takes longer to fetch than most results do to compute, so it is small.
pub struct Memo<const SLOTS: usize = { 1 << 14 }>(Box<[AtomicU64]>);

/// For results that are dear.
pub type LargeMemo = Memo<{ 1 << 16 }>;

impl<const SLOTS: usize> Default for Memo<SLOTS> {
    fn default() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }
}

impl<const SLOTS: usize> Memo<SLOTS> {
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
