//! A piece of input that has been cut out and numbered, and the report that one was bad.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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

/// One line of input, or one JSON value that was spread over several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// Where it starts.
    pub place: Place,
    /// Empty in a frame that only accounts for blank lines, which parses to nothing.
    pub bytes: Vec<u8>,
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

impl Frame {
    /// A line that did not come through a [`Source`](super::Source).
    pub fn of_line(source: &str, line: u64, bytes: Vec<u8>) -> Self {
        let place = Place { source: source.into(), line };
        Self { place, bytes, lines: 1, id_prefix: Arc::default(), fault: None }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Whether it only accounts for blank lines.
    pub fn is_blank(&self) -> bool {
        self.size() == 0 && self.fault.is_none()
    }

    /// Rejects all of it.
    pub fn rejection(&self, cause: impl fmt::Display) -> Rejection {
        Rejection::new(&self.place, &self.bytes, cause)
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
