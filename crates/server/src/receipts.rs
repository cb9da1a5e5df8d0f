//! Bringing each rejected line back to the request that sent it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use coreflow_formats::input::Rejection;
use hashbrown::HashMap;
use serde::Serialize;

/// A reply lists no more rejected lines than this, and counts the rest.
const MOST_LISTED: usize = 1000;

/// The rejected lines of the requests that are waiting, by their names as sources.
#[derive(Default)]
pub struct Receipts {
    issued: AtomicU64,
    open: Mutex<HashMap<String, Rejections>>,
}

#[derive(Default)]
pub struct Rejections {
    pub listed: Vec<Rejected>,
    pub count: usize,
}

#[derive(Serialize)]
pub struct Rejected {
    line: u64,
    cause: String,
}

/// Withdrawn when its request ends, however that happens.
pub struct Receipt<'a> {
    pub source: String,
    receipts: &'a Receipts,
}

impl Receipts {
    pub fn note(&self, rejection: &Rejection) {
        if let Some(rejections) = self.lock().get_mut(&*rejection.place.source) {
            rejections.count += 1;
            if rejections.count <= MOST_LISTED {
                let (line, cause) = (rejection.place.line, rejection.to_string());
                rejections.listed.push(Rejected { line, cause });
            }
        }
    }

    pub fn issue(&self) -> Receipt<'_> {
        let source = format!("request {}", self.issued.fetch_add(1, Ordering::Relaxed) + 1);
        self.lock().insert(source.clone(), Rejections::default());
        Receipt { source, receipts: self }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Rejections>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Receipt<'_> {
    pub fn withdraw(&self) -> Rejections {
        self.receipts.lock().remove(&self.source).unwrap_or_default()
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.withdraw();
    }
}
