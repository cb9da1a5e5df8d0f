//! Telling each request what became of its lines.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use coreflow_engine::Diagnostic;
use coreflow_formats::input::Place;
use hashbrown::HashMap;
use serde::Serialize;

/// A reply lists no more rejected lines than this, and counts the rest.
const MOST_LISTED: usize = 1000;

/// The outcomes of the requests that are waiting, by their names as sources.
#[derive(Default)]
pub struct Receipts {
    issued: AtomicU64,
    open: Mutex<HashMap<String, Outcome>>,
}

#[derive(Default)]
pub struct Outcome {
    pub listed: Vec<Rejected>,
    pub rejected: usize,
    /// The values that were lists or replies, and the items in them.
    lists: usize,
    items: usize,
}

impl Outcome {
    /// The documents and other lines that were taken, of a body of this many values.
    pub fn accepted(&self, values: usize) -> usize {
        (values + self.items).saturating_sub(self.lists + self.rejected)
    }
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
    pub fn note(&self, diagnostic: &Diagnostic) {
        match diagnostic {
            Diagnostic::Rejected(rejection) => self.update(&rejection.place, |outcome| {
                outcome.rejected += 1;
                if outcome.rejected <= MOST_LISTED {
                    let (line, cause) = (rejection.place.line, rejection.to_string());
                    outcome.listed.push(Rejected { line, cause });
                }
            }),
            Diagnostic::Items(place, items) => self.update(place, |outcome| {
                outcome.lists += 1;
                outcome.items += items;
            }),
            _ => {}
        }
    }

    fn update(&self, place: &Place, change: impl FnOnce(&mut Outcome)) {
        if let Some(outcome) = self.lock().get_mut(&*place.source) {
            change(outcome);
        }
    }

    pub fn issue(&self) -> Receipt<'_> {
        let source = format!("request {}", self.issued.fetch_add(1, Ordering::Relaxed) + 1);
        self.lock().insert(source.clone(), Outcome::default());
        Receipt { source, receipts: self }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Outcome>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Receipt<'_> {
    pub fn withdraw(&self) -> Outcome {
        self.receipts.lock().remove(&self.source).unwrap_or_default()
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.withdraw();
    }
}
