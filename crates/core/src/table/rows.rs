//! The rows of a table whose bytes come piece by piece. A bad row costs only itself.

use super::header::Header;
use super::split::{Cells, Dialect, NoRow};

const BAD_QUOTES: &str = "a cell opens with a quote that is not closed at its end; \
                          write a quote within a quoted cell twice";

pub struct Row {
    /// The line of the file on which the row starts, from 1.
    pub line: usize,
    text: String,
    ends: Vec<usize>,
}

impl Row {
    /// The cell without the spaces around it; empty if the row ends before it.
    pub fn get(&self, column: usize) -> &str {
        self.untrimmed(column).trim()
    }

    pub fn untrimmed(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }
}

pub struct BadRow {
    pub line: usize,
    /// Empty if it is past the limit.
    pub bytes: Vec<u8>,
    pub cause: String,
}

/// Passes over blank rows, and the header where it comes again because files were joined.
pub struct Rows {
    header: Header,
    least_width: usize,
    most_bytes: usize,
    buffer: Vec<u8>,
    /// Where the next row starts, in the buffer and in the file, and the byte before it.
    position: usize,
    line: usize,
    previous: u8,
    /// The bytes of the header and its title that are still to come.
    header_bytes: usize,
    /// The rest of a bad line is being passed over.
    skipping: bool,
    is_closed: bool,
}

impl Rows {
    /// A row must have `least_width` cells, and no more than `most_bytes`.
    pub fn new(header: Header, least_width: usize, most_bytes: usize) -> Self {
        Self {
            least_width,
            most_bytes,
            buffer: Vec::new(),
            position: 0,
            line: 1,
            previous: b'\n',
            header_bytes: header.end,
            skipping: false,
            is_closed: false,
            header,
        }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Takes the file's next bytes, from its very first.
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.position));
        self.buffer.extend_from_slice(bytes);
    }

    /// The file has ended.
    pub fn close(&mut self) {
        if !matches!(self.unread().last().unwrap_or(&self.previous), b'\n' | b'\r') {
            self.buffer.push(b'\n');
        }
        self.is_closed = true;
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.position..]
    }

    /// The line on which the unread bytes start.
    pub fn line(&self) -> usize {
        self.line
    }

    /// `None` until more is pushed.
    pub fn next_row(&mut self) -> Option<Result<Row, BadRow>> {
        loop {
            let bytes = Some(&self.buffer[self.position..]).filter(|bytes| !bytes.is_empty())?;
            if self.header_bytes > 0 {
                let length = self.header_bytes.min(bytes.len());
                self.header_bytes -= length;
                self.advance(length);
                continue;
            }
            if self.skipping || matches!(bytes[0], b'\n' | b'\r') {
                let line_end = memchr::memchr2(b'\n', b'\r', bytes);
                self.skipping = line_end.is_none();
                self.advance(line_end.map_or(bytes.len(), |end| end + 1));
                continue;
            }
            let (columns, may_grow) = (self.header.headings.len(), bytes.len() <= self.most_bytes);
            let line_end = || memchr::memchr2(b'\n', b'\r', bytes);
            let dialect = self.header.dialect;
            let cells = match dialect.split(bytes, columns) {
                Ok(cells) => Some(cells),
                Err(NoRow::Unfinished) if may_grow && !self.is_closed => return None,
                Err(NoRow::BadQuotes) if may_grow && line_end().is_none() => return None,
                // Many writers of TSV never quote, and a text may well start with a quotation.
                Err(_) if dialect.separator == b'\t' => {
                    Dialect { quoting: false, ..dialect }.split(bytes, columns).ok()
                }
                Err(_) => None,
            };
            let bad =
                |length, cause| BadRow { line: self.line, bytes: bytes[..length].into(), cause };
            let Some(cells) = cells else {
                // Only the first line is given up: those that its quote swallowed may be good rows.
                self.skipping = true;
                let mebibytes = self.most_bytes >> 20;
                return Some(Err(match line_end() {
                    Some(end) => bad(end, BAD_QUOTES.into()),
                    None => bad(0, format!("the row is longer than the limit of {mebibytes} MiB")),
                }));
            };
            let length = cells.length;
            let row = self.check(cells).map_err(|cause| bad(length - 1, cause)).transpose();
            self.advance(length);
            if row.is_some() {
                return row;
            }
        }
    }

    fn check(&self, Cells { bytes, ends, width, .. }: Cells) -> Result<Option<Row>, String> {
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        if !(self.least_width..=self.header.headings.len()).contains(&width) {
            let columns = self.header.width();
            return Err(format!("the header has {columns} columns, but this row has {width}"));
        }
        let text = simdutf8::basic::from_utf8(&bytes).ok();
        let text = text.filter(|text| ends.iter().all(|&end| text.is_char_boundary(end)));
        let text = text.ok_or("invalid UTF-8; save the table as UTF-8")?.to_owned();
        let row = Row { line: self.line, text, ends };
        let mut headings = self.header.headings.iter().enumerate();
        Ok(headings.any(|(column, heading)| row.get(column) != heading).then_some(row))
    }

    /// Lines end with LF, CR LF or CR alone.
    fn advance(&mut self, length: usize) {
        let bytes = &self.buffer[self.position..][..length];
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let previous = at.checked_sub(1).map_or(self.previous, |before| bytes[before]);
            self.line += usize::from(bytes[at] == b'\r' || previous != b'\r');
        }
        self.previous = bytes.last().copied().unwrap_or(self.previous);
        self.position += length;
    }
}
