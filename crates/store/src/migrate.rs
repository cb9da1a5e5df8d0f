//! Bringing a database of format 1 or 2 to format 3.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use coreflow_core::body::{self, Guessed};
use coreflow_core::correction::Correction;
use coreflow_core::document::{EntityType, Line};
use coreflow_core::keys::DocKey;
use coreflow_core::sketch::Sketch;
use coreflow_core::text::index_terms;
use coreflow_formats::input::{self, Frame};
use coreflow_names::name_table::spelling;
use coreflow_resolve::Record;
use coreflow_resolve::record::Header;
use coreflow_table::{Alerted, Doc, EntityId, Row, seal, unseal};
use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::commit::{insert_document, insert_line};
use crate::layout::encode;
use crate::sql::{execute, first, meta};

const OLD_TABLES: [&str; 12] = [
    "meta",
    "documents",
    "bodies",
    "records",
    "rulings",
    "corrections",
    "chains",
    "entities",
    "history",
    "epochs",
    "alerts",
    "tombstones",
];
const OLD_INDEXES: [&str; 3] = ["documents_without_time", "history_by_entity", "history_by_other"];

/// What holds as it is. The fingerprints do not, so that every document is read again.
const COPY: &str = "
    INSERT INTO meta SELECT * FROM old_meta WHERE key NOT IN ('fingerprint', 'annotation', 'clock');
    INSERT INTO meta SELECT 'now', value ->> 'now' FROM old_meta
        WHERE key = 'clock' AND json_valid(value) AND value ->> 'now' IS NOT NULL;
    INSERT INTO meta SELECT 'fingerprint', 'none' FROM old_meta WHERE key = 'fingerprint';
    INSERT INTO meta SELECT 'mentions', 'true' FROM old_meta
        WHERE key = 'fingerprint' AND value LIKE '%+mentions';
    INSERT INTO meta SELECT 'last_slot', coalesce(max(slot), 0) FROM old_documents;
    INSERT INTO entities SELECT id, type, name, latin, watch, known FROM old_entities;
    INSERT INTO history SELECT number, epoch, kind, entity, other, made, name, NULL FROM old_history;
    INSERT INTO alerts SELECT number, epoch, watch, document, lang, event
        FROM old_alerts JOIN old_documents ON key = document;";

pub fn is_needed(database: &Connection) -> Result<bool> {
    Ok(version(database)? < 3)
}

/// Format 1 left this at 0.
fn version(database: &Connection) -> Result<i64> {
    Ok(database.query_row("PRAGMA user_version", [], first)?)
}

/// To be called within a transaction.
pub fn migrate(database: &Connection) -> Result<()> {
    let is_first = version(database)? == 0;
    if is_first {
        database.execute_batch(include_str!("format-1-to-2.sql"))?;
    }
    let renames = OLD_TABLES.map(|table| format!("ALTER TABLE {table} RENAME TO old_{table};"));
    database.execute_batch(&renames.concat())?;
    database
        .execute_batch(&OLD_INDEXES.map(|it| format!("DROP INDEX IF EXISTS {it};")).concat())?;
    database.execute_batch(include_str!("schema.sql"))?;
    database.execute_batch(COPY)?;
    copy_documents(database).context("it is damaged")?;
    copy_corrections(database, is_first).context("it is damaged")?;
    copy_events(database).context("it is damaged")?;
    // A damaged folder is refused before anything of it is lost.
    crate::load::load(database, crate::load::Extent::Whole)?;
    Ok(database
        .execute_batch(&OLD_TABLES.map(|table| format!("DROP TABLE old_{table};")).concat())?)
}

fn copy_documents(database: &Connection) -> Result<()> {
    let mut select = database.prepare(
        "SELECT slot, id, time, guessed, body FROM old_documents JOIN old_bodies USING (slot) ORDER BY slot",
    )?;
    let mut select_chains = database.prepare(
        "SELECT id, type, name, entity, confidence, mentions FROM old_chains
        WHERE document = ? ORDER BY position",
    )?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (slot, id, time, guessed, sealed): (i64, String, _, u8, Vec<u8>) = row.try_into()?;
        let frame = Frame::of_line("a stored document", 1, unseal(&sealed)?);
        let document =
            match input::parse(&frame, &input::Options::default(), |_, _, _| Vec::new()).pop() {
                Some(Ok(Line::Document(document))) => document,
                _ => bail!("the document {id:?} cannot be read"),
            };
        ensure!(document.id == id, "the document {:?} has another id in its row", document.id);
        let chains = select_chains.query_map([slot], |row| row.try_into())?;
        let chains: Vec<(String, String, String, i64, i16, Option<String>)> =
            chains.collect::<Result<_, _>>()?;
        let bytes =
            body::encode(&document, Guessed { chains: guessed & 1 != 0, lang: guessed & 2 != 0 });
        let mut header = Header::new(&document, chains.iter().map(|it| &*it.0), xxh3_64(&bytes));
        if chains.iter().any(|chain| chain.5.is_some()) {
            let mentions =
                chains.iter().map(|it| serde_json::from_str(it.5.as_deref().unwrap_or("[]")));
            header.mentions = mentions.collect::<Result<_, _>>()?;
        }
        let names = chains.iter().map(|it| spelling(&it.2, &EntityType::parse(&it.1), header.lang));
        let names = names.collect();
        let record = Arc::new(Record::new(header, names, Default::default()));
        let rows = chains.iter().map(|chain| Row::new(EntityId(chain.3 as u64), chain.4)).collect();
        let body = (&*seal(&bytes), &*index_terms(&document));
        insert_document(database, (slot as u64, &Doc { record, rows }), time, None, body)?;
    }
    Ok(())
}

fn copy_corrections(database: &Connection, is_first: bool) -> Result<()> {
    let mut name_of = database.prepare(
        "SELECT name FROM old_documents JOIN old_chains ON document = slot
        WHERE key = ? AND old_chains.id = ?",
    )?;
    let mut select = database.prepare("SELECT ruling, made FROM old_rulings")?;
    for row in select.query_map([], |row| <(String, Option<i64>)>::try_from(row))? {
        let (json, made) = row?;
        let mut old: Value = serde_json::from_str(&json)?;
        // A new tagger numbers a document's chains differently, and a name still finds the one meant.
        let chains = old.get_mut("chains").and_then(Value::as_array_mut).filter(|_| is_first);
        for chain in chains.into_iter().flatten() {
            let ids = chain["doc"].as_str().zip(chain["chain"].as_str());
            let (doc, id) = ids.context("a ruling cannot be read")?;
            let name = name_of.query_row((DocKey::of(doc).bytes(), id), first::<String>);
            chain["name"] = json!(name.optional()?);
        }
        insert_line(database, &correction_of(old)?, made)?;
    }
    let mut select =
        database.prepare("SELECT number, epoch, made, id, before, after FROM old_corrections")?;
    for row in select.query_map([], |row| row.try_into())? {
        let (number, epoch, made, id, before, after): (i64, i64, i64, String, _, _) = row?;
        let convert = |json: Option<String>| {
            json.map(|json| anyhow::Ok(correction_of(serde_json::from_str(&json)?)?.to_json()))
                .transpose()
        };
        let row = (number, epoch, made, id, convert(before)?, convert(after)?);
        execute(database, "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?)", row)?;
    }
    Ok(())
}

/// The earlier formats kept the fields of each kind of line side by side.
fn correction_of(mut old: Value) -> Result<Correction> {
    let line = match old["same"].as_bool() {
        Some(true) => json!({"id": old["id"], "same": old["chains"]}),
        Some(false) => json!({"id": old["id"], "different": old["chains"]}),
        None if old["name"].is_null() => json!({"id": old["id"], "ignore": old["names"]}),
        None => {
            old["type"] = old["entity_type"].get("Other").unwrap_or(&old["entity_type"]).clone();
            json!({"id": old["id"], "known": old})
        }
    };
    serde_json::from_value(line).context("a ruling cannot be read")
}

/// Takes the alerts out of the events, and with them the text of deleted documents.
fn copy_events(database: &Connection) -> Result<()> {
    let mut select = database.prepare("SELECT epoch, total, events FROM old_epochs")?;
    for row in select.query_map([], |row| <(i64, i64, Vec<u8>)>::try_from(row))? {
        let (epoch, total, sealed) = row?;
        let events = unseal(&sealed)?;
        let lines = events.split_inclusive(|byte| *byte == b'\n');
        let kept: Vec<_> = lines.filter(|line| !line.starts_with(br#"{"event":"alert""#)).collect();
        execute(
            database,
            "INSERT INTO epochs VALUES (?, ?, ?)",
            (epoch, total, seal(&kept.concat())),
        )?;
    }
    let mut select = database.prepare(
        "SELECT document, watch, document IN (SELECT key FROM old_documents) FROM old_alerts",
    )?;
    let mut by_doc = HashMap::<([u8; 16], bool), HashSet<DocKey>>::new();
    for row in select.query_map([], |row| <([u8; 16], String, bool)>::try_from(row))? {
        let (doc, watch, is_live) = row?;
        by_doc.entry((doc, is_live)).or_default().insert(DocKey::of(&watch));
    }
    let now = meta(database, "now")?;
    for ((doc, is_live), watches) in by_doc {
        // Its text is not known any more, so any document with its id counts as a copy.
        let alerted = Alerted { watches, gone: (!is_live).then(|| (Sketch::of(""), now)) };
        execute(database, "INSERT INTO alerted VALUES (?, ?)", (doc, encode(&alerted)))?;
    }
    Ok(())
}
