//! The folder as a reader sees it.

use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use coreflow_core::document::Document;
use coreflow_table::{Slot, Texts};
use rusqlite::{Connection, ErrorCode};
use tempfile::SpooledTempFile;

use crate::folder::{self, Protection};
use crate::sql::count;

/// An answer beyond this size waits for its reader in a file.
const SPOOL_BYTES: usize = 1 << 20;

/// Within [`View::read`], it shows one closed epoch.
pub struct View {
    pub(crate) folder: PathBuf,
    pub(crate) database: Connection,
    pub(crate) protection: Protection,
}

impl View {
    pub fn open(folder: &Path) -> Result<Self> {
        let (database, protection) = folder::open_for_reading(folder).map_err(blame(folder))?;
        Ok(Self { folder: folder.to_owned(), database, protection })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn epoch(&self) -> Result<u64> {
        self.read(|database| count(database, "epoch"))
    }

    /// Runs queries in one transaction, and names the folder if they fail. They must not wait for
    /// anything, since the write-ahead log grows for as long as a transaction is open.
    pub fn read<T>(&self, queries: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let read = || {
            let answer = queries(&*self.database.unchecked_transaction()?);
            self.protection.check()?;
            answer
        };
        read().map_err(blame(&self.folder))
    }

    /// [`read`](Self::read) for queries that write. The transaction is over before `out` is
    /// written to, so it may block.
    pub fn read_into<T>(
        &self,
        out: &mut dyn Write,
        queries: impl FnOnce(&Connection, &mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let (answer, mut spool) = self.spool(queries)?;
        io::copy(&mut spool, out)?;
        Ok(answer)
    }

    /// Gives what the queries wrote, to be read at leisure.
    pub fn spool<T>(
        &self,
        queries: impl FnOnce(&Connection, &mut dyn Write) -> Result<T>,
    ) -> Result<(T, SpooledTempFile)> {
        let mut out = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(SPOOL_BYTES));
        let spooled = self.read(|database| queries(database, &mut out)).and_then(|answer| {
            let mut spool = out.into_inner().map_err(io::IntoInnerError::into_error)?;
            spool.rewind()?;
            Ok((answer, spool))
        });
        match spooled {
            Err(error) if error.is::<io::Error>() => Err(error).with_context(|| {
                format!("cannot hold the answer in {} (TMPDIR)", std::env::temp_dir().display())
            }),
            other => other,
        }
    }
}

impl Texts for View {
    fn document(&self, slot: Slot) -> Result<Option<Document>> {
        self.read(|database| crate::load::document(database, slot))
    }
}

/// Says which folder failed and, for SQLite's terse codes, what that means.
pub fn blame(folder: &Path) -> impl Fn(Error) -> Error {
    move |error| {
        let cause = error.downcast_ref::<rusqlite::Error>();
        let is_misread = error.is::<rusqlite::types::FromSqlError>()
            || matches!(cause, Some(rusqlite::Error::InvalidColumnType(..)));
        let error = match cause.and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                error.context("it is damaged")
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => error.context(
                "the disk is full or failing, or a file has reached its size limit (ulimit -f); \
                 every closed epoch is safe",
            ),
            _ if is_misread => error.context("it is damaged"),
            _ => error,
        };
        error.context(format!("state folder {}", folder.display()))
    }
}
