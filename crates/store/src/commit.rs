//! Writing one epoch.

use anyhow::Result;
use hashbrown::HashSet;
use rusqlite::{Connection, OptionalExtension, params};

use super::folder::first;
use super::{Packed, Store, blame};
use coreflow_core::keys::DocKey;
use coreflow_pipeline::packing::{pack_correction, seal};
use coreflow_pipeline::record::{Entry, Update};
use coreflow_pipeline::registry::{EntityId, Event, Registry, Settled};
use coreflow_pipeline::retention::Clock;

/// Events are kept for twice as many as there are live chains, beyond which a snapshot is shorter;
/// merges and splits for as many as there are live chains. These are the least of each.
const LEAST_EVENTS: usize = 20_000;
const LEAST_HISTORY: usize = 10_000;

/// An epoch on its way to the store.
#[derive(Default)]
pub struct Draft {
    updates: Vec<Update>,
    rewritten: HashSet<DocKey>,
    clock: Option<Clock>,
    /// Chains of documents that stay: their position, new entity and confidence.
    moves: Vec<(DocKey, u32, EntityId, i16)>,
    history: Vec<(&'static str, EntityId, EntityId)>,
    /// As printed.
    pub events: Vec<u8>,
    event_count: usize,
    /// Where the `epoch` event starts, and its count of lines.
    closing: Option<(usize, u64)>,
}

impl Draft {
    /// Takes the packed documents out of `updates`. Those without one came from the store.
    pub fn new(updates: &mut [Update], clock: Option<Clock>) -> Self {
        let is_news = |update: &&mut Update| {
            update.packed.is_some() || matches!(update.entry, Entry::Correction(_) | Entry::Absent)
        };
        let take = |update: &mut Update| Update { packed: update.packed.take(), ..update.clone() };
        let mut updates: Vec<_> = updates.iter_mut().filter(is_news).map(take).collect();
        updates.sort_unstable_by_key(|update| (update.sequence, update.key));
        let rewritten = updates.iter().map(|update| update.key).collect();
        Self { updates, rewritten, clock, ..Self::default() }
    }

    pub fn add(&mut self, event: &Event) {
        match *event {
            Event::Assign { doc, position, entity, confidence, .. } => {
                let key = DocKey::of(doc);
                if !self.rewritten.contains(&key) {
                    self.moves.push((key, position, entity, confidence.0));
                }
            }
            Event::Merge { entity, into, .. } => self.history.push(("merge", entity, into)),
            Event::Split { entity, from, .. } => self.history.push(("split", entity, from)),
            Event::Epoch { lines, .. } => self.closing = Some((self.events.len(), lines)),
            _ => {}
        }
        self.event_count += 1;
        event.write(&mut self.events).expect("memory takes every write");
    }
}

impl Store {
    /// When this returns, the epoch is on disk. If it fails, nothing of the epoch is.
    pub fn commit(&mut self, draft: &Draft, registry: &Registry, settled: &Settled) -> Result<()> {
        let mut commit = || {
            let database = self.view.database.transaction()?;
            for update in &draft.updates {
                write_entry(&database, update, registry)?;
            }
            write_moves(&database, draft)?;
            if let Some((end, lines)) = draft.closing {
                write_entities(&database, registry, settled)?;
                write_log(&database, draft, &draft.events[..end], lines, registry)?;
            }
            let mut set = database.prepare_cached("INSERT OR REPLACE INTO meta VALUES (?, ?)")?;
            set.execute(params!["fingerprint", self.fingerprint])?;
            set.execute(params!["dataflow", serde_json::to_string(&self.origin)?])?;
            set.execute(params!["epoch", registry.epoch() as i64])?;
            set.execute(params!["last_entity", registry.last_entity()])?;
            set.execute(params!["documents", registry.documents() as i64])?;
            set.execute(params!["chains", registry.chains() as i64])?;
            if let Some(clock) = &draft.clock {
                set.execute(params!["clock", serde_json::to_string(clock)?])?;
                let stamp = "UPDATE documents SET time = ?1 WHERE time IS NULL AND ?1 NOT NULL";
                database.prepare_cached(stamp)?.execute([clock.now])?;
            }
            drop(set);
            anyhow::Ok(database.commit()?)
        };
        commit().map_err(blame(&self.view.folder))
    }
}

fn slot_of(database: &Connection, key: DocKey) -> Result<Option<i64>> {
    let mut select = database.prepare_cached("SELECT slot FROM documents WHERE key = ?")?;
    Ok(select.query_row([key.bytes()], first).optional()?)
}

fn write_entry(database: &Connection, update: &Update, registry: &Registry) -> Result<()> {
    let key = update.key.bytes();
    if let Some(slot) = slot_of(database, update.key)? {
        for delete in [
            "DELETE FROM documents WHERE slot = ?",
            "DELETE FROM bodies WHERE slot = ?",
            "DELETE FROM records WHERE slot = ?",
            "DELETE FROM chains WHERE document = ?",
        ] {
            database.prepare_cached(delete)?.execute([slot])?;
        }
    } else {
        database.prepare_cached("DELETE FROM rulings WHERE key = ?")?.execute([key])?;
    }
    match (&update.entry, &update.packed) {
        (Entry::Document(record), Some(packed)) => {
            let insert = "INSERT INTO documents (key, id, lang, date, time) VALUES (?, ?, ?, ?, ?)";
            let row = params![key, record.id, record.lang.as_str(), record.date, update.time];
            let slot = database.prepare_cached(insert)?.insert(row)?;
            write_packed(database, slot, packed)?;
            write_chains(database, slot, update.key, registry)?;
        }
        (Entry::Correction(correction), _) => {
            let row = params![key, pack_correction(correction)];
            database.prepare_cached("INSERT INTO rulings VALUES (?, ?)")?.execute(row)?;
        }
        _ => {}
    }
    Ok(())
}

fn write_packed(database: &Connection, slot: i64, packed: &Packed) -> Result<()> {
    let row = params![slot, packed.guessed.0, packed.body];
    database.prepare_cached("INSERT INTO bodies VALUES (?, ?, ?)")?.execute(row)?;
    if let Some(record) = &packed.record {
        let mut insert = database.prepare_cached("INSERT INTO records VALUES (?, ?)")?;
        insert.execute(params![slot, record])?;
    }
    Ok(())
}

fn write_chains(database: &Connection, slot: i64, doc: DocKey, registry: &Registry) -> Result<()> {
    let mut insert = database.prepare_cached("INSERT INTO chains VALUES (?,?,?,?,?,?,?,?)")?;
    for (row, position) in registry.rows_of(doc).zip(0u32..) {
        let label = row.chain;
        let mentions = (!label.mentions.is_empty()).then(|| serde_json::to_string(&label.mentions));
        insert.execute(params![
            slot,
            position,
            label.id,
            label.entity_type.as_str(),
            label.name,
            row.entity,
            row.confidence.0,
            mentions.transpose()?,
        ])?;
    }
    Ok(())
}

fn write_moves(database: &Connection, draft: &Draft) -> Result<()> {
    let mut update = database.prepare_cached(
        "UPDATE chains SET entity = ?, confidence = ? WHERE document = ? AND position = ?",
    )?;
    for moves in draft.moves.chunk_by(|one, other| one.0 == other.0) {
        let slot = slot_of(database, moves[0].0)?;
        for (_, position, entity, confidence) in moves {
            update.execute(params![entity, confidence, slot, position])?;
        }
    }
    Ok(())
}

fn write_entities(database: &Connection, registry: &Registry, settled: &Settled) -> Result<()> {
    let mut delete = database.prepare_cached("DELETE FROM entities WHERE id = ?")?;
    for entity in &settled.ended {
        delete.execute([entity])?;
    }
    let mut insert = database.prepare_cached("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?)")?;
    for entity in registry.changed(settled) {
        let names =
            entity.variants.iter().map(|name| (&name.name, name.lang.as_str(), name.chains));
        insert.execute(params![
            entity.id,
            entity.entity_type.as_str(),
            entity.name,
            entity.watch,
            entity.chains,
            serde_json::to_string(&names.collect::<Vec<_>>())?,
        ])?;
    }
    Ok(())
}

fn write_log(
    database: &Connection,
    draft: &Draft,
    events: &[u8],
    lines: u64,
    registry: &Registry,
) -> Result<()> {
    let epoch = registry.epoch() as i64;
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| -> Result<usize> {
        Ok(database.prepare_cached(sql)?.execute(values)?)
    };
    for (kind, entity, other) in &draft.history {
        run("INSERT INTO history VALUES (NULL, ?, ?, ?, ?)", params![epoch, kind, entity, other])?;
    }
    run(
        "DELETE FROM history WHERE number <= (SELECT max(number) FROM history) - ?",
        params![LEAST_HISTORY.max(registry.chains()) as i64],
    )?;

    let mut last = database.prepare_cached("SELECT total FROM epochs ORDER BY epoch DESC")?;
    let total = last.query_row([], first).optional()?.unwrap_or(0) + draft.event_count as i64;
    let row = params![epoch, lines as i64, total, seal(events)];
    run("INSERT INTO epochs VALUES (?, ?, ?, ?)", row)?;
    run(
        "DELETE FROM epochs
         WHERE epoch < (SELECT epoch FROM epochs WHERE total > ? ORDER BY epoch LIMIT 1)",
        params![total - LEAST_EVENTS.max(2 * registry.chains()) as i64],
    )?;
    Ok(())
}
