//! The files of a state folder: its format version, its lock and its database.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};

use coreflow_core::files::write_atomically;

const VERSION: u32 = 1;
const FORMAT_FILE: &str = "FORMAT";
const FORMAT_PREFIX: &str = "coreflow state ";
const LOCK_FILE: &str = "LOCK";
const DATABASE_FILE: &str = "coreflow.sqlite";

/// Opens the folder for its one writer, making it if need be. It is locked while the file is open.
pub fn open_for_writing(folder: &Path) -> Result<(Connection, File)> {
    std::fs::create_dir_all(folder)?;
    has_format(folder)?;
    let lock = File::options().append(true).create(true).open(folder.join(LOCK_FILE))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another coreflow is writing to it (it is locked)"),
        locked => locked?,
    }
    let is_made = has_format(folder)?;
    let create = if is_made { OpenFlags::empty() } else { OpenFlags::SQLITE_OPEN_CREATE };
    let database = connect(folder, OpenFlags::SQLITE_OPEN_READ_WRITE | create)?;
    // Reading first leaves a database that is not ours as it is.
    let tables: i64 = database.query_row("SELECT count(*) FROM sqlite_schema", [], first)?;
    ensure!(tables > 0 || !is_made, "it is damaged: {DATABASE_FILE} is empty");
    database.execute_batch(
        "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         PRAGMA fullfsync = ON; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 8388608;",
    )?;
    if tables == 0 {
        database.execute_batch(&format!("BEGIN; {} COMMIT;", include_str!("schema.sql")))?;
    }
    if !is_made {
        // The format file comes last, so a folder that lacks it has never held an epoch.
        let epochs: i64 = database.query_row("SELECT count(*) FROM epochs", [], first)?;
        ensure!(epochs == 0, "it is damaged: its {FORMAT_FILE} file is missing");
        let format = |out: &mut dyn std::io::Write| Ok(writeln!(out, "{FORMAT_PREFIX}{VERSION}")?);
        write_atomically(&folder.join(FORMAT_FILE), format)?;
        for made in [folder, &folder.join("..")] {
            File::open(made)?.sync_all()?;
        }
    }
    Ok((database, lock))
}

/// Any number of readers may open the folder, also while it is being written.
pub fn open_for_reading(folder: &Path) -> Result<Connection> {
    ensure!(has_format(folder)?, "there is no state there; `coreflow run --state` makes one");
    connect(folder, OpenFlags::SQLITE_OPEN_READ_ONLY)
}

fn connect(folder: &Path, flags: OpenFlags) -> Result<Connection> {
    let path = folder.join(DATABASE_FILE);
    let may_be_new = flags.contains(OpenFlags::SQLITE_OPEN_CREATE);
    ensure!(may_be_new || path.exists(), "it is damaged: {DATABASE_FILE} is missing");
    let database = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(Duration::from_secs(10))?;
    database.set_prepared_statement_cache_capacity(64);
    Ok(database)
}

/// Fails unless the format, if there is one, is known.
fn has_format(folder: &Path) -> Result<bool> {
    let text = match std::fs::read(folder.join(FORMAT_FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        read => String::from_utf8_lossy(&read?).into_owned(),
    };
    let version = text.trim().strip_prefix(FORMAT_PREFIX).and_then(|number| number.parse().ok());
    let version: u32 =
        version.with_context(|| format!("it is damaged: {FORMAT_FILE} names no format"))?;
    ensure!(
        version == VERSION,
        "it has format version {version}, from a newer coreflow; this one reads version {VERSION}"
    );
    Ok(true)
}

pub fn first<Value: rusqlite::types::FromSql>(row: &rusqlite::Row) -> rusqlite::Result<Value> {
    row.get(0)
}
