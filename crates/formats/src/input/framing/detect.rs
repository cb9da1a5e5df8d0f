//! Telling an input's format from its first bytes and its name.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use coreflow_core::table::Header;

use super::framer::{
    Arrival, Framer, Outbox, Refusal, Successor, opens_feed, opens_json, without_mark,
};
use super::json_lines::JsonLines;
use super::table::{self, Table};
use super::text::TextFile;
use super::xml::XmlDocuments;
use crate::input::options::{InputFormat, Options};

/// No more than this is held back to tell the format.
const LOOKAHEAD_BYTES: usize = 1 << 16;

/// Formats that are not read: how each starts, what it is, and what to do about it.
const NOT_READ: &[(&[u8], &str, &str)] = &[
    (b"PAR1", "Parquet", "convert it to JSON Lines, or pass it as a DataFrame in Python"),
    (b"ARROW1", "Arrow", "convert it to JSON Lines, or pass it as a DataFrame in Python"),
    (b"Obj\x01", "Avro", "convert it to JSON Lines"),
    (b"SQLite format 3", "an SQLite database", "export its table as CSV or JSON"),
    (b"PK\x03\x04", "a zip archive or an Office file", "unpack it, or save it as CSV or text"),
    (b"\xd0\xcf\x11\xe0", "an Office file", "save it as CSV or text"),
    (b"{\\rtf", "RTF", "save it as text"),
    (b"%PDF-", "PDF", "extract its text first"),
    (b"WARC/", "a web archive", "extract its articles first"),
    (b"BZh9", "a bzip2 archive", "unpack it, or use gzip or zstd"),
    (b"\xfd7zXZ", "an xz archive", "unpack it, or use gzip or zstd"),
];

/// Where an input comes from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Unnamed,
    File(&'a Path),
    /// Found in a folder, where a name without an extension stands for text.
    InFolder(&'a Path),
}

impl Origin<'_> {
    /// What the extension suggests, looking past that of an archive.
    fn suggestion(self) -> Option<InputFormat> {
        let (Self::File(path) | Self::InFolder(path)) = self else { return None };
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("txt" | "text" | "md") => Some(InputFormat::Text),
            Some("csv" | "tsv" | "tab") => Some(InputFormat::Table),
            None if matches!(self, Self::InFolder(_)) => Some(InputFormat::Text),
            _ => None,
        }
    }
}

enum Found {
    Json,
    Xml,
    Table(Header),
    Text,
    Unknown(String),
    NotRead(String),
}

/// Holds an input's start until it can tell which framer is to have it.
pub struct Detector {
    outbox: Outbox,
    options: Arc<Options>,
    suggested: Option<InputFormat>,
    is_named: bool,
    start: Vec<u8>,
}

impl Detector {
    pub fn new(outbox: Outbox, origin: Origin, options: Arc<Options>) -> Self {
        let is_named = !matches!(origin, Origin::Unnamed);
        Self { outbox, options, suggested: origin.suggestion(), is_named, start: Vec::new() }
    }

    /// `None` asks for more input.
    fn detect(&self, arrival: Arrival) -> Option<Found> {
        let is_all = arrival == Arrival::Ended || self.start.len() >= LOOKAHEAD_BYTES;
        if let Some((_, format, advice)) =
            NOT_READ.iter().find(|(magic, ..)| self.start.starts_with(magic))
        {
            return Some(Found::NotRead(format!("this is {format}, which is not read; {advice}")));
        }
        let content = without_mark(&self.start).trim_ascii_start();
        match (self.options.format, self.suggested, content.first()) {
            (Some(InputFormat::Json), ..) => Some(Found::Json),
            (Some(InputFormat::Rss), ..) => Some(Found::Xml),
            (Some(InputFormat::Text), ..) => Some(Found::Text),
            (None, Some(InputFormat::Text), _) => is_all.then(|| self.in_text_file(content)),
            (.., None) => is_all.then_some(Found::Json),
            (None, _, Some(b'{')) | (None, None, Some(b'[')) => Some(Found::Json),
            (None, _, Some(b'<')) => Some(Found::Xml),
            (None, ..) if is_event(content) => Some(Found::Json),
            _ => self.by_lines(is_all, arrival),
        }
    }

    /// A `.txt` file may hold a feed, or a table as spreadsheets save it, with tabs.
    fn in_text_file(&self, content: &[u8]) -> Found {
        let first_line = content.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let has_data = || content.split(|byte| *byte == b'\n').any(opens_json);
        if opens_json(content) || is_event(content) && has_data() {
            Found::Json
        } else if opens_feed(content) {
            Found::Xml
        } else if first_line.contains(&b'\t') {
            table::find_header(&self.start, &self.options.fields).map_or(Found::Text, Found::Table)
        } else {
            Found::Text
        }
    }

    /// A table may have a title above its header, and a feed's first lines may be broken.
    fn by_lines(&self, is_all: bool, arrival: Arrival) -> Option<Found> {
        let last_break = memchr::memrchr2(b'\n', b'\r', &self.start);
        let whole = if is_all { &self.start[..] } else { &self.start[..=last_break?] };
        let lines = || whole.split_inclusive(|byte| *byte == b'\n');
        let must_be_table = self.options.format.is_some();
        let before_json =
            lines().take_while(|line| must_be_table || !opens_json(line) && !opens_feed(line));
        let before_json = &whole[..before_json.map(<[u8]>::len).sum()];
        if let Some(header) = table::find_header(before_json, &self.options.fields) {
            return Some(Found::Table(header));
        }
        if before_json.len() < whole.len() {
            return Some(Found::Json);
        }
        // Whoever has sent a line to a pipe may be waiting for the answer.
        let is_awaited = arrival == Arrival::Paused
            && !must_be_table
            && lines().filter(|line| !line.trim_ascii().is_empty()).count() == 1;
        if !is_all && !is_awaited {
            return None;
        }
        Some(match table::find_lone_heading(whole, &self.options.fields) {
            Some(header) => Found::Table(header),
            None if must_be_table || self.suggested.is_some() => Found::NotRead(format!(
                "the table has no column of text; name it with --text-field (it starts {})",
                first_words(whole)
            )),
            None => Found::Unknown(format!(
                "{} is not JSON, RSS, Atom or a table with a column of text, so all before the \
                 first line of JSON is skipped; see --input-format and --text-field",
                first_words(whole)
            )),
        })
    }
}

/// Whether it starts as server-sent events do, with a field or a comment.
fn is_event(content: &[u8]) -> bool {
    let fields = ["data:", "event:", "id:", "retry:", ":"];
    fields.iter().any(|field| content.starts_with(field.as_bytes()))
}

fn first_words(start: &[u8]) -> String {
    let start = String::from_utf8_lossy(without_mark(start).trim_ascii_start());
    crate::input::frame::quote(start.lines().next().unwrap_or_default())
}

impl Framer for Detector {
    fn push(&mut self, bytes: &[u8]) {
        self.start.extend_from_slice(bytes);
    }

    /// At the end there is always a successor, which is finished instead.
    fn finish(&mut self, _damage: Option<&str>) {}

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    fn successor(&mut self, arrival: Arrival) -> Option<Successor> {
        let found = self.detect(arrival)?;
        let outbox = take(&mut self.outbox);
        let mut framer: Box<dyn Framer> = match found {
            Found::Json => Box::new(JsonLines::new(outbox, 1)),
            Found::Xml => Box::new(XmlDocuments::new(outbox, 1)),
            Found::Table(header) => match table::fields_of(&header, &self.options.fields) {
                Ok(fields) => Box::new(Table::new(outbox, header, fields)),
                Err(cause) => Box::new(Refusal::new(outbox, cause.to_string())),
            },
            Found::Text => Box::new(TextFile::new(outbox, self.is_named)),
            Found::Unknown(cause) => Box::new(JsonLines::after_unknown(outbox, cause)),
            Found::NotRead(cause) => Box::new(Refusal::new(outbox, cause)),
        };
        framer.push(&self.start);
        Some(Successor::Ready(framer))
    }
}

pub fn take_over(successor: Successor) -> Box<dyn Framer> {
    let (mut framer, bytes): (Box<dyn Framer>, _) = match successor {
        Successor::Json(outbox, line, bytes) => (Box::new(JsonLines::new(outbox, line)), bytes),
        Successor::Xml(outbox, line, bytes) => (Box::new(XmlDocuments::new(outbox, line)), bytes),
        Successor::Ready(framer) => return framer,
    };
    framer.push(&bytes);
    framer
}
