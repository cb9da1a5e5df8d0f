//! The stream's time, and the times of the live documents.
//!
//! The stream's time is the median date of the latest arrivals, and never goes back. "Latest" is a
//! quarter as many as there are live documents, so on an orderly feed it lags by a seventh of the
//! window, and wrong dates move it only where they are the majority of so many.

use std::collections::{BTreeSet, VecDeque};

use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_store::Tombstone;
use hashbrown::HashMap;

/// The fewest and the most arrivals that are a majority of the latest.
const MAJORITY: [usize; 2] = [5, 1000];
const LIVE_FOR_EACH: usize = 8;
const YEAR: i64 = 366 * 86_400;
/// The time of an undated document that came before the stream had one.
const NOT_YET: i64 = i64::MAX;

/// How long documents are kept, and what an earlier run left to go on from.
#[derive(Clone)]
pub struct Retention {
    pub seconds: i64,
    /// The stream's time, in seconds since 1970.
    pub now: Option<i64>,
    /// Oldest first.
    pub tombstones: Vec<Tombstone>,
}

#[derive(Default)]
pub struct Window {
    seconds: i64,
    now: Option<i64>,
    /// The latest dated documents, each once, the earliest first.
    arrivals: VecDeque<(DocKey, i64)>,
    arrived: HashMap<DocKey, i64>,
    times: HashMap<DocKey, i64>,
    /// But for those that are held.
    oldest_first: BTreeSet<(i64, DocKey)>,
    /// How many references keep each document, live or not, from expiring.
    held: HashMap<DocKey, isize>,
    tombstones: VecDeque<Tombstone>,
    /// The time of the latest tombstone of each document and digest.
    buried: HashMap<(DocKey, u64), i64>,
}

/// Whether a date is more than a year ahead of this machine's own clock.
pub fn is_far_future(date: i64) -> bool {
    date > jiff::Timestamp::now().as_second() + YEAR
}

impl Window {
    pub fn new(Retention { seconds, now, tombstones }: Retention) -> Self {
        let buried = tombstones.iter().map(|it| ((it.doc, it.digest), it.time)).collect();
        Self { seconds, now, buried, tombstones: tombstones.into(), ..Self::default() }
    }

    /// The stream's time, and the oldest time that is kept.
    pub fn bounds(&self) -> Option<[i64; 2]> {
        self.now.map(|now| [now, now.saturating_sub(self.seconds)])
    }

    /// A document without a time takes the stream's, as soon as there is one.
    pub fn insert(&mut self, doc: DocKey, date: Option<i64>, time: Option<i64>) {
        let is_news = |&date: &i64| !is_far_future(date) && self.arrived.get(&doc) != Some(&date);
        if let Some(date) = date.filter(is_news) {
            if self.arrived.insert(doc, date).is_some() {
                self.arrivals.retain(|(other, _)| *other != doc);
            }
            self.arrivals.push_back((doc, date));
            if self.arrivals.len() > 2 * MAJORITY[1] {
                self.arrivals.pop_front().map(|(oldest, _)| self.arrived.remove(&oldest));
            }
        }
        self.set_time(doc, time.unwrap_or(NOT_YET));
    }

    pub fn remove(&mut self, doc: DocKey) {
        if let Some(time) = self.times.remove(&doc) {
            self.oldest_first.remove(&(time, doc));
        }
    }

    pub fn time_of(&self, doc: DocKey) -> Option<i64> {
        self.times.get(&doc).copied().filter(|time| *time != NOT_YET)
    }

    /// A line comes (+1) or goes (-1). All but rulings keep the documents that they refer to.
    pub fn hold(&mut self, line: &Correction, diff: isize) {
        for doc in line.references().filter(|_| !line.is_ruling()).map(|it| DocKey::of(&it.doc)) {
            let references = self.held.remove(&doc).unwrap_or(0) + diff;
            self.held.extend((references > 0).then_some((doc, references)));
            if let Some(&time) = self.times.get(&doc) {
                self.set_time(doc, time);
            }
        }
    }

    /// Moves the stream's time on, if it may, and gives the documents that it has left behind.
    pub fn advance(&mut self, may_move: bool) -> Vec<DocKey> {
        let mut expired = Vec::new();
        loop {
            let oldest = self.bounds().map_or(i64::MIN, |[_, oldest]| oldest);
            while let Some(&(_, doc)) = self.oldest_first.first().filter(|(time, _)| *time < oldest)
            {
                self.remove(doc);
                expired.push(doc);
            }
            while let Some(old) = self.tombstones.pop_front_if(|tombstone| tombstone.time < oldest)
            {
                if self.buried.get(&(old.doc, old.digest)) == Some(&old.time) {
                    self.buried.remove(&(old.doc, old.digest));
                }
            }
            // With fewer documents live, fewer arrivals count as the latest.
            match self.median().filter(|&median| may_move && Some(median) > self.now) {
                Some(median) => self.now = Some(median),
                None => break,
            }
        }
        while let Some((now, &(NOT_YET, doc))) = self.now.zip(self.oldest_first.last()) {
            self.set_time(doc, now);
        }
        expired
    }

    /// Remembers that an undated document has expired.
    pub fn bury(&mut self, doc: DocKey, digest: u64) -> Option<Tombstone> {
        let tombstone = Tombstone { doc, digest, time: self.now? };
        self.buried.insert((doc, digest), tombstone.time);
        self.tombstones.push_back(tombstone);
        Some(tombstone)
    }

    pub fn is_buried(&self, doc: DocKey, digest: u64) -> bool {
        self.buried.contains_key(&(doc, digest)) && !self.held.contains_key(&doc)
    }

    /// The latest date that a majority of the latest arrivals have reached.
    fn median(&self) -> Option<i64> {
        let majority = (self.times.len() / LIVE_FOR_EACH).clamp(MAJORITY[0], MAJORITY[1]);
        let latest = self.arrivals.iter().rev().take(2 * majority - 1);
        let mut dates: Vec<_> = latest.map(|(_, date)| *date).collect();
        // Where few documents have a date, those few are all there is to go by.
        let majority = majority.min(MAJORITY[0].max(dates.len() / 2 + 1));
        let below = dates.len().checked_sub(majority)?;
        Some(*dates.select_nth_unstable(below).1)
    }

    fn set_time(&mut self, doc: DocKey, time: i64) {
        self.remove(doc);
        self.times.insert(doc, time);
        if !self.held.contains_key(&doc) {
            self.oldest_first.insert((time, doc));
        }
    }
}
