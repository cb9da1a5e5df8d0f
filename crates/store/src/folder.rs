//! The files of a state folder: its format version, its lock and its database.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::migrate;
use crate::sql::first;
use coreflow_core::files::{create_folder_durably, sync_parent, write_atomically};

const VERSION: u32 = 3;
const FORMAT_FILE: &str = "FORMAT";
const FORMAT_PREFIX: &str = "coreflow state ";
const LOCK_FILE: &str = "LOCK";
pub const DATABASE_FILE: &str = "coreflow.sqlite";
const LOG_FILE: &str = "coreflow.sqlite-wal";

/// A cache of the engine's, which holds nothing else.
pub const CHECKPOINT_FOLDER: &str = "checkpoint";

/// How long a connection waits for another to let go of a lock.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// All that a folder may come to hold besides.
pub const FILES: [&str; 5] =
    [FORMAT_FILE, LOCK_FILE, DATABASE_FILE, LOG_FILE, "coreflow.sqlite-shm"];

/// The one writer's hold on a folder.
pub struct Lock {
    _file: File,
    /// The files that the writer has open, with their inodes.
    held: [(PathBuf, u64); 2],
    format: PathBuf,
}

/// What keeps a reader's connection from seeing half a write.
pub enum Protection {
    Locked,
    /// The database, and when it was last written. Reads are sound as long as that stays so.
    Unlocked(PathBuf, SystemTime),
    /// A migrated copy of a folder of an earlier format.
    Copy {
        _folder: tempfile::TempDir,
    },
}

/// Opens the folder for its one writer, making or migrating it if need be.
pub fn open_for_writing(folder: &Path) -> Result<(Connection, Lock)> {
    create_folder_durably(folder)?;
    has_format(folder)?;
    let lock = File::options().append(true).create(true).open(folder.join(LOCK_FILE))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another coreflow is writing to it (it is locked)"),
        locked => locked?,
    }
    let is_made = has_format(folder)?;
    let create = if is_made { OpenFlags::empty() } else { OpenFlags::SQLITE_OPEN_CREATE };
    let path = if is_made { existing_database(folder)? } else { folder.join(DATABASE_FILE) };
    let mut database = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | create)?;
    // Reading first leaves a database that is not ours as it is.
    let tables = count_tables(&database)?;
    ensure!(tables > 0 || !is_made, "it is damaged: {DATABASE_FILE} is empty");
    database.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         PRAGMA fullfsync = ON; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 8388608;
        PRAGMA secure_delete = ON;",
    )?;
    if tables == 0 {
        database.execute_batch(&format!("BEGIN; {} COMMIT;", include_str!("schema.sql")))?;
    }
    if !is_made {
        // The format file comes last, so a folder that lacks it has never held an epoch.
        let epochs: i64 = database.query_row("SELECT count(*) FROM epochs", [], first)?;
        ensure!(epochs == 0, "it is damaged: its {FORMAT_FILE} file is missing");
        write_format(folder)?;
        sync_parent(folder)?;
    }
    if migrate::is_needed(&database)? {
        let transaction = database.transaction()?;
        migrate::migrate(&transaction)?;
        // Before the commit, so that no earlier coreflow ever opens the new tables. After a crash
        // between the two, the migration is made again.
        write_format(folder)?;
        transaction.commit()?;
        // The earlier formats left the text of deleted documents in free pages.
        database.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?;
    }
    let hold = |path: PathBuf| path.metadata().map(|file| (path, file.ino()));
    let held = [hold(path)?, hold(folder.join(LOG_FILE))?];
    Ok((database, Lock { _file: lock, held, format: folder.join(FORMAT_FILE) }))
}

impl Lock {
    /// Writes to an open file go on succeeding after it is removed, and are lost with the process.
    pub fn check_in_place(&self) -> Result<()> {
        let is_held =
            |(path, inode): &(PathBuf, u64)| path.metadata().is_ok_and(|file| file.ino() == *inode);
        ensure!(
            self.held.iter().all(is_held) && self.format.exists(),
            "it, or a file in it, has been removed or replaced, so nothing more can be kept"
        );
        Ok(())
    }
}

/// Any number of readers may open the folder, also while it is being written. They need no
/// permission to write, and leave it in its format.
pub fn open_for_reading(folder: &Path) -> Result<(Connection, Protection)> {
    ensure!(has_format(folder)?, "there is no state there; `coreflow run --state` makes one");
    let path = existing_database(folder)?;
    let database = connect(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let (database, protection) = match count_tables(&database).map_err(|it| it.sqlite_error_code())
    {
        // SQLite's locks are in a file that only a running writer keeps, and this reader cannot make.
        Err(Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) => open_unlocked(folder, path)?,
        _ => (database, Protection::Locked),
    };
    ensure!(count_tables(&database)? > 0, "it is damaged: {DATABASE_FILE} is empty");
    if !migrate::is_needed(&database)? {
        return Ok((database, protection));
    }
    let copy = migrated_copy(&database).context("cannot read its earlier format through a copy")?;
    protection.check()?;
    Ok(copy)
}

fn open_unlocked(folder: &Path, path: PathBuf) -> Result<(Connection, Protection)> {
    let modified = path.metadata()?.modified()?;
    // A killed run, or a copy of a running one, has its last epochs in the log.
    let has_log = folder.join(LOG_FILE).exists();
    let mode = if has_log { "vfs=unix-none" } else { "immutable=1" };
    let absolute = path.canonicalize()?;
    let bytes = absolute.as_os_str().as_encoded_bytes();
    let escaped = percent_encoding::percent_encode(bytes, percent_encoding::NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = connect(Path::new(&format!("file:{escaped}?{mode}")), flags)?;
    // In this mode the log's index is kept in memory, and not in a file.
    database.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok((database, Protection::Unlocked(path, modified)))
}

fn migrated_copy(database: &Connection) -> Result<(Connection, Protection)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(DATABASE_FILE);
    database.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
    let copy = connect(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    migrate::migrate(&copy)?;
    copy.execute_batch("COMMIT")?;
    Ok((copy, Protection::Copy { _folder: folder }))
}

impl Protection {
    /// Fails if what was read may have changed meanwhile.
    pub fn check(&self) -> Result<()> {
        if let Self::Unlocked(path, modified) = self {
            let is_same = path.metadata()?.modified()? == *modified;
            ensure!(is_same, "a run began to write to it while it was read; ask again");
        }
        Ok(())
    }
}

fn existing_database(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(DATABASE_FILE);
    ensure!(path.try_exists()?, "it is damaged: {DATABASE_FILE} is missing");
    Ok(path)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    let database = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(PATIENCE)?;
    database.set_prepared_statement_cache_capacity(64);
    Ok(database)
}

fn count_tables(database: &Connection) -> rusqlite::Result<i64> {
    database.query_row("SELECT count(*) FROM sqlite_schema", [], first)
}

pub fn write_format(folder: &Path) -> Result<()> {
    let format = |out: &mut dyn Write| Ok(writeln!(out, "{FORMAT_PREFIX}{VERSION}")?);
    write_atomically(&folder.join(FORMAT_FILE), format)
}

/// Fails unless the format, if there is one, is known.
fn has_format(folder: &Path) -> Result<bool> {
    let text = match std::fs::read(folder.join(FORMAT_FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        read => String::from_utf8_lossy(&read?).into_owned(),
    };
    let version = text.trim().strip_prefix(FORMAT_PREFIX).and_then(|number| number.parse().ok());
    let version: u32 = version
        .filter(|version| *version > 0)
        .with_context(|| format!("it is damaged: {FORMAT_FILE} names no format"))?;
    ensure!(
        version <= VERSION,
        "it has format version {version}, from a newer coreflow; this one reads up to {VERSION}"
    );
    Ok(true)
}
