//! Bringing a consumer up to date: the events since its epoch, or else the whole table.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use coreflow_table::{Event, unseal};
use rusqlite::Connection;

use crate::load::{Extent, load};
use crate::sql::{count, first};

/// Writes the events after the epoch `since`; or a snapshot, if it is `None` or beyond the horizon.
/// Gives the last epoch. No line of this run is dealt with by them, so `lines` is 0.
pub fn catch_up(database: &Connection, since: Option<u64>, mut out: &mut dyn Write) -> Result<u64> {
    let epoch = count(database, "epoch")?;
    ensure!(
        since <= Some(epoch),
        "it has only reached epoch {epoch}, so the epoch asked for is of another folder"
    );
    let oldest: Option<i64> = database.query_row("SELECT min(epoch) FROM epochs", [], first)?;
    let Some(since) = since.filter(|since| oldest <= Some(*since as i64 + 1)) else {
        load(database, Extent::Whole)?.events().try_for_each(|event| event.write(&mut out))?;
        // The table cannot stand in for the alerts that were missed.
        close_epoch(database, since.unwrap_or(epoch), epoch, out)?;
        return Ok(epoch);
    };
    let select = "SELECT epoch, events FROM epochs WHERE epoch > ? ORDER BY epoch";
    let mut select = database.prepare_cached(select)?;
    let mut rows = select.query([since as i64])?;
    while let Some(row) = rows.next()? {
        out.write_all(&unseal(row.get_ref(1)?.as_blob()?).context("it is damaged")?)?;
        let epoch = row.get::<_, i64>(0)? as u64;
        close_epoch(database, epoch - 1, epoch, out)?;
    }
    Ok(epoch)
}

/// Writes the alerts after one epoch and up to another, and then the end of that one.
fn close_epoch(
    database: &Connection,
    after: u64,
    epoch: u64,
    mut out: &mut dyn Write,
) -> Result<()> {
    let select = "SELECT event FROM alerts WHERE epoch > ? AND epoch <= ? ORDER BY epoch, number";
    let mut select = database.prepare_cached(select)?;
    for alert in select.query_map([after as i64, epoch as i64], first::<String>)? {
        writeln!(out, "{}", alert?)?;
    }
    Ok(Event::Epoch { epoch, lines: 0 }.write(&mut out)?)
}
