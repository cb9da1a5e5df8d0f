//! Copying a folder as of one epoch, while a run goes on writing to it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use coreflow_core::files::create_folder_durably;

use crate::folder::{DATABASE_FILE, write_format};
use crate::view::{View, blame};

/// Gives the epoch of the copy. It reads in one transaction, so writes never make it start again.
pub fn back_up(folder: &Path, copy: &Path) -> Result<u64> {
    let view = View::open(folder)?;
    let write = || {
        create_folder_durably(copy)?;
        ensure!(copy.read_dir()?.next().is_none(), "it is not empty");
        // An absolute path, since SQLite would take one that starts with `file:` for a URI.
        let path = copy.canonicalize()?.join(DATABASE_FILE);
        let written = view.database.execute("VACUUM INTO ?", [path.to_string_lossy()]);
        let written = written.map_err(|error| blame(folder)(error.into()));
        if let Err(error) = written.and_then(|_| view.protection.check()) {
            let _ = std::fs::remove_file(path);
            return Err(error);
        }
        std::fs::File::open(path)?.sync_all()?;
        // Last, so that a copy that was cut short is never taken for a state folder.
        write_format(copy)
    };
    write().with_context(|| format!("cannot back up to {}", copy.display()))?;
    View::open(copy)?.epoch()
}
