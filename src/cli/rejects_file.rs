//! The file of `--rejects`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use coreflow_core::files::sync_parent;

pub struct RejectsFile {
    path: PathBuf,
    file: File,
    state: State,
}

enum State {
    Synced,
    Written,
    Failed(String),
}

impl RejectsFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = append_to(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path: path.to_owned(), file, state: State::Synced })
    }

    pub fn add(&mut self, line: &[u8]) -> Result<()> {
        let added =
            self.reopen_if_gone().and_then(|()| self.file.write_all(&[line, b"\n"].concat()));
        self.settle(added, State::Written)
    }

    pub fn sync(&mut self) -> Result<()> {
        // A pipe cannot be synced.
        let is_due = matches!(self.state, State::Written) && self.file.metadata()?.is_file();
        let synced = if is_due { self.file.sync_data() } else { Ok(()) };
        self.settle(synced, State::Synced)
    }

    /// Whoever mends the lines may well move the file away while the run goes on.
    fn reopen_if_gone(&mut self) -> io::Result<()> {
        if matches!(self.state, State::Synced) && (self.path.is_file() || !self.path.exists()) {
            self.file = append_to(&self.path)?;
        }
        Ok(())
    }

    /// A failure lasts, so that no epoch is acknowledged after it.
    fn settle(&mut self, outcome: io::Result<()>, next: State) -> Result<()> {
        if let Err(error) = outcome {
            self.state = State::Failed(error.to_string());
        }
        if let State::Failed(cause) = &self.state {
            bail!("cannot write {}: {cause}", self.path.display());
        }
        self.state = next;
        Ok(())
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    let is_new = !path.exists();
    let file = File::options().append(true).create(true).open(path)?;
    if is_new {
        sync_parent(path)?;
    }
    Ok(file)
}
