//! Brings the documents of a pair to one worker, which reads them again whenever one changes.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::latest::Change;
use crate::message::Stream;
use crate::screen::Revision;
use crate::stage;
use coreflow_pipeline::pairs::{PairUpdate, Pairs};
use coreflow_pipeline::reader::Reader;

pub fn pair<'s>(pair_updates: Stream<'s, PairUpdate>, reader: Arc<Reader>) -> Stream<'s, Change> {
    let mut pairs = Pairs::default();
    let route = |pair_update: &PairUpdate| xxh3_64(pair_update.pair().as_bytes());
    stage::per_epoch(pair_updates, "Pair", route, move |_, pair_updates, changes| {
        let updates = pairs.update(pair_updates, &reader).into_iter();
        changes.extend(updates.map(|update| Change::Revision(Revision::Update(update))));
    })
}
