//! Brings the documents of a pair to one worker, which reads them again whenever one changes.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::latest::Change;
use super::{Note, Stream, stage};
use crate::pairs::{Outcome, Pairs, Turn};
use crate::reader::Reader;
use crate::record::Entry;

pub fn pair<'s>(turns: Stream<'s, Turn>, reader: Arc<Reader>) -> Stream<'s, Change> {
    let mut pairs = Pairs::default();
    let route = |turn: &Turn| xxh3_64(turn.pair().as_bytes());
    stage::per_epoch(turns, "Pair", route, move |_, turns, changes| {
        for outcome in pairs.update(turns, &reader) {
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
