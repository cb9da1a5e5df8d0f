//! A cache of a pure function's recent results, for those too large for a [`Memo`](coreflow_core::memo::Memo).

use std::cell::RefCell;

const SLOTS: usize = 1 << 13;

/// Meant for a `thread_local`.
pub struct Recent<Value>(RefCell<Vec<Option<(u64, Value)>>>);

impl<Value: Clone> Default for Recent<Value> {
    fn default() -> Self {
        Self(RefCell::new(vec![None; SLOTS]))
    }
}

impl<Value: Clone> Recent<Value> {
    /// `hash` must cover all that the result depends on.
    pub fn get_or(&self, hash: u64, compute: impl FnOnce() -> Value) -> Value {
        let slot = &mut self.0.borrow_mut()[hash as usize % SLOTS];
        slot.take_if(|held| held.0 != hash);
        slot.get_or_insert_with(|| (hash, compute())).1.clone()
    }
}
