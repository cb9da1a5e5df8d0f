//! CSV and TSV: each row becomes an object, with the header's names as its fields.

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;

use super::framer::{Framer, Outbox};
use super::header::Header;
use super::row::{Dialect, NoRow, Row, RowSplitter};
use crate::input::{fields, limits};

const BAD_QUOTES: &str = "a cell opens with a quote that is not closed at its end; \
                          write a quote within a quoted cell twice";

pub struct Table {
    outbox: Outbox,
    header: Header,
    splitter: RowSplitter,
    /// Many writers of TSV never quote, and a text may well start with a quotation.
    unquoted: Option<RowSplitter>,
    /// Starts with an unfinished row.
    buffer: Vec<u8>,
    /// The row is tried again once it has doubled, so that a long one costs linear time.
    retry_at: usize,
    /// The bytes above the header that are still to come.
    title_bytes: usize,
    /// The rest of a line past the limit is being passed over.
    skipping: bool,
    /// Where the buffer starts, and the byte before it.
    line: u64,
    previous: u8,
}

impl Table {
    pub fn new(outbox: Outbox, header: Header) -> Self {
        let dialect = header.dialect;
        let unquoted = Dialect { quoting: false, ..dialect };
        Self {
            outbox,
            splitter: RowSplitter::new(dialect),
            unquoted: (dialect.separator == b'\t').then(|| RowSplitter::new(unquoted)),
            buffer: Vec::new(),
            retry_at: 0,
            title_bytes: header.start,
            skipping: false,
            line: 1,
            previous: b'\n',
            header,
        }
    }

    fn read_rows(&mut self, is_end: bool) {
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut rest = &buffer[..];
        while !rest.is_empty() {
            let Some(length) = self.read_row(rest, is_end) else { break };
            self.count_lines(&rest[..length]);
            rest = &rest[length..];
            if !self.outbox.frames.is_empty() {
                self.outbox.count_through(self.line - 1);
            }
        }
        self.retry_at = (2 * rest.len()).min(limits::LINE_BYTES + 1);
        buffer.drain(..buffer.len() - rest.len());
        self.buffer = buffer;
    }

    /// Gives the count of bytes dealt with, or `None` if the row is unfinished.
    fn read_row(&mut self, bytes: &[u8], is_end: bool) -> Option<usize> {
        if self.title_bytes > 0 {
            let length = self.title_bytes.min(bytes.len());
            self.title_bytes -= length;
            return Some(length);
        }
        let line_end = memchr::memchr2(b'\n', b'\r', bytes);
        if self.skipping || line_end == Some(0) {
            self.skipping = line_end.is_none();
            return Some(line_end.map_or(bytes.len(), |end| end + 1));
        }
        let columns = self.header.fields.len();
        let row = match self.splitter.split(bytes, columns) {
            Ok(row) => Some(row),
            Err(NoRow::Unfinished) if !is_end && bytes.len() <= limits::LINE_BYTES => return None,
            Err(NoRow::BadQuotes) if line_end.is_none() && bytes.len() <= limits::LINE_BYTES => {
                return None;
            }
            Err(_) => self.unquoted.as_mut().and_then(|plain| plain.split(bytes, columns).ok()),
        };
        if let Some(row) = row {
            match self.to_json(&row) {
                Ok(None) => {}
                Ok(Some(json)) => self.outbox.emit_object(self.line, json),
                Err(cause) => self.reject(&bytes[..row.length - 1], &cause.to_string()),
            }
            return Some(row.length);
        }
        // Only the first line is given up: the lines that its quote swallowed may be good rows.
        match line_end {
            Some(end) => self.reject(&bytes[..end], BAD_QUOTES),
            None => self.outbox.reject(self.line, limits::too_long("row", limits::LINE_BYTES)),
        }
        self.skipping = true;
        Some(0)
    }

    fn reject(&mut self, row: &[u8], cause: &str) {
        self.outbox.emit(self.line, row.to_vec(), Some(cause.into()));
    }

    /// `None` for a blank row, and for the header, which comes again where files were joined.
    fn to_json(&self, row: &Row) -> Result<Option<Vec<u8>>> {
        let is_blank = row.cells.iter().all(|cell| cell.trim_ascii().is_empty());
        if is_blank && row.width == row.cells.len() || row.cells == self.header.cells {
            return Ok(None);
        }
        let (width, found) = (self.header.width(), row.width);
        ensure!(
            (width..=self.header.fields.len()).contains(&found),
            "the header has {width} columns, but this row has {found}"
        );
        let cells = self.header.fields.iter().zip(&row.cells);
        let cells = cells.filter(|(name, cell)| !name.is_empty() && !cell.trim_ascii().is_empty());
        // Offsets count the spaces before a text too.
        let has_offsets = cells.clone().any(|(name, cell)| is_structure(name, cell));
        let mut json = vec![b'{'];
        for (name, cell) in cells {
            let text =
                str::from_utf8(cell).ok().context("invalid UTF-8; save the table as UTF-8")?;
            json.extend((json.len() > 1).then_some(b','));
            serde_json::to_writer(&mut json, name)?;
            json.push(b':');
            if is_structure(name, cell) {
                json.extend(text.replace(['\r', '\n'], " ").bytes());
            } else if let Some(flag) = as_flag(name, text) {
                serde_json::to_writer(&mut json, &flag)?;
            } else {
                serde_json::to_writer(&mut json, if has_offsets { text } else { text.trim() })?;
            }
        }
        json.push(b'}');
        Ok(Some(json))
    }

    /// Lines end with LF, CR LF or CR alone.
    fn count_lines(&mut self, bytes: &[u8]) {
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let previous = at.checked_sub(1).map_or(self.previous, |before| bytes[before]);
            self.line += u64::from(bytes[at] == b'\r' || previous != b'\r');
        }
        self.previous = bytes.last().copied().unwrap_or(self.previous);
    }
}

/// Whether the cell holds JSON for a field that takes a list, such as `chains`.
fn is_structure(name: &str, cell: &[u8]) -> bool {
    fields::STRUCTURES.contains(&name)
        && matches!(cell.trim_ascii_start().first(), Some(b'[' | b'{'))
        && serde_json::from_slice::<IgnoredAny>(cell).is_ok()
}

fn as_flag(name: &str, cell: &str) -> Option<bool> {
    fields::FLAGS.contains(&name).then(|| cell.trim().to_lowercase().parse().ok())?
}

impl Framer for Table {
    fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= self.retry_at {
            self.read_rows(false);
        }
    }

    fn pause(&mut self) {
        if matches!(self.buffer.last(), Some(b'\n' | b'\r')) {
            self.read_rows(false);
        }
        self.outbox.count_through(self.line - 1);
    }

    fn finish(&mut self, damage: Option<&str>) {
        self.read_rows(false);
        if let Some(cause) = damage {
            let row = std::mem::take(&mut self.buffer);
            self.reject(&row, cause);
            return self.outbox.count_through(self.line);
        }
        if !matches!(self.buffer.last().unwrap_or(&self.previous), b'\n' | b'\r') {
            self.buffer.push(b'\n');
        }
        self.read_rows(true);
        self.outbox.count_through(self.line - 1);
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }
}
