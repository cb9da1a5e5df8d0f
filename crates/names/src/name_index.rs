//! The name index: entries under the keys by which names meet, for blocking, lists and search.
//!
//! The entries under one key are a *block*, and are kept in order. A clone shares all that neither
//! side has changed since, so it serves as a snapshot.

use std::sync::Arc;

use coreflow_core::sorted_list::{Cursor, SortedList};
use serde::{Deserialize, Serialize};

/// A key is cut to its highest bits, which pick its shard, and its lowest 32. Two blocks that become
/// one in this way only cost a few comparisons.
const SHARD_BITS: u32 = 13;
pub const SHARDS: usize = 1 << SHARD_BITS;
pub const KEY_MASK: u64 = !(u64::MAX >> SHARD_BITS) | u32::MAX as u64;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(Rust, packed)] // A name has a dozen of these.
struct Keyed<Entry: Copy> {
    key: u32,
    entry: Entry,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NameIndex<Entry: Copy> {
    /// Empty until the first entry comes.
    shards: Vec<Option<Arc<SortedList<Keyed<Entry>>>>>,
}

/// A gap in a block.
pub struct Place<'a, Entry: Copy> {
    shard: &'a mut SortedList<Keyed<Entry>>,
    key: u32,
    cursor: Cursor,
}

pub fn shard_of(key: u64) -> usize {
    (key >> (u64::BITS - SHARD_BITS)) as usize
}

impl<Entry: Copy> Default for NameIndex<Entry> {
    fn default() -> Self {
        Self { shards: Vec::new() }
    }
}

impl<Entry: Copy> NameIndex<Entry> {
    pub fn block(&self, key: u64) -> impl Iterator<Item = Entry> {
        let shard = self.shards.get(shard_of(key)).and_then(Option::as_deref);
        shard.into_iter().flat_map(move |shard| {
            within(key as u32, shard.after(shard.seek(|other| other.key < key as u32)))
        })
    }

    /// The gap after those entries of a block that are before the one sought.
    pub fn seek(&mut self, key: u64, is_before: impl Fn(Entry) -> bool) -> Place<'_, Entry> {
        if self.shards.is_empty() {
            self.shards.resize(SHARDS, None);
        }
        let shard = Arc::make_mut(self.shards[shard_of(key)].get_or_insert_default());
        let key = key as u32;
        let cursor = shard.seek(|it| it.key < key || it.key == key && is_before(it.entry));
        Place { shard, key, cursor }
    }
}

impl<Entry: Copy + Ord> NameIndex<Entry> {
    pub fn insert(&mut self, key: u64, entry: Entry) {
        self.seek(key, |other| other < entry).insert(entry);
    }

    /// The entry must be here.
    pub fn remove(&mut self, key: u64, entry: Entry) {
        self.seek(key, |other| other < entry).remove_next();
    }
}

impl<Entry: Copy> Place<'_, Entry> {
    /// Nearest first.
    pub fn before(&self) -> impl Iterator<Item = Entry> {
        within(self.key, self.shard.before(self.cursor))
    }

    pub fn after(&self) -> impl Iterator<Item = Entry> {
        within(self.key, self.shard.after(self.cursor))
    }

    pub fn insert(self, entry: Entry) {
        self.shard.insert(self.cursor, Keyed { key: self.key, entry });
    }

    pub fn remove_next(self) {
        self.shard.remove(self.cursor);
    }
}

fn within<'a, Entry: Copy + 'a>(
    key: u32,
    entries: impl Iterator<Item = &'a Keyed<Entry>>,
) -> impl Iterator<Item = Entry> {
    entries.take_while(move |keyed| keyed.key == key).map(|keyed| keyed.entry)
}
