//! Which documents the stream's time has left behind.

mod clock;
mod span;

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

pub use self::clock::{Clock, Vote, is_far_future};
pub use self::span::{parse_retention, parse_span};
use coreflow_core::keys::DocKey;

/// The time of an undated document that came before the stream had one.
const NOT_YET: i64 = i64::MAX;

/// How long documents are kept, and what an earlier run left to go on from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Retention {
    pub seconds: i64,
    pub clock: Clock,
    /// Oldest first.
    pub tombstones: Vec<Tombstone>,
    /// The first epoch brings stored documents, whose dates the clock has counted already.
    pub is_restart: bool,
}

/// An undated document that has expired. Sent again, it would take the stream's time and live on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tombstone {
    pub doc: DocKey,
    /// Another text under the same id is a new document.
    pub digest: u64,
    /// The stream's time when it expired. It is remembered for one window from then.
    pub time: i64,
}

/// What an epoch changed of a [`Retention`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Advance {
    /// If a dated line came.
    pub clock: Option<Clock>,
    pub tombstones: Vec<Tombstone>,
}

impl Advance {
    /// Adds another worker's part.
    pub fn absorb(&mut self, other: Self) {
        self.clock = other.clock.or(self.clock.take());
        self.tombstones.extend(other.tombstones);
    }
}

/// The times of one worker's live documents.
pub struct Window {
    seconds: i64,
    clock: Clock,
    times: HashMap<DocKey, i64>,
    oldest_first: BTreeSet<(i64, DocKey)>,
    tombstones: VecDeque<Tombstone>,
    /// The time of the latest tombstone of each document and digest.
    buried: HashMap<(DocKey, u64), i64>,
}

impl Window {
    pub fn new(Retention { seconds, clock, tombstones, .. }: Retention) -> Self {
        Self {
            seconds,
            clock,
            times: HashMap::new(),
            oldest_first: BTreeSet::new(),
            buried: tombstones.iter().map(|it| ((it.doc, it.digest), it.time)).collect(),
            tombstones: tombstones.into(),
        }
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn tick(&mut self, vote: Vote) {
        self.clock.tick(vote, self.seconds);
        while let Some(&Tombstone { doc, digest, time }) = self.tombstones.front()
            && self.has_passed(time)
        {
            self.tombstones.pop_front();
            if self.buried.get(&(doc, digest)) == Some(&time) {
                self.buried.remove(&(doc, digest));
            }
        }
    }

    pub fn has_passed(&self, time: i64) -> bool {
        self.clock.now.is_some_and(|now| time < now.saturating_sub(self.seconds))
    }

    /// Remembers that an undated document has expired.
    pub fn bury(&mut self, doc: DocKey, digest: u64) -> Option<Tombstone> {
        let tombstone = Tombstone { doc, digest, time: self.clock.now? };
        self.buried.insert((doc, digest), tombstone.time);
        self.tombstones.push_back(tombstone);
        Some(tombstone)
    }

    pub fn is_buried(&self, doc: DocKey, digest: u64) -> bool {
        self.buried.contains_key(&(doc, digest))
    }

    /// A document without a time takes the stream's, as soon as there is one.
    pub fn insert(&mut self, doc: DocKey, time: Option<i64>) {
        let time = time.or(self.clock.now).unwrap_or(NOT_YET);
        self.remove(doc);
        self.times.insert(doc, time);
        self.oldest_first.insert((time, doc));
    }

    pub fn remove(&mut self, doc: DocKey) {
        if let Some(time) = self.times.remove(&doc) {
            self.oldest_first.remove(&(time, doc));
        }
    }

    /// The documents that the clock has left behind, for the caller to remove.
    pub fn expired(&mut self) -> Vec<DocKey> {
        while self.clock.now.is_some()
            && let Some(&(NOT_YET, doc)) = self.oldest_first.last()
        {
            self.insert(doc, None);
        }
        let expired = self.oldest_first.iter().take_while(|(time, _)| self.has_passed(*time));
        expired.map(|&(_, doc)| doc).collect()
    }
}
