//! Reading the table and the documents back.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use coreflow_core::correction::Correction;
use coreflow_core::document::{Document, EntityType};
use coreflow_core::keys::DocKey;
use coreflow_table::{Alerted, Body, Doc, EntityId, Heading, Line, Slot, Snapshot, Texts};
use hashbrown::HashSet;
use rusqlite::{Connection, OptionalExtension};

use crate::commit::Tombstone;
use crate::layout::{decode, decode_record, decode_rows, line_checksum};
use crate::sql::{count, first};

/// How much of the table is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// With the cached evidence, which the caller knows to hold.
    Evidence,
    Whole,
    /// Only one entity's documents, and the headings of the entities in them.
    Around(EntityId),
}

pub fn load(database: &Connection, extent: Extent) -> Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    snapshot.epoch = count(database, "epoch")?;
    snapshot.last_entity = count(database, "last_entity")?;
    snapshot.last_slot = count(database, "last_slot")?;
    let logged = database.query_row("SELECT max(epoch) FROM epochs", [], first::<Option<i64>>)?;
    ensure!(logged.unwrap_or(0) as u64 == snapshot.epoch, "it is damaged: its epochs do not agree");
    let only = if let Extent::Around(entity) = extent { Some(entity) } else { None };
    let mut docs = Vec::new();
    let mut select = database.prepare("SELECT slot, chains FROM documents ORDER BY slot")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let chains = decode_rows(row.get_ref(1)?.as_blob()?)?;
        if only.is_none() || chains.iter().any(|chain| chain.entity() == only) {
            docs.push((row.get::<_, i64>(0)?, chains));
        }
    }
    let named = docs.iter().flat_map(|(_, rows)| rows.iter()).filter_map(|row| row.entity());
    load_entities(database, only.map(|_| named.collect()), &mut snapshot)?;
    let mut select =
        database.prepare("SELECT record, iif(?, evidence, NULL) FROM records WHERE slot = ?")?;
    for (slot, rows) in docs {
        let mut found = select.query((extent == Extent::Evidence, slot))?;
        let row = found.next()?.context("it is damaged: a document's record is missing")?;
        let evidence = row.get_ref(1)?.as_blob_or_null()?;
        ensure!(
            evidence.is_some() || extent != Extent::Evidence,
            "it is damaged: evidence is missing"
        );
        let record = Arc::new(decode_record(row.get_ref(0)?.as_blob()?, evidence)?);
        let fits = record.names.len() == rows.len() && slot as Slot <= snapshot.last_slot;
        let restored = fits.then(|| snapshot.restore_document(slot as Slot, Doc { record, rows }));
        restored.flatten().context("it is damaged: its chains and entities do not agree")?;
    }
    if only.is_none() {
        let counts = [snapshot.docs.len(), snapshot.chains].map(|count| count as u64);
        let stored = [count(database, "documents")?, count(database, "chains")?];
        ensure!(counts == stored, "it is damaged: documents are missing");
        let agree = snapshot.entities().all(|entity| !entity.chains.is_empty());
        ensure!(agree, "it is damaged: its chains and entities do not agree");
        load_lines(database, &mut snapshot)?;
    }
    Ok(snapshot)
}

fn load_entities(
    database: &Connection,
    only: Option<HashSet<EntityId>>,
    snapshot: &mut Snapshot,
) -> Result<()> {
    let ids = only.map(|ids| serde_json::to_string(&Vec::from_iter(ids.iter().map(|id| id.0))));
    let ids = ids.transpose()?;
    let narrowing =
        ids.as_ref().map_or("?1 IS NULL", |_| "id IN (SELECT value FROM json_each(?1))");
    let select =
        format!("SELECT id, type, name, latin, watch, known FROM entities WHERE {narrowing}");
    let mut select = database.prepare(&select)?;
    let mut rows = select.query([ids])?;
    while let Some(row) = rows.next()? {
        let id = EntityId(row.get::<_, i64>(0)? as u64);
        ensure!(
            id.0 <= snapshot.last_entity,
            "it is damaged: its chains and entities do not agree"
        );
        let heading = Heading {
            entity_type: EntityType::parse(row.get_ref(1)?.as_str()?),
            name: row.get(2)?,
            latin: row.get(3)?,
            watch: row.get(4)?,
            known: row.get(5)?,
        };
        snapshot.restore_entity(id, heading);
    }
    Ok(())
}

fn load_lines(database: &Connection, snapshot: &mut Snapshot) -> Result<()> {
    let mut select = database.prepare("SELECT line, made, checksum FROM lines")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let json = row.get_ref(0)?.as_str()?;
        let is_whole = line_checksum(json) == row.get::<_, i64>(2)?;
        ensure!(is_whole, "it is damaged: a correction fails its checksum");
        let correction: Arc<Correction> = serde_json::from_str(json).context("it is damaged")?;
        snapshot.lines.insert(DocKey::of(&correction.id), Line { correction, made: row.get(1)? });
    }
    Ok(())
}

/// What retention goes by for each document, in the order of their slots.
pub fn times(database: &Connection) -> Result<Vec<Option<i64>>> {
    let mut select = database.prepare("SELECT time FROM documents ORDER BY slot")?;
    Ok(select.query_map([], first)?.collect::<Result<_, _>>()?)
}

/// `None` if the document has gone since its slot was read.
pub fn body(database: &Connection, slot: Slot) -> Result<Option<Body>> {
    let mut select = database.prepare_cached("SELECT body FROM bodies WHERE slot = ?")?;
    let bytes = select.query_row([slot as i64], first).optional()?;
    Ok(bytes.map(|bytes| Body { bytes: Arc::new(bytes), is_sealed: true, terms: Arc::default() }))
}

/// As [`body`], with the chains that it was resolved by.
pub fn document(database: &Connection, slot: Slot) -> Result<Option<Document>> {
    let opened = body(database, slot)?.map(|body| body.open().context("it is damaged"));
    Ok(opened.transpose()?.map(|(document, _)| document))
}

/// The texts as of one transaction.
pub struct Stored<'a>(pub &'a Connection);

impl Texts for Stored<'_> {
    fn document(&self, slot: Slot) -> Result<Option<Document>> {
        document(self.0, slot)
    }
}

pub fn alerted(database: &Connection) -> Result<Vec<(DocKey, Alerted)>> {
    let mut select = database.prepare("SELECT document, alerted FROM alerted")?;
    let read = |row: &rusqlite::Row| {
        Ok((DocKey::from_bytes(row.get(0)?), decode(row.get_ref(1)?.as_blob()?)?))
    };
    select.query_and_then([], read)?.collect()
}

/// The oldest first.
pub fn tombstones(database: &Connection) -> Result<Vec<Tombstone>> {
    let mut select = database.prepare("SELECT time, key, digest FROM tombstones ORDER BY time")?;
    let rows = select.query_map([], |row| {
        let (time, key, digest): (_, _, i64) = row.try_into()?;
        Ok(Tombstone { time, doc: DocKey::from_bytes(key), digest: digest as u64 })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
