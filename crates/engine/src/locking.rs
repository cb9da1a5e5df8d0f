//! Locks that outlast a panic in another thread, which is reported where that thread is joined.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) fn lock<Value>(shared: &Mutex<Value>) -> MutexGuard<'_, Value> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
