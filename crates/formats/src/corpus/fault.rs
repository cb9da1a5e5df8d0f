//! Errors that name a place in a corpus file.

use std::path::Path;

use anyhow::{Error, anyhow};
use coreflow_core::table::terminal_text;

/// What is wrong on some line of a file.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

impl Fault {
    pub(super) fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    pub(super) fn in_file(self, path: &Path) -> Error {
        anyhow!("{}:{}: {}", file_name(path), self.line, terminal_text(&self.cause))
    }
}

/// For messages.
pub fn file_name(path: &Path) -> String {
    if path == Path::new("-") {
        "stdin".to_owned()
    } else {
        terminal_text(&path.to_string_lossy()).into_owned()
    }
}
