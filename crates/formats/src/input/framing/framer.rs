//! What the readers of all formats have in common.

use std::sync::Arc;

use crate::input::frame::{Cell, Frame, Place};
use crate::input::limits;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
pub const FEED_ENDS: &[&str] = &["</rss>", "</feed>", "RDF>"];

/// Is handed an input piece by piece, so that a pipe's documents need not wait for its end.
pub trait Framer: Send {
    fn push(&mut self, bytes: &[u8]);

    /// The input has nothing more ready, so whatever is complete must be given now.
    fn pause(&mut self) {}

    /// `damage` says why an archive has ended early.
    fn finish(&mut self, damage: Option<&str>);

    fn outbox(&mut self) -> &mut Outbox;

    /// The framer that takes over, if the input has turned out to be in another format.
    fn successor(&mut self, _arrival: Arrival) -> Option<Successor> {
        None
    }

    /// Whether a new [`JsonLines`](super::JsonLines) could take over from here.
    fn is_at_rest(&self) -> bool {
        false
    }

    /// Whether the rest of the input need not be read.
    fn has_given_up(&self) -> bool {
        false
    }
}

pub enum Successor {
    /// With the line at which that format starts, and its bytes so far.
    Json(Outbox, u64, Vec<u8>),
    Xml(Outbox, u64, Vec<u8>),
    Ready(Box<dyn Framer>),
}

/// What follows the bytes that have been pushed.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    More,
    Paused,
    Ended,
}

/// The frames of one input that wait to be taken, and the count of its lines.
#[derive(Default)]
pub struct Outbox {
    name: Arc<str>,
    id_prefix: Arc<str>,
    pub frames: Vec<Frame>,
    /// The last line that a frame has accounted for.
    counted: u64,
}

impl Outbox {
    pub fn new(name: &str, id_prefix: &str) -> Self {
        Self { name: name.into(), id_prefix: id_prefix.into(), ..Self::default() }
    }

    /// For an input of which so many lines have been dealt with before.
    pub fn after(self, lines: u64) -> Self {
        Self { counted: lines, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn emit(&mut self, line: u64, bytes: Vec<u8>, fault: Option<String>) {
        self.frames.push(self.frame(line, bytes, fault));
    }

    /// A document in another format than JSON.
    pub fn emit_cells(&mut self, line: u64, cells: Vec<Cell>, fault: Option<String>) {
        let frame = Frame { cells, ..self.frame(line, Vec::new(), fault) };
        if frame.size() > limits::LINE_BYTES {
            return self.reject(line, limits::too_long("document", limits::LINE_BYTES));
        }
        self.frames.push(frame);
    }

    fn frame(&self, line: u64, bytes: Vec<u8>, fault: Option<String>) -> Frame {
        let (place, id_prefix) =
            (Place { source: self.name.clone(), line }, self.id_prefix.clone());
        Frame { place, bytes, cells: Vec::new(), lines: 0, id_prefix, fault }
    }

    pub fn reject(&mut self, line: u64, cause: impl Into<String>) {
        self.emit(line, Vec::new(), Some(cause.into()));
    }

    /// Accounts for the lines up to this one, with an empty frame if none waits.
    pub fn count_through(&mut self, line: u64) {
        if line <= self.counted {
            return;
        }
        if self.frames.is_empty() {
            self.emit(line, Vec::new(), None);
        }
        if let Some(last) = self.frames.last_mut() {
            last.lines += line - self.counted;
        }
        self.counted = line;
    }
}

/// Stands for an input that is not read at all, for the one cause that it gives.
pub struct Refusal(Outbox);

impl Refusal {
    pub fn new(mut outbox: Outbox, cause: String) -> Self {
        outbox.reject(1, cause);
        outbox.count_through(1);
        Self(outbox)
    }
}

impl Framer for Refusal {
    fn push(&mut self, _bytes: &[u8]) {}

    fn finish(&mut self, _damage: Option<&str>) {}

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.0
    }

    fn has_given_up(&self) -> bool {
        true
    }
}

pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

pub fn line_breaks(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// Whether these bytes start as an object, a list of them or an event's data does. Prose does not.
pub fn opens_json(bytes: &[u8]) -> bool {
    let bytes = without_mark(bytes).trim_ascii_start();
    let bytes = bytes.strip_prefix(b"data:").unwrap_or(bytes);
    let mut marks = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{') | None)
    )
}

pub fn opens_feed(bytes: &[u8]) -> bool {
    let bytes = without_mark(bytes).trim_ascii_start();
    ["<?xml", "<rss", "<feed", "<rdf:RDF"].iter().any(|tag| bytes.starts_with(tag.as_bytes()))
}
