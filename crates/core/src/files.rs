//! Writing a file so that a reader sees all of it or none.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces `path` with what `fill` writes. A pipe or device is written in place.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        anyhow::Ok(out.flush()?)
    };
    let replace = || {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return write(&File::create(path)?);
        }
        // Following links keeps a link to the file from being replaced by the file.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let draft = draft_beside(&target)?;
        write(draft.as_file())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(sync_parent(&target)?)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now if `write_atomically` would fail later for want of a folder or permission.
pub fn check_writable(path: &Path) -> Result<()> {
    let check = || {
        anyhow::ensure!(!path.is_dir(), "it is a folder");
        if !path.exists() {
            draft_beside(path)?;
        }
        Ok(())
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a folder and its missing parents, so that they outlast a loss of power.
pub fn create_folder_durably(folder: &Path) -> io::Result<()> {
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
    std::fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(sync_parent)
}

/// A new file's name is only safe on disk once its folder is.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    match File::open(folder_of(path)).and_then(|folder| folder.sync_all()) {
        // A folder may be writable but not readable, and not every file system can sync one.
        Err(error)
            if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    // `File::create_new` gives the usual permissions, where tempfile's own are private.
    Ok(tempfile::Builder::new()
        .prefix(".coreflow")
        .make_in(folder_of(path), |path| File::create_new(path))?)
}
