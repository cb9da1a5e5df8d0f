//! Closing an epoch: the table takes it, the store keeps it, and only then is it told.

use std::io::{self, Write};

use anyhow::{Result, bail};
use coreflow_store::history::Performed;
use coreflow_store::{Commit, Store};
use coreflow_table::actions::{Edit, Moved};
use coreflow_table::{Delta, Event, Snapshot, Table};

use crate::intake::Bookmarks;
use crate::message::{Closed, Diagnostic};
use crate::spool::Spool;

/// Events are written in many small pieces, which are cheaper to gather first.
const GATHERED_BYTES: usize = 1 << 16;

pub struct Ledger {
    pub table: Table,
    pub store: Option<Store>,
    pub(crate) spool: Spool,
    /// For the folder to remember, from the next epoch on.
    pub(crate) settings: Bookmarks,
    /// The edit that the next epoch carries out, with its key.
    pub(crate) edit: Option<(Edit, Option<String>)>,
    /// What the last edit moved.
    pub(crate) moved: Option<Vec<Moved>>,
}

/// An epoch that is closed and, with a state folder, safe on disk.
pub struct Epoch {
    /// As the intake counts, from the start of this run.
    pub number: u64,
    /// The count of input lines up to its end.
    pub lines: u64,
    pub delta: Delta,
    pub snapshot: Snapshot,
    /// In the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// Under retention.
    pub stream_time: Option<i64>,
    /// The delta's events, if they have been written out for the store.
    written: Option<Vec<u8>>,
}

impl Ledger {
    pub(crate) fn new(table: Table, store: Option<Store>, settings: Bookmarks) -> Self {
        Self { table, store, spool: Spool::default(), settings, edit: None, moved: None }
    }

    pub(crate) fn close(&mut self, closed: Closed, number: u64, lines: u64) -> Result<Epoch> {
        let Closed { mut changes, mut diagnostics, tombstones } = closed;
        diagnostics.sort_by_key(|(sequence, _)| *sequence);
        let mut diagnostics: Vec<_> = diagnostics.into_iter().map(|(_, it)| *it).collect();
        for diagnostic in &diagnostics {
            if let Diagnostic::Fatal(cause) = diagnostic {
                bail!("{cause}");
            }
        }
        let edit = self.edit.take().map(|edit| (edit, self.table.snapshot().clone()));
        changes.claims.extend(edit.iter().flat_map(|((edit, _), _)| edit.claims.iter().cloned()));
        let (window, time) = (changes.window, jiff::Timestamp::now().as_second());
        let delta = match &self.store {
            Some(store) => self.table.close(changes, time, store.view())?,
            None => self.table.close(changes, time, &self.spool)?,
        };
        let snapshot = self.table.snapshot().clone();
        let action = edit.map(|((edit, key), before)| {
            let moved = Moved::all([&before, &snapshot], &delta);
            Performed {
                key,
                summary: edit.summary,
                claims: Moved::claims_before(&moved, &before),
                moved,
            }
        });
        let mut written = None;
        if let Some(store) = &mut self.store {
            let events = written.insert(Vec::new());
            delta.events(&snapshot).try_for_each(|event| event.write(events))?;
            let (settings, action) = (&std::mem::take(&mut self.settings), action.as_ref());
            let (delta, snapshot, tombstones) = (&delta, &snapshot, &tombstones);
            store.commit(&Commit {
                delta,
                snapshot,
                events,
                window,
                tombstones,
                action,
                settings,
            })?;
        } else if let Err(error) = self.spool.keep(&delta) {
            let folder = std::env::temp_dir();
            diagnostics.push(Diagnostic::Warning(format!(
                "cannot keep texts in {} (TMPDIR), so a watch that is added later finds only \
                 tagged names in them: {error}",
                folder.display()
            )));
        }
        self.moved = action.map(|action| action.moved);
        let stream_time = window.map(|[now, _]| now);
        Ok(Epoch { number, lines, delta, snapshot, diagnostics, stream_time, written })
    }
}

impl Epoch {
    /// A restart that has changed nothing has none.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.delta.events(&self.snapshot).chain(self.closing_events())
    }

    pub fn write_events(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(written) = &self.written else { return write_all(self.events(), out) };
        out.write_all(written)?;
        write_all(self.closing_events(), out)
    }

    pub fn write_alerts(&self, out: &mut dyn Write) -> io::Result<()> {
        write_all(self.delta.alerts.iter().map(Event::Alert), out)
    }

    fn closing_events(&self) -> impl Iterator<Item = Event<'_>> {
        let end = Event::Epoch { epoch: self.snapshot.epoch, lines: self.lines };
        self.delta.alerts.iter().map(Event::Alert).chain(self.delta.is_counted.then_some(end))
    }
}

fn write_all<'a>(events: impl Iterator<Item = Event<'a>>, out: &mut dyn Write) -> io::Result<()> {
    let mut gathered = Vec::new();
    for event in events {
        event.write(&mut gathered)?;
        if gathered.len() >= GATHERED_BYTES {
            out.write_all(&gathered)?;
            gathered.clear();
        }
    }
    out.write_all(&gathered)?;
    out.flush()
}
