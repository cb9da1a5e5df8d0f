//! Keeps the latest line of each id, unless it would replace something else by accident, and for as
//! long as retention allows.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_formats::input::{Place, Rejection, quote, to_json};
use coreflow_resolve::Record;
use coreflow_table::{Entry, Live, Update};
use hashbrown::HashMap;

use crate::message::{Closed, Diagnostic, Parsed, Taken, Via};
use crate::pairs::PairUpdate;
use crate::retention::{Retention, Window};

pub struct Latest {
    live: HashMap<DocKey, Held>,
    window: Option<Window>,
}

#[derive(Clone)]
enum Held {
    Document {
        record: Arc<Record>,
        /// The file that it came from in this run.
        file: Option<Arc<str>>,
        side: Option<Arc<Document>>,
    },
    Correction(Arc<Correction>),
}

/// An id that has a line in the open epoch.
struct Pending {
    before: Option<Held>,
    last: Parsed,
    was_deleted: bool,
}

/// What an epoch changed.
#[derive(Default)]
pub struct Changed {
    pub taken: Vec<Taken>,
    pub sides: Vec<PairUpdate>,
}

impl Latest {
    pub fn new(retention: Option<Retention>) -> Self {
        Self { live: HashMap::new(), window: retention.map(Window::new) }
    }

    /// Takes an epoch's lines, and gives the ids whose meaning changed. The stored documents of a
    /// restart have had their say on the stream's time.
    pub fn take(
        &mut self,
        mut lines: Vec<Parsed>,
        is_restoring: bool,
        closed: &mut Closed,
    ) -> Changed {
        // Stable, because the articles of one reply share a position.
        lines.sort_by_key(|line| line.sequence);
        let (mut pending, mut order) =
            (HashMap::<DocKey, (usize, Pending)>::with_capacity(lines.len()), 0..);
        let mut put = |latest: &mut Self, line: Parsed| {
            let (key, is_delete) = (line.update.key, matches!(line.update.entry, Entry::Absent));
            let before = latest.put(&line);
            let (before, was_deleted) =
                pending.remove(&key).map_or((before, false), |(_, it)| (it.before, it.was_deleted));
            let entry = Pending { before, last: line, was_deleted: was_deleted || is_delete };
            pending.insert(key, (order.next().unwrap_or(0), entry));
        };
        let (mut arrivals, mut expired) = (HashMap::new(), Vec::new());
        for line in lines {
            if let Some(rejection) = self.objection(&line) {
                closed.diagnostics.push((line.sequence, Box::new(Diagnostic::Rejected(rejection))));
                continue;
            }
            if self.window.is_some() && matches!(line.update.entry, Entry::Document(_)) {
                arrivals.insert(line.update.key, line.sequence);
                expired.extend(self.is_buried(&line).then_some(line.update.key));
            }
            put(self, line);
        }
        if let Some(window) = &mut self.window {
            expired.extend(window.advance(!is_restoring));
            closed.changes.window = window.bounds();
        }
        for key in expired {
            let Some((Held::Document { record, .. }, window)) =
                self.live.get(&key).zip(self.window.as_mut())
            else {
                continue;
            };
            if record.header.date.is_none() && !window.is_buried(key, record.header.version) {
                closed.tombstones.extend(window.bury(key, record.header.version));
            }
            closed
                .diagnostics
                .extend(arrivals.get(&key).map(|&it| (it, Box::new(Diagnostic::Expired))));
            let update = Update { key, entry: Entry::Absent };
            put(self, Parsed { sequence: 0, update, origin: None, side: None });
        }
        let mut pending: Vec<_> = pending.into_values().collect();
        pending.sort_unstable_by_key(|(order, _)| *order);
        let mut changed = Changed::default();
        pending
            .into_iter()
            .for_each(|(_, pending)| self.pass_on(pending, is_restoring, &mut changed));
        changed
    }

    /// Gives what the id stood for.
    fn put(
        &mut self,
        Parsed { update: Update { key, entry }, origin, side, .. }: &Parsed,
    ) -> Option<Held> {
        let new = match entry {
            Entry::Document(Live { record, .. }) => {
                let file = origin.as_ref().filter(|(_, via)| *via == Via::File);
                let file = file.map(|(place, _)| place.source.clone());
                Some(Held::Document { record: record.clone(), file, side: side.clone() })
            }
            Entry::Correction(line) => Some(Held::Correction(line.clone())),
            Entry::Absent => None,
        };
        let old = match new.clone() {
            Some(new) => self.live.insert(*key, new),
            None => self.live.remove(key),
        };
        if let Some(window) = self.window.as_mut().filter(|_| !is_same(&old, &new)) {
            match entry {
                Entry::Document(live) => window.insert(*key, live.record.header.date, live.time),
                _ => window.remove(*key),
            }
            for (held, diff) in [(&new, 1), (&old, -1)] {
                if let Some(Held::Correction(line)) = held {
                    window.hold(line, diff);
                }
            }
        }
        old
    }

    fn is_buried(&self, line: &Parsed) -> bool {
        let (Entry::Document(live), Some(window)) = (&line.update.entry, &self.window) else {
            return false;
        };
        live.time.is_none() && window.is_buried(line.update.key, live.record.header.version)
    }

    fn pass_on(&mut self, pending: Pending, is_restoring: bool, changed: &mut Changed) {
        let Pending { before, last: Parsed { sequence, mut update, side, .. }, was_deleted } =
            pending;
        let key = update.key;
        // At a restart the table has the stored documents, and must hear of those that have expired.
        if is_same(&before, &self.live.get(&key).cloned()) && !is_restoring {
            // The copy that every other step holds stays.
            if let (Some(Held::Document { record: old, .. }), Some(Held::Document { record, .. })) =
                (before, self.live.get_mut(&key))
            {
                *record = old;
            }
            return;
        }
        let mut replaces = None;
        match before {
            Some(Held::Correction(line)) => replaces = Some(line),
            Some(Held::Document { side: Some(document), .. }) => {
                changed.sides.push(PairUpdate { sequence, document, time: None, joins: false });
            }
            _ => {}
        }
        if let Entry::Document(live) = &mut update.entry {
            live.time = live.time.or_else(|| self.window.as_ref()?.time_of(key));
            live.follows_delete = was_deleted;
            if let Some(document) = side {
                // Its record comes from its pair.
                changed.sides.push(PairUpdate { sequence, document, time: live.time, joins: true });
                if replaces.is_none() {
                    return;
                }
                update.entry = Entry::Absent;
            }
        }
        changed.taken.push(Taken { sequence, update, replaces });
    }

    /// Why a line of input may not take its id.
    fn objection(&self, line: &Parsed) -> Option<Rejection> {
        let (place, via) = line.origin.as_ref()?;
        let remedy = "give it another id, or delete that first";
        match (&line.update.entry, self.live.get(&line.update.key)) {
            (Entry::Correction(new), _) if *via == Via::Visitor => {
                Some(Rejection::new(place, new.to_json().as_bytes(), UNKEPT))
            }
            (Entry::Correction(new), Some(Held::Document { .. })) => {
                let cause = format!("the id {} is that of an article; {remedy}", quote(&new.id));
                Some(Rejection::new(place, new.to_json().as_bytes(), cause))
            }
            (Entry::Document(new), Some(Held::Correction(old))) => {
                let cause = format!(
                    "the id {} is that of a \"{}\" line; {remedy}",
                    quote(&old.id),
                    old.kind()
                );
                Some(reject(place, new, &cause))
            }
            (Entry::Document(new), Some(Held::Document { record: old, file, .. }))
                if *via != Via::Fetch =>
            {
                let outlets = old.header.outlet.into_iter().zip(new.record.header.outlet);
                let mut outlets =
                    outlets.filter(|(one, other)| *one != 0 && *other != 0).peekable();
                let whose = match file {
                    _ if outlets.peek().is_some() => {
                        outlets.any(|(one, other)| one != other).then_some("another outlet")
                    }
                    Some(file) if *via == Via::File && *file != place.source => Some(&**file),
                    _ => None,
                }?;
                let text = new.body.as_ref()?.open().ok()?.0.text;
                (!old.header.sketch.recurs_in(&text)).then(|| {
                    let id = quote(old.id());
                    let remedy = "give each feed an --id-prefix of its own, or delete that first";
                    reject(
                        place,
                        new,
                        &format!(
                            "the id {id} is that of a different article from {whose}; {remedy}"
                        ),
                    )
                })
            }
            _ => None,
        }
    }
}

/// Why a server without a state folder takes no corrections.
pub const UNKEPT: &str =
    "corrections and watches would be lost when this run ends; start it with --state DIR";

/// With the document as a line that can be sent again.
fn reject(place: &Place, live: &Live, cause: &str) -> Rejection {
    let opened = live.body.as_ref().and_then(|body| body.open().ok());
    let line = opened.map(|(mut document, guessed)| {
        guessed.undo(&mut document);
        to_json(&document)
    });
    Rejection::new(place, line.unwrap_or_default().as_bytes(), cause)
}

fn is_same(one: &Option<Held>, other: &Option<Held>) -> bool {
    match (one, other) {
        (Some(Held::Document { record: one, .. }), Some(Held::Document { record: other, .. })) => {
            one.header.version == other.header.version
        }
        (Some(Held::Correction(one)), Some(Held::Correction(other))) => one == other,
        (one, other) => one.is_none() && other.is_none(),
    }
}
