//! Splitting one row of a CSV or TSV file into its cells.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub quoting: bool,
    /// Whether a space follows each separator, also before an opening quote.
    pub padded: bool,
}

#[derive(Default)]
pub struct Cells {
    /// All cells, one after another, and where each ends.
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
    /// The count of cells, less any blank ones past those that were kept.
    pub width: usize,
    /// Of the row as written, with the first byte of its line break.
    pub length: usize,
}

pub enum NoRow {
    /// The bytes end within the row.
    Unfinished,
    /// A cell opens with a quote, but does not end with its closing one.
    BadQuotes,
}

pub struct Splitter {
    dialect: Dialect,
    reader: Reader,
    scratch: Box<[u8]>,
}

impl Splitter {
    pub fn new(dialect: Dialect) -> Self {
        let mut builder = ReaderBuilder::new();
        let reader = builder.delimiter(dialect.separator).quoting(dialect.quoting).build();
        Self { dialect, reader, scratch: vec![0; 1 << 14].into() }
    }

    /// The row with which `bytes` start, and no more than `most` of its cells.
    pub fn split(&mut self, bytes: &[u8], most: usize) -> Result<Cells, NoRow> {
        self.reader.reset();
        let mut row = Cells::default();
        for count in 1.. {
            let start = row.bytes.len();
            let is_last = self.read_cell(bytes, &mut row)?;
            if count <= most || !row.bytes[start..].trim_ascii().is_empty() {
                row.width = count;
            }
            row.ends.extend((count <= most).then_some(row.bytes.len()));
            if is_last {
                break;
            }
        }
        Ok(row)
    }

    /// Says whether the cell ends the row.
    fn read_cell(&mut self, bytes: &[u8], row: &mut Cells) -> Result<bool, NoRow> {
        if self.dialect.padded && bytes.get(row.length) == Some(&b' ') {
            row.length += 1;
        }
        let (start, cell_start) = (row.length, row.bytes.len());
        // The parser would take an empty input for the end of the file.
        while row.length < bytes.len() {
            // With room for one cell's end, this is `read_field` at several times its speed.
            let (result, read, written, ended) =
                self.reader.read_record(&bytes[row.length..], &mut self.scratch, &mut [0]);
            row.length += read;
            row.bytes.extend_from_slice(&self.scratch[..written]);
            if ended > 0 {
                let written = bytes[start..row.length - 1].trim_ascii_end();
                let opens_quote = self.dialect.quoting && written.starts_with(b"\"");
                if opens_quote && !is_quoted(written, &row.bytes[cell_start..]) {
                    return Err(NoRow::BadQuotes);
                }
                return Ok(result == ReadRecordResult::Record);
            }
        }
        Err(NoRow::Unfinished)
    }
}

/// The parser takes any bytes, so one stray quote would silently join rows.
fn is_quoted(written: &[u8], cell: &[u8]) -> bool {
    let quotes = |bytes| memchr::memchr_iter(b'"', bytes).count();
    written.ends_with(b"\"") && quotes(written) == 2 + 2 * quotes(cell)
}
