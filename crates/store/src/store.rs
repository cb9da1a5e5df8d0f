//! The folder as its one writer holds it.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use coreflow_table::Slot;
use rusqlite::Connection;

use crate::commit::Commit;
use crate::folder::{self, Lock, PATIENCE, Protection};
use crate::sql::{execute, first, set_meta};
use crate::view::{View, blame};

/// How long an epoch waits for readers, in order to clear deleted text from the log.
const READERS_WAIT: Duration = Duration::from_millis(20);

pub struct Store {
    view: View,
    lock: Lock,
    /// The write-ahead log may still hold the text of a deleted document.
    has_remains: bool,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let (database, lock) = folder::open_for_writing(folder).map_err(blame(folder))?;
        let view = View { folder: folder.to_owned(), database, protection: Protection::Locked };
        Ok(Self { view, lock, has_remains: false })
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// When this returns, the epoch is on disk. If a write fails, nothing of the epoch is.
    pub fn commit(&mut self, commit: &Commit) -> Result<()> {
        self.write(|database| commit.write(database))?;
        self.has_remains |= commit.delta.departures.iter().any(|(.., is_deleted)| *is_deleted);
        self.clear_log()
    }

    /// Remembers the window of retention, or that there is none, and sets the stream's time. The
    /// documents in these slots lose the time that they had taken from it.
    pub fn set_retention(
        &self,
        seconds: Option<i64>,
        now: Option<i64>,
        untimed: &[Slot],
    ) -> Result<()> {
        self.write(|database| {
            for (key, value) in [("retain", seconds), ("now", now)] {
                execute(database, "DELETE FROM meta WHERE key = ?", [key])?;
                value.map(|value| set_meta(database, key, value)).transpose()?;
            }
            for &slot in untimed {
                execute(
                    database,
                    "UPDATE documents SET time = NULL WHERE slot = ?",
                    [slot as i64],
                )?;
            }
            execute(database, "DELETE FROM tombstones WHERE time > coalesce(?, time - 1)", [now])
                .map(drop)
        })
    }

    /// Runs statements in one transaction. When this returns, they are on disk; if they fail, none is.
    fn write(&self, statements: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        let write = || {
            let transaction = self.view.database.unchecked_transaction()?;
            statements(&transaction)?;
            transaction.commit()?;
            self.lock.check_in_place()
        };
        write().map_err(blame(&self.view.folder))
    }

    /// Deleted text is overwritten in the database, but its old pages stay in the log until that is
    /// emptied. A reader can prevent it, and then the next epoch tries again.
    fn clear_log(&mut self) -> Result<()> {
        if self.has_remains {
            let database = &self.view.database;
            database.busy_timeout(READERS_WAIT)?;
            let is_busy = database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], first::<bool>);
            database.busy_timeout(PATIENCE)?;
            // The epoch is safe whatever has happened here, and a failing disk shows at the next.
            self.has_remains = is_busy.unwrap_or(true);
        }
        Ok(())
    }
}
