//! Keeps the latest line of each id, for as long as retention allows.
//!
//! Differential's own `upsert` would give ties within an epoch to the greatest value, where the
//! contract gives them to the last line.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::vec::Map;
use xxhash_rust::xxh3::xxh3_64;

use crate::message::{Note, Stream};
use crate::screen::Revision;
use crate::stage;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::pairs::PairUpdate;
use coreflow_pipeline::reader::Diagnostic;
use coreflow_pipeline::record::{Entry, Update};
use coreflow_pipeline::retention::{Advance, Retention, Vote, Window};
use coreflow_pipeline::screen::Screen;

#[derive(Clone, Serialize, Deserialize)]
enum Arrival {
    Line(Update),
    /// Every worker hears of every date, so that all keep the same time.
    Date {
        worker: u64,
        sequence: u64,
        vote: Vote,
    },
}

#[derive(Clone)]
pub enum Change {
    Revision(Revision),
    PairSide(PairUpdate),
    Note(Note),
}

/// Gives an update for each id whose meaning changed.
pub fn latest<'s>(lines: Stream<'s, Update>, retention: Option<Retention>) -> Stream<'s, Change> {
    let scope = lines.scope();
    let listeners = if retention.is_some() { scope.peers() as u64 } else { 0 };
    let arrivals = lines.flat_map(move |update| {
        let (sequence, date) = (update.sequence, update.entry.date().filter(|_| listeners > 0));
        let votes = date.map(|date| Vote::new(update.key, date));
        let dates = votes.into_iter().flat_map(move |vote| {
            (0..listeners).map(move |worker| Arrival::Date { worker, sequence, vote })
        });
        dates.chain([Arrival::Line(update)])
    });
    let route = |arrival: &Arrival| match arrival {
        Arrival::Line(update) => update.key.short(),
        Arrival::Date { worker, .. } => *worker,
    };
    let is_restart = retention.as_ref().is_some_and(|retention| retention.is_restart);
    let mut latest = Latest {
        live: HashMap::new(),
        window: retention.map(Window::new),
        advance: Advance::default(),
        tells_time: scope.index() == 0,
    };
    stage::per_epoch(arrivals, "Latest", route, move |epoch, mut arrivals, changes| {
        if is_restart && epoch == 0 {
            arrivals.retain(|arrival| matches!(arrival, Arrival::Line(_)));
        }
        latest.take(arrivals, changes);
    })
}

struct Latest {
    live: HashMap<DocKey, Entry>,
    window: Option<Window>,
    /// Of the open epoch.
    advance: Advance,
    tells_time: bool,
}

impl Latest {
    fn take(&mut self, arrivals: Vec<Arrival>, changes: &mut Vec<Change>) {
        let (mut updates, mut votes) = (Vec::with_capacity(arrivals.len()), Vec::new());
        for arrival in arrivals {
            match arrival {
                Arrival::Line(update) => updates.push(update),
                Arrival::Date { sequence, vote, .. } => votes.push((sequence, vote)),
            }
        }
        if let Some(window) = self.window.as_mut().filter(|_| !votes.is_empty()) {
            votes.sort_unstable();
            votes.into_iter().for_each(|(_, vote)| window.tick(vote));
            self.advance.clock = self.tells_time.then(|| window.clock().clone());
        }

        for mut update in Update::last_for_each_id(updates) {
            if self.is_too_old(&update) {
                changes.push(Change::Note(Note::Diagnosed(
                    update.sequence,
                    Box::new(Diagnostic::Expired),
                )));
                update = Update::new(update.sequence, update.key, Entry::Absent);
            }
            self.apply(update, changes);
        }
        for key in self.window.as_mut().map(Window::expired).unwrap_or_default() {
            let digest = self.live.get(&key).and_then(undated_digest);
            self.bury(key, digest);
            self.apply(Update::new(0, key, Entry::Absent), changes);
        }
        if self.advance.clock.is_some() || !self.advance.tombstones.is_empty() {
            changes.push(Change::Note(Note::Timed(Box::new(std::mem::take(&mut self.advance)))));
        }
    }

    fn is_too_old(&mut self, update: &Update) -> bool {
        let Some(window) = &self.window else { return false };
        match update.time {
            Some(time) if window.has_passed(time) => {
                // An undated document has a time here only if it comes from the store.
                self.bury(update.key, undated_digest(&update.entry));
                true
            }
            Some(_) => false,
            None => {
                undated_digest(&update.entry).is_some_and(|it| window.is_buried(update.key, it))
            }
        }
    }

    fn bury(&mut self, key: DocKey, digest: Option<u64>) {
        if let Some((window, digest)) = self.window.as_mut().zip(digest) {
            self.advance.tombstones.extend(window.bury(key, digest));
        }
    }

    fn apply(&mut self, mut update: Update, changes: &mut Vec<Change>) {
        let old = match &update.entry {
            Entry::Absent => self.live.remove(&update.key),
            entry if self.live.get(&update.key) == Some(entry) => return,
            entry => self.live.insert(update.key, entry.clone()),
        };
        if let Some(window) = &mut self.window {
            if matches!(update.entry, Entry::Correction(_) | Entry::Absent) {
                window.remove(update.key);
            } else {
                update.time = update.time.or(window.clock().now);
                window.insert(update.key, update.time);
            }
        }
        match old {
            Some(Entry::Correction(correction)) if Screen::needs(&correction) => {
                changes.push(Change::Revision(Revision::Correction(correction, -1)));
            }
            Some(Entry::PairSide(document)) => {
                changes.push(Change::PairSide(PairUpdate { document, time: None, joins: false }))
            }
            _ => {}
        }
        match &update.entry {
            Entry::Correction(correction) if Screen::needs(correction) => {
                changes.push(Change::Revision(Revision::Correction(correction.clone(), 1)));
            }
            // Its update comes from `pair`, with its record.
            Entry::PairSide(document) => {
                let pair_update =
                    PairUpdate { document: document.clone(), time: update.time, joins: true };
                return changes.push(Change::PairSide(pair_update));
            }
            _ => {}
        }
        changes.push(Change::Revision(Revision::Update(update)));
    }
}

/// What tells an undated document from another under the same id.
fn undated_digest(entry: &Entry) -> Option<u64> {
    match entry {
        _ if entry.date().is_some() => None,
        Entry::Document(record) if record.version != 0 => Some(record.version),
        Entry::Document(record) => bincode::serialize(record).ok().as_deref().map(xxh3_64),
        Entry::PairSide(document) => Some(xxh3_64(document.text.as_bytes())),
        _ => None,
    }
}
