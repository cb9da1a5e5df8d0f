//! Writing one epoch.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_table::{Delta, Doc, Entity, Event, Slot, Snapshot, seal};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::history::Performed;
use crate::layout::{encode, encode_evidence, encode_record, encode_rows, line_checksum};
use crate::sql::{execute, first, set_meta};

/// Events are kept for twice as many as there are live chains, beyond which a snapshot is shorter;
/// merges and splits for as many as there are live chains. These are the least of each.
const LEAST_EVENTS: usize = 20_000;
const LEAST_HISTORY: usize = 10_000;
const CORRECTIONS: i64 = 10_000;

pub struct Commit<'a> {
    pub delta: &'a Delta,
    pub snapshot: &'a Snapshot,
    /// Those of the delta, as they are printed.
    pub events: &'a [u8],
    /// Under retention: the stream's time, and the oldest time that is kept.
    pub window: Option<[i64; 2]>,
    pub tombstones: &'a [Tombstone],
    pub action: Option<&'a Performed>,
    /// Further rows of `meta`.
    pub settings: &'a BTreeMap<Arc<str>, String>,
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

impl Commit<'_> {
    pub(crate) fn write(&self, database: &Connection) -> Result<()> {
        self.write_documents(database)?;
        self.write_entities(database)?;
        self.write_lines(database)?;
        self.write_alerts(database)?;
        self.write_events(database)?;
        self.write_clock(database)?;
        write_counts(database, self.snapshot)?;
        self.settings.iter().try_for_each(|(key, value)| set_meta(database, key, value))
    }

    fn epoch(&self) -> i64 {
        self.snapshot.epoch as i64
    }

    fn write_documents(&self, database: &Connection) -> Result<()> {
        for (slot, record, is_deleted) in &self.delta.departures {
            for delete in [
                "DELETE FROM documents WHERE slot = ?",
                "DELETE FROM records WHERE slot = ?",
                "DELETE FROM bodies WHERE slot = ?",
                "DELETE FROM terms WHERE rowid = ?",
            ] {
                execute(database, delete, [*slot as i64])?;
            }
            if *is_deleted {
                execute(database, "DELETE FROM alerts WHERE document = ?", [record.key.bytes()])?;
            }
        }
        for arrival in &self.delta.arrivals {
            let doc = &self.snapshot.docs[arrival.slot];
            let evidence = Some(encode_evidence(&doc.record));
            insert_document(
                database,
                (arrival.slot, doc),
                arrival.time,
                evidence,
                (&arrival.body.bytes, &arrival.body.terms),
            )?;
        }
        for &slot in &self.delta.reassigned {
            let row = (encode_rows(&self.snapshot.docs[slot].rows), slot as i64);
            execute(database, "UPDATE documents SET chains = ? WHERE slot = ?", row)?;
        }
        Ok(())
    }

    fn write_entities(&self, database: &Connection) -> Result<()> {
        let Self { delta, snapshot, .. } = *self;
        let mut announced = delta.announced.clone();
        announced.sort_unstable();
        for entity in announced.into_iter().filter_map(|id| snapshot.entity(id)) {
            insert_entity(database, entity)?;
        }
        for entity in &delta.ended {
            execute(database, "DELETE FROM entities WHERE id = ?", [entity.0 as i64])?;
        }
        let splits = delta.splits.iter().map(|&(entity, from)| {
            ("split", entity, from, snapshot.entity(entity).map(|it| &*it.heading.name), None)
        });
        let merges = delta.merges.iter();
        let merges = merges
            .map(|it| ("merge", it.entity, it.into, Some(&*it.name), Some(encode(&it.chains))));
        for (kind, entity, other, name, chains) in splits.chain(merges) {
            let row =
                (self.epoch(), kind, entity.0 as i64, other.0 as i64, delta.time, name, chains);
            execute(database, "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        let trim = "DELETE FROM history WHERE number <= (SELECT max(number) FROM history) - ?";
        execute(database, trim, [LEAST_HISTORY.max(snapshot.chains) as i64]).map(drop)
    }

    fn write_lines(&self, database: &Connection) -> Result<()> {
        let time = self.delta.time;
        for change in &self.delta.lines {
            let Some(line) = change.after.as_ref().or(change.before.as_ref()) else { continue };
            match &change.after {
                Some(after) => insert_line(database, after, Some(time))?,
                None => _ = execute(database, "DELETE FROM lines WHERE id = ?", [&line.id])?,
            }
            let [before, after] =
                [&change.before, &change.after].map(|it| it.as_ref().map(|it| it.to_json()));
            let row = (self.epoch(), time, &line.id, before, after);
            execute(database, "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?)", row)?;
        }
        if let Some(action) = self.action {
            action.write(database, self.epoch())?;
        }
        if !self.delta.lines.is_empty() {
            let trim =
                "DELETE FROM corrections WHERE number <= (SELECT max(number) FROM corrections) - ?";
            execute(database, trim, [CORRECTIONS])?;
            execute(
                database,
                "DELETE FROM actions WHERE epoch < (SELECT min(epoch) FROM corrections)",
                [],
            )?;
        }
        Ok(())
    }

    fn write_alerts(&self, database: &Connection) -> Result<()> {
        for alert in &self.delta.alerts {
            let event = serde_json::to_string(&Event::Alert(alert))?;
            let key = DocKey::of(&alert.doc);
            let lang =
                self.snapshot.slot_of(key).map(|slot| self.snapshot.docs[slot].record.header.lang);
            let row = (
                self.epoch(),
                &alert.watch,
                key.bytes(),
                lang.as_ref().map(|it| it.as_str()),
                event,
            );
            execute(database, "INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?)", row)?;
        }
        for (doc, alerted) in &self.delta.alerted {
            match alerted {
                Some(it) => execute(
                    database,
                    "REPLACE INTO alerted VALUES (?, ?)",
                    (doc.bytes(), encode(it)),
                )?,
                None => execute(database, "DELETE FROM alerted WHERE document = ?", [doc.bytes()])?,
            };
        }
        Ok(())
    }

    fn write_events(&self, database: &Connection) -> Result<()> {
        if !self.delta.is_counted {
            return Ok(());
        }
        let mut last = database.prepare_cached("SELECT total FROM epochs ORDER BY epoch DESC")?;
        let events = 1 + memchr::memchr_iter(b'\n', self.events).count() as i64;
        let total = last.query_row([], first).optional()?.unwrap_or(0) + events;
        execute(
            database,
            "INSERT INTO epochs VALUES (?, ?, ?)",
            (self.epoch(), total, seal(self.events)),
        )?;
        let trim = "DELETE FROM epochs
            WHERE epoch < (SELECT epoch FROM epochs WHERE total > ? ORDER BY epoch LIMIT 1)";
        execute(database, trim, [total - LEAST_EVENTS.max(2 * self.snapshot.chains) as i64])
            .map(drop)
    }

    fn write_clock(&self, database: &Connection) -> Result<()> {
        let Some([now, oldest]) = self.window else { return Ok(()) };
        for Tombstone { time, doc, digest } in self.tombstones {
            let row = (time, doc.bytes(), *digest as i64);
            execute(database, "REPLACE INTO tombstones VALUES (?, ?, ?)", row)?;
        }
        execute(database, "DELETE FROM tombstones WHERE time < ?", [oldest])?;
        execute(database, "UPDATE documents SET time = ? WHERE time IS NULL", [now])?;
        set_meta(database, "now", now)
    }
}

pub(crate) fn insert_document(
    database: &Connection,
    (slot, doc): (Slot, &Doc),
    time: Option<i64>,
    evidence: Option<Vec<u8>>,
    (body, terms): (&[u8], &str),
) -> Result<()> {
    let slot = slot as i64;
    execute(
        database,
        "INSERT INTO documents VALUES (?, ?, ?)",
        (slot, time, encode_rows(&doc.rows)),
    )?;
    execute(
        database,
        "INSERT INTO records VALUES (?, ?, ?)",
        (slot, encode_record(&doc.record), evidence),
    )?;
    execute(database, "INSERT INTO bodies VALUES (?, ?)", (slot, body))?;
    execute(database, "INSERT INTO terms (rowid, hashes) VALUES (?, ?)", (slot, terms)).map(drop)
}

fn insert_entity(database: &Connection, Entity { id, heading: it, .. }: &Entity) -> Result<()> {
    let row = (id.0 as i64, it.entity_type.as_str(), &it.name, &it.latin, &it.watch, &it.known);
    execute(database, "REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
}

pub(crate) fn insert_line(
    database: &Connection,
    line: &Correction,
    made: Option<i64>,
) -> Result<()> {
    let json = line.to_json();
    let row = (&line.id, &json, made, line_checksum(&json));
    execute(database, "REPLACE INTO lines VALUES (?, ?, ?, ?)", row).map(drop)
}

fn write_counts(database: &Connection, snapshot: &Snapshot) -> Result<()> {
    let counts = [
        ("epoch", snapshot.epoch),
        ("last_entity", snapshot.last_entity),
        ("last_slot", snapshot.last_slot),
        ("documents", snapshot.docs.len() as u64),
        ("chains", snapshot.chains as u64),
    ];
    counts.into_iter().try_for_each(|(key, count)| set_meta(database, key, count as i64))
}
