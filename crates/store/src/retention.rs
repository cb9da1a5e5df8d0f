//! The stream's time in the folder: keeping it, and checking it before a run goes on from it.

use anyhow::{Context, Result, ensure};
use coreflow_core::keys::DocKey;
use coreflow_formats::input::format_date;
use coreflow_pipeline::retention::{Advance, Clock, Retention, Tombstone, Vote, is_far_future};
use rusqlite::Connection;

use crate::sql::{count, execute, first, meta, set_meta};
use crate::store::Store;

/// The expiry of fewer documents is not worth stopping for.
const FEW_DOCUMENTS: u64 = 10;

/// What the user asks of retention.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retain {
    pub seconds: i64,
    /// Sets the stream's time, forwards or back.
    pub stream_time: Option<i64>,
    /// The start may expire most of the stored documents.
    pub allow_expiry: bool,
}

impl Store {
    /// Gives the retention to go on with. What the user must be told is added to `notices`.
    pub fn resume_retention(
        &mut self,
        retain: Option<Retain>,
        notices: &mut Vec<String>,
    ) -> Result<Option<Retention>> {
        let Some(retain) = retain else {
            self.write(|database| {
                execute(database, "DELETE FROM meta WHERE key = 'retain'", []).map(drop)
            })?;
            return Ok(None);
        };
        let clock = self.view.read(|database| {
            let clock = choose_clock(database, retain, notices)?;
            check_expiry(database, &clock, retain)?;
            Ok(clock)
        })?;
        self.retain = Some(retain.seconds);
        self.write(|database| {
            // Undated documents and tombstones have taken their times from the clock, right or wrong.
            let undo = "UPDATE documents SET time = NULL, checksum = checksum - time
                        WHERE date IS NULL AND time > coalesce(?, time - 1)";
            execute(database, undo, [clock.now])?;
            execute(
                database,
                "DELETE FROM tombstones WHERE time > coalesce(?, time - 1)",
                [clock.now],
            )?;
            set_meta(database, "retain", retain.seconds)?;
            save_clock(database, &clock, retain.seconds)
        })?;
        let tombstones = self.view.read(tombstones)?;
        Ok(Some(Retention { seconds: retain.seconds, clock, tombstones, is_restart: true }))
    }
}

fn choose_clock(database: &Connection, retain: Retain, notices: &mut Vec<String>) -> Result<Clock> {
    let stored = meta::<String>(database, "clock")?.map(|json| serde_json::from_str(&json));
    if let Some(now) = retain.stream_time {
        let mut clock: Clock = stored.and_then(Result::ok).unwrap_or_default();
        clock.set(now);
        return Ok(clock);
    }
    let advice = "it is damaged: the stream's time cannot be read; set it with --stream-time";
    let stored: Clock = stored.transpose().context(advice)?.unwrap_or_default();
    let suspect = stored.now.filter(|now| is_far_future(*now));
    // A run without retention lets the clock fall behind.
    if suspect.is_none() && meta::<i64>(database, "retain")?.is_some() {
        return Ok(stored);
    }
    let derived = clock_of_documents(database, retain.seconds)?;
    if let Some(wrong) = suspect.filter(|_| !derived.now.is_some_and(is_far_future)) {
        notices.push(format!(
            "the stream's time was {}, which the stored documents do not bear out: it is set back",
            date(wrong),
        ));
        return Ok(derived);
    }
    Ok(if derived.now > stored.now { derived } else { stored })
}

/// As if the live documents had been the whole feed.
fn clock_of_documents(database: &Connection, window: i64) -> Result<Clock> {
    let select = "SELECT key, date FROM documents WHERE date IS NOT NULL ORDER BY slot";
    let mut clock = Clock::default();
    for row in database.prepare(select)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
        let (key, date) = row?;
        clock.tick(Vote::new(DocKey::from_bytes(key), date), window);
    }
    Ok(clock)
}

fn check_expiry(database: &Connection, clock: &Clock, retain: Retain) -> Result<()> {
    let Some(now) = clock.now.filter(|_| !retain.allow_expiry) else { return Ok(()) };
    let oldest = now.saturating_sub(retain.seconds);
    let select = "SELECT count(*) FROM documents WHERE time < ?";
    let expiring = database.query_row(select, [oldest], first::<i64>)? as u64;
    let documents = count(database, "documents")?;
    ensure!(
        expiring < FEW_DOCUMENTS || 2 * expiring <= documents,
        "this --retain would expire {expiring} of its {documents} documents, all from before {}, \
         as the stream's time is {}. Nothing was deleted; if that is meant, add --allow-expiry",
        date(oldest),
        date(now),
    );
    Ok(())
}

fn tombstones(database: &Connection) -> Result<Vec<Tombstone>> {
    let mut select = database.prepare("SELECT time, key, digest FROM tombstones ORDER BY time")?;
    let rows = select.query_map([], |row| {
        let (time, key, digest): (_, _, i64) = row.try_into()?;
        Ok(Tombstone { time, doc: DocKey::from_bytes(key), digest: digest as u64 })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub(crate) fn save(database: &Connection, advance: &Advance, window: i64) -> Result<()> {
    for Tombstone { time, doc, digest } in &advance.tombstones {
        let row = (time, doc.bytes(), *digest as i64);
        execute(database, "REPLACE INTO tombstones VALUES (?, ?, ?)", row)?;
    }
    advance.clock.as_ref().map_or(Ok(()), |clock| save_clock(database, clock, window))
}

fn save_clock(database: &Connection, clock: &Clock, window: i64) -> Result<()> {
    if let Some(now) = clock.now {
        let stamp = "UPDATE documents SET time = ?1, checksum = checksum + ?1 WHERE time IS NULL";
        execute(database, stamp, [now])?;
        execute(database, "DELETE FROM tombstones WHERE time < ?", [now.saturating_sub(window)])?;
    }
    set_meta(database, "clock", serde_json::to_string(clock)?)
}

fn date(seconds: i64) -> String {
    format_date(seconds).unwrap_or_else(|| seconds.to_string())
}
