//! A piece of input that has been cut out and numbered, and the report that one was bad.

use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use coreflow_core::table::terminal_text;

/// Displays as `FILE:LINE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub source: Arc<str>,
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.source, self.line)
    }
}

/// A JSON value, a table's row, a feed's item or a text file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// Where it starts.
    pub place: Place,
    /// Its JSON, or a row that cannot be read.
    pub bytes: Vec<u8>,
    /// Its fields, if it came in another format.
    pub cells: Vec<Cell>,
    /// How many lines of input are dealt with once this frame is, beyond those of earlier frames.
    ///
    /// Blank lines go with the next frame, or with an empty one if the input pauses or ends first.
    /// So whenever the source has nothing more ready, the sum is the number of lines received,
    /// less those of a value that is still open.
    pub lines: u64,
    pub id_prefix: Arc<str>,
    /// Why the frame is to be rejected unread, such as a line over the size limit.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    pub name: CompactString,
    pub value: String,
    /// Otherwise the value is a string's text.
    pub is_json: bool,
}

impl Cell {
    pub fn text(name: &str, value: String) -> Self {
        Self { name: name.into(), value, is_json: false }
    }
}

impl Frame {
    /// A line that did not come through a [`Source`](super::Source).
    pub fn of_line(source: &str, line: u64, bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::at(Place { source: source.into(), line }) }
    }

    /// An empty line.
    pub fn at(place: Place) -> Self {
        let (bytes, cells, id_prefix, fault) = Default::default();
        Self { place, bytes, cells, lines: 1, id_prefix, fault }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.cells.iter().map(|cell| cell.value.len()).sum::<usize>()
    }

    /// Whether it only accounts for blank lines.
    pub fn is_blank(&self) -> bool {
        self.bytes.is_empty() && self.cells.is_empty() && self.fault.is_none()
    }

    /// Rejects all of it. Cells are kept as JSON, which can be sent again without a header.
    pub fn rejection(&self, cause: impl fmt::Display) -> Rejection {
        if self.cells.is_empty() {
            return Rejection::new(&self.place, &self.bytes, cause);
        }
        let field = |Cell { name, value, is_json }: &Cell| {
            let json = is_json.then(|| serde_json::from_str::<Value>(value).ok()).flatten();
            (name.to_string(), json.unwrap_or_else(|| value.as_str().into()))
        };
        let object: Value = self.cells.iter().map(field).collect();
        Rejection::new(&self.place, object.to_string().as_bytes(), cause)
    }
}

/// A bad line, or a bad item of a list. Displays as its cause, on one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rejection {
    pub place: Place,
    cause: String,
    /// What to mend and send again; empty if it was too large to keep.
    pub bytes: Vec<u8>,
}

impl Rejection {
    pub fn new(place: &Place, bytes: &[u8], cause: impl fmt::Display) -> Self {
        let cause = terminal_text(&shorten(&cause.to_string(), 500)).into_owned();
        Self { place: place.clone(), cause, bytes: bytes.to_vec() }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

/// A user's value, in quotes and short enough for a message.
pub fn quote(value: &str) -> String {
    format!("\"{}\"", shorten(value, 60))
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
