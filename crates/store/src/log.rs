//! Bringing a consumer up to date: the events since its epoch, or else the whole table.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use coreflow_pipeline::packing::unseal;
use coreflow_pipeline::registry::{Confidence, EntityId, Event, Heading};
use hashbrown::HashMap;
use rusqlite::Connection;

use crate::checksum::{Visit, scan};
use crate::sql::{count, first};

/// Writes the events after the epoch `since`; or a snapshot, if it is `None` or beyond the horizon.
/// Gives the last epoch. No line of this run is dealt with by them, so `lines` is 0.
pub fn catch_up(database: &Connection, since: Option<u64>, out: &mut dyn Write) -> Result<u64> {
    let epoch = count(database, "epoch")?;
    ensure!(
        since <= Some(epoch),
        "it has only reached epoch {epoch}, so the epoch asked for is of another folder"
    );
    let oldest: Option<i64> = database.query_row("SELECT min(epoch) FROM epochs", [], first)?;
    match since.filter(|since| oldest <= Some(*since as i64 + 1)) {
        Some(since) => write_epochs(database, since, out)?,
        None => write_snapshot(database, epoch, since, out)?,
    }
    Ok(epoch)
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

/// With the alerts after `since`, which the table cannot stand in for.
fn write_snapshot(
    database: &Connection,
    epoch: u64,
    since: Option<u64>,
    mut out: &mut dyn Write,
) -> Result<()> {
    Event::Snapshot { epoch }.write(&mut out)?;
    let mut labelled = HashMap::new();
    each_entity(database, |entity, heading, _| {
        if heading.watch.or(heading.known).is_some() {
            labelled
                .insert(entity.0, [heading.watch, heading.known].map(|id| id.map(String::from)));
        }
        Ok(heading.event(epoch, entity).write(&mut out)?)
    })?;
    scan(database, |item| {
        let Visit::Chain(document, chain) = item else { return Ok(()) };
        let mentions = chain.mentions.map(serde_json::from_str::<Vec<_>>).transpose();
        let event = Event::Assign {
            epoch,
            doc: document.id,
            chain: chain.id,
            position: chain.position,
            entity: EntityId(chain.entity),
            entity_type: chain.entity_type,
            name: chain.name,
            confidence: Confidence(chain.confidence),
            watch: labelled.get(&chain.entity).and_then(|[watch, _]| watch.as_deref()),
            known: labelled.get(&chain.entity).and_then(|[_, known]| known.as_deref()),
            mentions: &mentions.context("it is damaged")?.unwrap_or_default(),
        };
        Ok(event.write(&mut out)?)
    })?;
    let mut select =
        database.prepare("SELECT event FROM alerts WHERE epoch > ? ORDER BY number")?;
    for alert in select.query_map([since.map(|since| since as i64)], first::<String>)? {
        writeln!(out, "{}", alert?)?;
    }
    Ok(Event::Epoch { epoch, lines: 0 }.write(&mut out)?)
}

/// Visits each entity with its count of chains.
pub(crate) fn each_entity(
    database: &Connection,
    mut visit: impl FnMut(EntityId, Heading, i64) -> Result<()>,
) -> Result<()> {
    let mut select =
        database.prepare("SELECT id, type, name, latin, watch, known, chains FROM entities")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let heading = Heading {
            entity_type: row.get_ref(1)?.as_str()?,
            name: row.get_ref(2)?.as_str()?,
            latin: row.get_ref(3)?.as_str_or_null()?,
            watch: row.get_ref(4)?.as_str_or_null()?,
            known: row.get_ref(5)?.as_str_or_null()?,
        };
        visit(EntityId(row.get::<_, i64>(0)? as u64), heading, row.get(6)?)?;
    }
    Ok(())
}
