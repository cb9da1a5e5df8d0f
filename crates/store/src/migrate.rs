//! Bringing a database of format 1 to format 2.

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension};
use serde::Deserialize;
use serde_json::Value;

use crate::checksum::{Checksum, Visit, scan_unchecked};
use crate::sql::first;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::packing::unseal;
use coreflow_pipeline::sketch::sketch;

pub fn is_needed(database: &Connection) -> Result<bool> {
    // Format 1 left this at 0.
    Ok(database.query_row("PRAGMA user_version", [], first::<i64>)? == 0)
}

/// To be called within a transaction.
pub fn from_format_1(database: &Connection) -> Result<()> {
    database.execute_batch(include_str!("format-1-to-2.sql"))?;
    describe_documents(database)?;
    name_ruled_chains(database)?;
    add_checksums(database)
}

/// Also checks each id against its key and its body, before a checksum vouches for it.
fn describe_documents(database: &Connection) -> Result<()> {
    #[derive(Deserialize)]
    struct Body {
        id: String,
        title: Option<String>,
        text: String,
    }

    let mut update = database.prepare(
        "UPDATE documents SET title = ?, sketch = ? WHERE slot = ? AND id = ? AND key = ?",
    )?;
    let mut select = database.prepare("SELECT slot, body FROM bodies")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let slot: i64 = row.get(0)?;
        let body = unseal(row.get_ref(1)?.as_blob()?).context("it is damaged")?;
        let Body { id, title, text } = serde_json::from_slice(&body).context("it is damaged")?;
        let updated = update.execute((title, sketch(&text), slot, &id, DocKey::of(&id).bytes()))?;
        ensure!(updated == 1, "it is damaged: the document {id:?} has another id in its row");
    }
    Ok(())
}

/// A new tagger numbers a document's chains differently, and a name still finds the one meant.
fn name_ruled_chains(database: &Connection) -> Result<()> {
    let mut name_of = database.prepare(
        "SELECT name FROM documents JOIN chains ON document = slot WHERE key = ? AND chains.id = ?",
    )?;
    let mut select = database.prepare("SELECT key, ruling FROM rulings")?;
    let rulings = select.query_map([], |row| <(Vec<u8>, String)>::try_from(row))?;
    let mut update =
        database.prepare("UPDATE rulings SET ruling = ?, checksum = ? WHERE key = ?")?;
    for (key, json) in rulings.collect::<Result<Vec<_>, _>>()? {
        let damaged = "it is damaged: a ruling cannot be read";
        let mut ruling: Value = serde_json::from_str(&json).context(damaged)?;
        for chain in ruling.get_mut("chains").and_then(Value::as_array_mut).context(damaged)? {
            let ids = chain["doc"].as_str().zip(chain["chain"].as_str());
            let (doc, id) = ids.context(damaged)?;
            let name = name_of.query_row((DocKey::of(doc).bytes(), id), first::<String>);
            if let Some(name) = name.optional()? {
                chain["name"] = name.into();
            }
        }
        let json = ruling.to_string();
        update.execute((&json, Checksum::of_ruling("ruling", &json), key))?;
    }
    Ok(())
}

fn add_checksums(database: &Connection) -> Result<()> {
    let mut checksums = Vec::new();
    scan_unchecked(database, |item| {
        if let Visit::Document(document, checksum) = item {
            checksums.push((checksum, document.slot));
        }
        Ok(())
    })?;
    let mut update = database.prepare("UPDATE documents SET checksum = ? WHERE slot = ?")?;
    for row in checksums {
        update.execute(row)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::folder::open_for_writing;

    fn format_1_after(sql: &str) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/state-1");
        for file in ["FORMAT", "coreflow.sqlite"] {
            std::fs::copy(fixture.join(file), folder.path().join(file)).unwrap();
        }
        Connection::open(folder.path().join("coreflow.sqlite"))
            .unwrap()
            .execute_batch(sql)
            .unwrap();
        folder
    }

    fn texts(folder: &Path, sql: &str) -> Vec<String> {
        let (database, _lock) = open_for_writing(folder).unwrap();
        let mut select = database.prepare(sql).unwrap();
        select.query_map([], first).unwrap().map(Result::unwrap).collect()
    }

    fn format_of(folder: &Path) -> String {
        std::fs::read_to_string(folder.join("FORMAT")).unwrap()
    }

    #[test]
    fn a_migrated_folder_has_the_columns_and_indexes_of_a_new_one() {
        let sql = "SELECT concat_ws(' ', s.name, c.name, c.type, c.[notnull], c.dflt_value, c.pk)
                   FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY s.name, cid";
        let (old, new) = (format_1_after(""), tempfile::tempdir().unwrap());
        assert_eq!(texts(old.path(), sql), texts(new.path(), sql));
        assert_eq!(format_of(old.path()), "coreflow state 2\n");
    }

    #[test]
    fn rulings_get_the_names_of_the_chains_that_are_there() {
        let chains = r#"[{"doc":"harbour-en","chain":"c1"},{"doc":"absent","chain":"c1"}]"#;
        let folder = format_1_after(&format!(
            r#"DELETE FROM rulings;
               INSERT INTO rulings VALUES (x'00', '{{"id":"r","same":true,"chains":{chains}}}')"#
        ));
        let names = "SELECT ruling -> '$.chains[0].name' || (ruling -> '$.chains[1].name' IS NULL) FROM rulings";
        assert_eq!(texts(folder.path(), names), [r#""Lucia Fenmore"1"#]);
    }

    #[test]
    fn titles_come_out_of_the_bodies() {
        let body =
            coreflow_pipeline::packing::seal(br#"{"id":"harbour-en","title":"Port","text":""}"#);
        let hex: String = body.iter().map(|byte| format!("{byte:02x}")).collect();
        let folder = format_1_after(&format!(
            "UPDATE bodies SET body = x'{hex}'
             WHERE slot = (SELECT slot FROM documents WHERE id = 'harbour-en')"
        ));
        assert_eq!(
            texts(folder.path(), "SELECT title FROM documents WHERE id = 'harbour-en'"),
            ["Port"]
        );
    }

    #[test]
    fn a_damaged_folder_stays_in_format_1() {
        let folder =
            format_1_after("UPDATE documents SET id = 'iarbour-en' WHERE id = 'harbour-en'");
        let error = open_for_writing(folder.path()).err().unwrap();
        assert!(error.to_string().contains("damaged"), "{error}");
        assert_eq!(format_of(folder.path()), "coreflow state 1\n");
        assert!(
            is_needed(&Connection::open(folder.path().join("coreflow.sqlite")).unwrap()).unwrap()
        );
    }

    #[test]
    fn a_migration_that_was_cut_short_is_made_again() {
        let folder = format_1_after("");
        std::fs::write(folder.path().join("FORMAT"), "coreflow state 2\n").unwrap();
        assert!(!texts(folder.path(), "SELECT id FROM documents WHERE sketch NOT NULL").is_empty());
    }
}
