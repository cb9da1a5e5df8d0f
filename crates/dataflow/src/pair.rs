//! Brings the documents of a pair to one worker, which reads them again whenever one changes.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::latest::Change;
use super::{Note, Stream, stage};
use coreflow_pipeline::pairs::{Outcome, PairUpdate, Pairs};
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::record::Entry;

pub fn pair<'s>(pair_updates: Stream<'s, PairUpdate>, reader: Arc<Reader>) -> Stream<'s, Change> {
    let mut pairs = Pairs::default();
    let route = |pair_update: &PairUpdate| xxh3_64(pair_update.pair().as_bytes());
    stage::per_epoch(pair_updates, "Pair", route, move |_, pair_updates, changes| {
        for outcome in pairs.update(pair_updates, &reader) {
            match outcome {
                Outcome::Withdrawn(record) => changes.push(Change::Record(record, -1)),
                Outcome::Read(update) => {
                    if let Entry::Document(record) = &update.entry {
                        changes.push(Change::Record(record.clone(), 1));
                    }
                    changes.push(Change::Note(Note::Updated(update)));
                }
            }
        }
    })
}
