//! The state folder: an SQLite database that takes each epoch in one transaction.
//!
//! It holds the live documents and rulings, the table of ids and the recent events. The dataflow's
//! own state is not stored: a restart computes it again from the documents' cached records.

mod commit;
mod folder;
mod log;
pub mod query;
mod restore;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

pub use self::commit::Draft;
use coreflow_pipeline::config::Origin;
use coreflow_pipeline::packing::{Guessed, Packed, Stored};
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::retention::Clock;

/// The folder as its one writer holds it.
pub struct Store {
    view: View,
    fingerprint: String,
    origin: Origin,
    _lock: File,
}

/// The folder as a reader sees it. Within [`View::read`], that is one closed epoch.
pub struct View {
    folder: PathBuf,
    database: Connection,
}

impl Store {
    pub fn open(folder: &Path, reader: &Reader) -> Result<Self> {
        let (database, lock) = folder::open_for_writing(folder).map_err(blame(folder))?;
        Ok(Self {
            view: View { folder: folder.to_owned(), database },
            fingerprint: reader.fingerprint(),
            origin: reader.dataflow.origin.clone(),
            _lock: lock,
        })
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Whether the documents were resolved under another dataflow file, model or build.
    pub fn is_outdated(&self) -> Result<bool> {
        let stored: Option<String> = self.view.read(|database| meta(database, "fingerprint"))?;
        Ok(stored.is_some_and(|stored| stored != self.fingerprint))
    }

    pub fn clock(&self) -> Result<Clock> {
        self.view.read(clock)
    }
}

impl View {
    pub fn open(folder: &Path) -> Result<Self> {
        let database = folder::open_for_reading(folder).map_err(blame(folder))?;
        Ok(Self { folder: folder.to_owned(), database })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn epoch(&self) -> Result<u64> {
        self.read(|database| count(database, "epoch"))
    }

    /// Runs queries in one transaction, and names the folder if they fail.
    pub fn read<T>(&self, queries: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let read = || queries(&*self.database.unchecked_transaction()?);
        read().map_err(blame(&self.folder))
    }
}

pub fn meta<Value: FromSql>(database: &Connection, key: &str) -> Result<Option<Value>> {
    let mut select = database.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
    Ok(select.query_row([key], folder::first).optional()?)
}

pub fn count(database: &Connection, key: &str) -> Result<u64> {
    Ok(meta::<i64>(database, key)?.unwrap_or(0) as u64)
}

fn clock(database: &Connection) -> Result<Clock> {
    let Some(json) = meta::<String>(database, "clock")? else { return Ok(Clock::default()) };
    serde_json::from_str(&json).context("it is damaged: the stream's time cannot be read")
}

/// Says which folder failed and, for SQLite's terse codes, what that means.
fn blame(folder: &Path) -> impl Fn(Error) -> Error {
    move |error| {
        let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
        let error = match code {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                error.context("it is damaged")
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                error.context("the disk is full or failing; every closed epoch is safe")
            }
            _ => error,
        };
        error.context(format!("state folder {}", folder.display()))
    }
}
