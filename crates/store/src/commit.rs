//! Writing one epoch.

use anyhow::Result;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::packing::{Packed, pack_correction, seal};
use coreflow_pipeline::record::{Entry, Record, Update};
use rusqlite::types::ValueRef;
use rusqlite::{CachedStatement, Connection, OptionalExtension, params};

use crate::checksum::Checksum;
use crate::draft::{Draft, NewChain};
use crate::retention;
use crate::sql::{execute, first, set_meta};
use crate::store::Store;

/// Events are kept for twice as many as there are live chains, beyond which a snapshot is shorter;
/// merges and splits for as many as there are live chains. These are the least of each.
const LEAST_EVENTS: u64 = 20_000;
const LEAST_HISTORY: u64 = 10_000;
const CORRECTIONS: i64 = 10_000;

impl Store {
    /// When this returns, the epoch is on disk. If a write fails, nothing of the epoch is.
    pub fn commit(&mut self, draft: &Draft) -> Result<()> {
        let provenance = self.unsaved.take();
        self.write(|database| {
            let now = jiff::Timestamp::now().as_second();
            let mut epoch = EpochWriter::new(database, draft, now)?;
            epoch.write_updates(provenance.is_some())?;
            epoch.write_moves()?;
            if let Some(end) = draft.closing {
                epoch.write_entities()?;
                epoch.write_alerts()?;
                epoch.write_events(&draft.events[..end])?;
            }
            set_meta(database, "epoch", draft.totals.epoch as i64)?;
            set_meta(database, "last_entity", draft.last_entity as i64)?;
            set_meta(database, "documents", draft.totals.documents as i64)?;
            set_meta(database, "chains", draft.totals.chains as i64)?;
            if let Some(window) = self.retain {
                retention::save(database, &draft.advance, window)?;
            }
            provenance.map_or(Ok(()), |provenance| provenance.save(database))
        })
    }
}

struct EpochWriter<'a> {
    database: &'a Connection,
    draft: &'a Draft,
    number: i64,
    /// By the machine's clock.
    now: i64,
    // What every document needs is prepared once.
    select_slot: CachedStatement<'a>,
    insert_document: CachedStatement<'a>,
    insert_body: CachedStatement<'a>,
    insert_record: CachedStatement<'a>,
    insert_chain: CachedStatement<'a>,
}

impl<'a> EpochWriter<'a> {
    fn new(database: &'a Connection, draft: &'a Draft, now: i64) -> Result<Self> {
        let prepare = |sql| database.prepare_cached(sql);
        Ok(Self {
            database,
            draft,
            number: draft.totals.epoch as i64,
            now,
            select_slot: prepare("SELECT slot FROM documents WHERE key = ?")?,
            insert_document: prepare(
                "INSERT INTO documents (key, id, lang, date, source, url, title, time, checksum, sketch)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?,
            insert_body: prepare("INSERT INTO bodies VALUES (?, ?, ?)")?,
            insert_record: prepare("INSERT INTO records VALUES (?, ?)")?,
            insert_chain: prepare(
                "INSERT INTO chains (position, id, type, name, mentions, document, entity, confidence)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            )?,
        })
    }

    /// At a restart the rulings are those that the store has just sent.
    fn write_updates(&mut self, is_restart: bool) -> Result<()> {
        let mut has_rulings = self.database.prepare_cached("SELECT 1 FROM rulings")?.exists([])?;
        for (update, chains) in &self.draft.updates {
            if let Some(slot) = self.slot_of(update.key)? {
                if update.is_rescreened {
                    self.rewrite_chains(slot, chains)?;
                    continue;
                }
                self.delete_document(slot)?;
            }
            let ruling = Ruling::of(&update.entry);
            has_rulings |= ruling.is_some();
            if has_rulings && !is_restart {
                self.write_ruling(update.key, ruling)?;
            }
            if let (Entry::Document(record), Some(packed)) = (&update.entry, &update.packed) {
                self.write_document(update, record, packed, chains)?;
            }
        }
        Ok(())
    }

    fn slot_of(&mut self, key: DocKey) -> Result<Option<i64>> {
        Ok(self.select_slot.query_row([key.bytes()], first).optional()?)
    }

    fn delete_document(&self, slot: i64) -> Result<()> {
        for delete in [
            "DELETE FROM documents WHERE slot = ?",
            "DELETE FROM bodies WHERE slot = ?",
            "DELETE FROM records WHERE slot = ?",
            "DELETE FROM chains WHERE document = ?",
        ] {
            execute(self.database, delete, [slot])?;
        }
        Ok(())
    }

    fn write_document(
        &mut self,
        update: &Update,
        record: &Record,
        packed: &Packed,
        chains: &[NewChain],
    ) -> Result<()> {
        let key = update.key.bytes();
        let values: [ValueRef; 7] = [
            key[..].into(),
            (*record.id).into(),
            record.lang.as_str().into(),
            record.date.map_or(ValueRef::Null, ValueRef::Integer),
            packed.source.as_deref().into(),
            packed.url.as_deref().into(),
            packed.title.as_deref().into(),
        ];
        let checksum = checksum_of(&values, chains);
        let [key, id, lang, date, source, url, title] = values;
        let (time, checksum) = (update.time, checksum.with_time(update.time));
        let row = (key, id, lang, date, source, url, title, time, checksum, packed.sketch);
        let slot = self.insert_document.insert(row)?;
        self.insert_body.execute((slot, packed.guessed.0, &packed.body))?;
        if let Some(record) = &packed.record {
            self.insert_record.execute((slot, record))?;
        }
        self.insert_chains(slot, chains)
    }

    /// For a document of which other chains are ignored now.
    fn rewrite_chains(&mut self, slot: i64, chains: &[NewChain]) -> Result<()> {
        let select =
            "SELECT key, id, lang, date, source, url, title, time FROM documents WHERE slot = ?";
        let checksum = self.database.prepare_cached(select)?.query_row([slot], |row| {
            let values = std::array::from_fn(|column| row.get_ref_unwrap(column));
            Ok(checksum_of(&values, chains).with_time(row.get(7)?))
        })?;
        execute(
            self.database,
            "UPDATE documents SET checksum = ? WHERE slot = ?",
            [checksum, slot],
        )?;
        execute(self.database, "DELETE FROM chains WHERE document = ?", [slot])?;
        self.insert_chains(slot, chains)
    }

    fn insert_chains(&mut self, slot: i64, chains: &[NewChain]) -> Result<()> {
        for (chain, position) in chains.iter().zip(0..) {
            let [position, id, entity_type, name, mentions] = chain_values(chain, position);
            let (entity, confidence) = (chain.entity, chain.confidence);
            let row = (position, id, entity_type, name, mentions, slot, entity, confidence);
            self.insert_chain.execute(row)?;
        }
        Ok(())
    }

    /// Puts `new` in place of whatever ruling has that key, and logs the change.
    fn write_ruling(&self, key: DocKey, new: Option<Ruling>) -> Result<()> {
        let (database, key) = (self.database, key.bytes());
        let delete = "DELETE FROM rulings WHERE key = ? RETURNING ruling ->> 'id', kind, ruling";
        let old = database.prepare_cached(delete)?.query_row([key], |row| {
            Ok(Ruling { id: row.get(0)?, kind: row.get(1)?, json: row.get(2)? })
        });
        let old = old.optional()?;
        if let Some(Ruling { kind, json, .. }) = &new {
            let row = (key, json, kind, self.now, Checksum::of_ruling(kind, json));
            execute(database, "INSERT INTO rulings VALUES (?, ?, ?, ?, ?)", row)?;
        }
        let Some(Ruling { id, kind, .. }) = new.as_ref().or(old.as_ref()) else { return Ok(()) };
        let [before, after] = [&old, &new].map(|ruling| ruling.as_ref().map(|it| &it.json));
        let row = (self.number, self.now, id, kind, before, after);
        execute(database, "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)?;
        let oldest = database.last_insert_rowid() - CORRECTIONS;
        execute(database, "DELETE FROM corrections WHERE number <= ?", [oldest]).map(drop)
    }

    fn write_moves(&mut self) -> Result<()> {
        let mut update = self.database.prepare_cached(
            "UPDATE chains SET entity = ?, confidence = ? WHERE document = ? AND position = ?",
        )?;
        for moves in self.draft.moves.chunk_by(|one, other| one.0 == other.0) {
            let slot = self.slot_of(moves[0].0)?;
            for (_, position, entity, confidence) in moves {
                update.execute((entity, confidence, slot, position))?;
            }
        }
        Ok(())
    }

    fn write_entities(&self) -> Result<()> {
        let Self { database, draft, .. } = *self;
        let mut replace =
            database.prepare_cached("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        for entity in &draft.entities {
            replace.execute(params![
                entity.id,
                entity.entity_type.as_str(),
                entity.name,
                entity.watch,
                entity.chains,
                entity.names,
                entity.known,
                entity.latin,
            ])?;
        }
        // Here, both an entity that has split off and one that has merged have a name.
        let insert = "INSERT INTO history
                      VALUES (NULL, ?1, ?2, ?3, ?4, ?5, (SELECT name FROM entities WHERE id = ?3))";
        for (kind, entity, other) in &draft.history {
            execute(database, insert, (self.number, kind, entity, other, self.now))?;
        }
        let trim = "DELETE FROM history WHERE number <= (SELECT max(number) FROM history) - ?";
        execute(database, trim, [LEAST_HISTORY.max(draft.totals.chains) as i64])?;
        for entity in &draft.ended {
            execute(database, "DELETE FROM entities WHERE id = ?", [entity])?;
        }
        Ok(())
    }

    fn write_alerts(&self) -> Result<()> {
        for (watch, document, event) in &self.draft.alerts {
            let row = (self.number, watch, document.bytes(), event);
            execute(self.database, "INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }

    fn write_events(&self, events: &[u8]) -> Result<()> {
        let Self { database, draft, .. } = *self;
        let mut last = database.prepare_cached("SELECT total FROM epochs ORDER BY epoch DESC")?;
        let total = last.query_row([], first).optional()?.unwrap_or(0) + draft.event_count as i64;
        let row = (self.number, draft.lines as i64, total, seal(events));
        execute(database, "INSERT INTO epochs VALUES (?, ?, ?, ?)", row)?;
        let trim = "DELETE FROM epochs
                    WHERE epoch < (SELECT epoch FROM epochs WHERE total > ? ORDER BY epoch LIMIT 1)";
        execute(database, trim, [total - LEAST_EVENTS.max(2 * draft.totals.chains) as i64])?;
        Ok(())
    }
}

fn checksum_of(document: &[ValueRef; 7], chains: &[NewChain]) -> Checksum {
    let mut checksum = Checksum::default();
    checksum.add(document);
    for (chain, position) in chains.iter().zip(0..) {
        checksum.add(&chain_values(chain, position));
    }
    checksum
}

/// The columns that a document's checksum covers.
fn chain_values(chain: &NewChain, position: i64) -> [ValueRef<'_>; 5] {
    [
        ValueRef::Integer(position),
        (*chain.id).into(),
        chain.entity_type.as_str().into(),
        (*chain.name).into(),
        chain.mentions.as_deref().into(),
    ]
}

/// A row of `rulings`. Its JSON has its `id`.
struct Ruling {
    id: String,
    kind: String,
    json: String,
}

impl Ruling {
    fn of(entry: &Entry) -> Option<Self> {
        let Entry::Correction(correction) = entry else { return None };
        let (id, kind) = (correction.id().into(), correction.kind().into());
        Some(Self { id, kind, json: pack_correction(correction) })
    }
}
