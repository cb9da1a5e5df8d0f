//! Bringing a consumer up to date: the events since its epoch, or else the whole table.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;

use super::folder::first;
use super::{View, count};
use coreflow_pipeline::packing::unseal;
use coreflow_pipeline::registry::{Confidence, Event};

impl View {
    /// Writes the events after the epoch `since`; or a snapshot, if it is `None` or beyond the
    /// horizon. Gives the last epoch. No line of this run is dealt with by them, so `lines` is 0.
    pub fn catch_up(&self, since: Option<u64>, out: &mut dyn Write) -> Result<u64> {
        self.read(|database| {
            let epoch = count(database, "epoch")?;
            ensure!(
                since <= Some(epoch),
                "it has only reached epoch {epoch}, so the epoch asked for is of another folder"
            );
            let oldest: Option<i64> =
                database.query_row("SELECT min(epoch) FROM epochs", [], first)?;
            match since.filter(|since| oldest <= Some(*since as i64 + 1)) {
                Some(since) => write_epochs(database, since, out)?,
                None => write_snapshot(database, epoch, out)?,
            }
            Ok(epoch)
        })
    }
}

fn write_epochs(database: &Connection, since: u64, mut out: &mut dyn Write) -> Result<()> {
    let select = "SELECT epoch, events FROM epochs WHERE epoch > ? ORDER BY epoch";
    let mut select = database.prepare_cached(select)?;
    let mut rows = select.query([since as i64])?;
    while let Some(row) = rows.next()? {
        out.write_all(&unseal(row.get_ref(1)?.as_blob()?).context("it is damaged")?)?;
        Event::Epoch { epoch: row.get::<_, i64>(0)? as u64, lines: 0 }.write(&mut out)?;
    }
    Ok(())
}

fn write_snapshot(database: &Connection, epoch: u64, mut out: &mut dyn Write) -> Result<()> {
    Event::Snapshot { epoch }.write(&mut out)?;
    let mut select = database.prepare("SELECT id, type, name, watch FROM entities")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let (entity_type, name) = (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
        let watch = row.get_ref(3)?.as_str_or_null()?;
        Event::Entity { epoch, entity: row.get(0)?, entity_type, name, watch }.write(&mut out)?;
    }
    let mut select = database.prepare(
        "SELECT documents.id, chains.id, position, entity, chains.type, chains.name, confidence,
                watch, mentions
         FROM chains JOIN documents ON slot = document JOIN entities ON entities.id = entity
         ORDER BY document, position",
    )?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let mentions = row.get_ref(8)?.as_str_or_null()?.map(serde_json::from_str::<Vec<_>>);
        let event = Event::Assign {
            epoch,
            doc: row.get_ref(0)?.as_str()?,
            chain: row.get_ref(1)?.as_str()?,
            position: row.get(2)?,
            entity: row.get(3)?,
            entity_type: row.get_ref(4)?.as_str()?,
            name: row.get_ref(5)?.as_str()?,
            confidence: Confidence(row.get(6)?),
            watch: row.get_ref(7)?.as_str_or_null()?,
            mentions: &mentions.transpose()?.unwrap_or_default(),
        };
        event.write(&mut out)?;
    }
    Ok(Event::Epoch { epoch, lines: 0 }.write(&mut out)?)
}
