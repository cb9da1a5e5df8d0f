//! Keeps the latest line of each id, for as long as retention allows.
//!
//! Differential's own `upsert` would give ties within an epoch to the greatest value, where the
//! contract gives them to the last line.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::vec::Map;

use super::{Note, Stream, stage};
use coreflow_core::keys::DocKey;
use coreflow_pipeline::pairs::PairUpdate;
use coreflow_pipeline::reader::Diagnostic;
use coreflow_pipeline::record::{Entry, Record, Update};
use coreflow_pipeline::retention::{Retention, Window};

#[derive(Clone, Serialize, Deserialize)]
enum Arrival {
    Line(Update),
    /// Every worker hears of every date, so that all keep the same time.
    Date {
        worker: u64,
        sequence: u64,
        doc: DocKey,
        date: i64,
    },
}

#[derive(Clone)]
pub enum Change {
    /// A document's record comes (+1) or goes (-1).
    Record(Arc<Record>, isize),
    PairSide(PairUpdate),
    Note(Note),
}

/// Gives the documents that come and go, and a note for each id whose meaning changed.
pub fn latest<'s>(lines: Stream<'s, Update>, retention: Option<Retention>) -> Stream<'s, Change> {
    let scope = lines.scope();
    let listeners = if retention.is_some() { scope.peers() as u64 } else { 0 };
    let arrivals = lines.flat_map(move |update| {
        let (sequence, doc) = (update.sequence, update.key);
        let dates = update.entry.date().into_iter().flat_map(move |date| {
            (0..listeners).map(move |worker| Arrival::Date { worker, sequence, doc, date })
        });
        dates.chain([Arrival::Line(update)])
    });
    let route = |arrival: &Arrival| match arrival {
        Arrival::Line(update) => update.key.short(),
        Arrival::Date { worker, .. } => *worker,
    };
    let window = retention.map(Window::new);
    let mut latest = Latest { live: HashMap::new(), window, tells_time: scope.index() == 0 };
    stage::per_epoch(arrivals, "Latest", route, move |_, arrivals, changes| {
        latest.take(arrivals, changes);
    })
}

struct Latest {
    live: HashMap<DocKey, Entry>,
    window: Option<Window>,
    tells_time: bool,
}

impl Latest {
    fn take(&mut self, arrivals: Vec<Arrival>, changes: &mut Vec<Change>) {
        let (mut updates, mut dates) = (Vec::with_capacity(arrivals.len()), Vec::new());
        for arrival in arrivals {
            match arrival {
                Arrival::Line(update) => updates.push(update),
                Arrival::Date { sequence, doc, date, .. } => dates.push((sequence, doc, date)),
            }
        }
        if let Some(window) = self.window.as_mut().filter(|_| !dates.is_empty()) {
            let clock = &mut window.retention.clock;
            dates.sort_unstable();
            dates.into_iter().for_each(|(_, doc, date)| clock.tick(doc, date));
            changes.extend(self.tells_time.then(|| Change::Note(Note::Timed(clock.clone()))));
        }

        for mut update in Update::last_for_each_id(updates) {
            let has_passed = |(window, time): (&Window, i64)| window.has_passed(time);
            if self.window.as_ref().zip(update.time).is_some_and(has_passed) {
                changes.push(Change::Note(Note::Diagnosed(
                    update.sequence,
                    Box::new(Diagnostic::Expired),
                )));
                update = Update::new(update.sequence, update.key, Entry::Absent);
            }
            self.apply(update, changes);
        }
        for key in self.window.as_mut().map(Window::expired).unwrap_or_default() {
            self.apply(Update::new(0, key, Entry::Absent), changes);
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
                update.time = update.time.or(window.retention.clock.now);
                window.insert(update.key, update.time);
            }
        }
        match old {
            Some(Entry::Document(record)) => changes.push(Change::Record(record, -1)),
            Some(Entry::PairSide(document)) => {
                changes.push(Change::PairSide(PairUpdate { document, time: None, joins: false }))
            }
            _ => {}
        }
        match &update.entry {
            Entry::Document(record) => changes.push(Change::Record(record.clone(), 1)),
            // Its note comes from `pair`, with its record.
            Entry::PairSide(document) => {
                let pair_update =
                    PairUpdate { document: document.clone(), time: update.time, joins: true };
                return changes.push(Change::PairSide(pair_update));
            }
            Entry::Correction(_) | Entry::Absent => {}
        }
        changes.push(Change::Note(Note::Updated(update)));
    }
}
