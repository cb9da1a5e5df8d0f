//! Keeps the latest line of each id.
//!
//! Differential's own `upsert` would give ties within an epoch to the greatest value, where the
//! contract gives them to the last line.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Note, Stream, stage};
use crate::record::Update;
use crate::record::{DocKey, Entry, Record};

/// Gives the records that come and go, and a note for each id whose meaning changed.
pub fn latest<'s>(
    lines: Stream<'s, Update>,
) -> (Stream<'s, (Arc<Record>, isize)>, Stream<'s, Note>) {
    let mut live = HashMap::<DocKey, Entry>::new();
    let route = |update: &Update| update.key.short();
    let changes = stage::per_epoch(lines, "Latest", route, move |_, updates, changes| {
        for update in Update::last_for_each_id(updates) {
            let old = match &update.entry {
                Entry::Absent => live.remove(&update.key),
                entry if live.get(&update.key) == Some(entry) => continue,
                entry => live.insert(update.key, entry.clone()),
            };
            if let Some(Entry::Document(record)) = &old {
                changes.push(Ok((record.clone(), -1)));
            }
            if let Entry::Document(record) = &update.entry {
                changes.push(Ok((record.clone(), 1)));
            }
            if old.is_some() || update.entry != Entry::Absent {
                changes.push(Err(Note::Updated(update)));
            }
        }
    });
    stage::fork(changes, |change| change)
}
