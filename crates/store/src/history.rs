//! What has happened before: the changes to corrections with the actions that made them, and the
//! merges that old ids lead through.

use anyhow::{Context, Result};
use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_table::actions::{Moved, Summary};
use coreflow_table::{Claim, EntityId};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::layout::decode;
use crate::sql::{execute, first};

/// An action that has been carried out.
pub struct Performed {
    pub key: Option<String>,
    pub summary: Summary,
    /// Those of its undo.
    pub claims: Vec<Claim>,
    pub moved: Vec<Moved>,
}

/// One epoch's changes to the corrections in force.
pub struct Batch {
    pub number: i64,
    pub epoch: u64,
    /// By the machine's clock.
    pub made: i64,
    pub changes: Vec<Change>,
    /// Unless the lines came as input.
    pub summary: Option<Summary>,
    pub claims: Vec<Claim>,
    /// False if the earliest of its changes may have been dropped from the history.
    pub is_whole: bool,
}

#[derive(Serialize)]
pub struct Change {
    pub id: String,
    pub before: Option<Correction>,
    pub after: Option<Correction>,
}

/// The last merge of an entity that has ended.
pub struct Merged {
    pub number: i64,
    pub into: EntityId,
    pub name: Option<String>,
    /// See [`coreflow_table::Merge::chains`]. Earlier formats kept none.
    pub chains: Vec<(DocKey, u32)>,
}

impl Performed {
    pub(crate) fn write(&self, database: &Connection, epoch: i64) -> Result<()> {
        let (summary, claims) =
            (serde_json::to_string(&self.summary)?, serde_json::to_string(&self.claims)?);
        let row = (epoch, &self.key, summary, claims, serde_json::to_string(&self.moved)?);
        execute(database, "INSERT INTO actions VALUES (?, ?, ?, ?, ?)", row).map(drop)
    }
}

/// The epoch of the action that had this key, and what it moved.
pub fn answered(database: &Connection, key: &str) -> Result<Option<(u64, Vec<Moved>)>> {
    let mut select = database.prepare_cached("SELECT epoch, moved FROM actions WHERE key = ?")?;
    let found = select.query_row([key], |row| <(i64, String)>::try_from(row)).optional()?;
    found.map(|(epoch, moved)| Ok((epoch as u64, serde_json::from_str(&moved)?))).transpose()
}

/// Those of a range of epochs, in order.
pub fn batches(database: &Connection, epochs: std::ops::RangeInclusive<u64>) -> Result<Vec<Batch>> {
    fn json<Value: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> Result<Option<Value>> {
        let text = row.get_ref(column)?.as_str_or_null()?;
        text.map(serde_json::from_str).transpose().context("it is damaged")
    }
    let oldest =
        database.query_row("SELECT min(number) FROM corrections", [], first::<Option<i64>>)?;
    let mut select = database.prepare_cached(
        "SELECT number, epoch, made, id, before, after, summary, claims
        FROM corrections LEFT JOIN actions USING (epoch)
        WHERE epoch BETWEEN ? AND ? ORDER BY number",
    )?;
    let bounds = [epochs.start(), epochs.end()].map(|&epoch| epoch.min(i64::MAX as u64) as i64);
    let (mut rows, mut batches) = (select.query(bounds)?, Vec::<Batch>::new());
    while let Some(row) = rows.next()? {
        let (number, epoch) = (row.get(0)?, row.get::<_, i64>(1)? as u64);
        let change = Change { id: row.get(3)?, before: json(row, 4)?, after: json(row, 5)? };
        match batches.last_mut().filter(|last| last.epoch == epoch) {
            Some(last) => last.changes.push(change),
            None => batches.push(Batch {
                number,
                epoch,
                made: row.get(2)?,
                changes: vec![change],
                summary: json(row, 6)?,
                claims: json(row, 7)?.unwrap_or_default(),
                is_whole: number == 1 || Some(number) != oldest,
            }),
        }
    }
    Ok(batches)
}

/// Of the merges up to an epoch, and after the one with that number.
pub fn merged(
    database: &Connection,
    entity: EntityId,
    epoch: u64,
    after: i64,
) -> Result<Option<Merged>> {
    let mut select = database.prepare_cached(
        "SELECT number, other, name, chains FROM history
        WHERE entity = ? AND kind = 'merge' AND epoch <= ? AND number > ? ORDER BY number DESC",
    )?;
    let mut rows = select.query((entity.0 as i64, epoch as i64, after))?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let chains = row.get_ref(3)?.as_blob_or_null()?.map(decode).transpose()?.unwrap_or_default();
    let into = EntityId(row.get::<_, i64>(1)? as u64);
    Ok(Some(Merged { number: row.get(0)?, into, name: row.get(2)?, chains }))
}
