//! Splitting one row of a CSV or TSV file into its cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub quoting: bool,
    /// Whether a space follows each separator, also before an opening quote.
    pub padded: bool,
}

pub struct Row {
    pub cells: Vec<Vec<u8>>,
    /// The count of cells, less any blank ones past those that were kept.
    pub width: usize,
    /// In bytes, with the first byte of its line break.
    pub length: usize,
}

pub enum NoRow {
    /// The bytes end within the row.
    Unfinished,
    /// A cell opens with a quote, but does not end with its closing one.
    BadQuotes,
}

pub struct RowSplitter {
    dialect: Dialect,
    reader: Reader,
    scratch: Box<[u8]>,
}

impl RowSplitter {
    pub fn new(dialect: Dialect) -> Self {
        let mut builder = ReaderBuilder::new();
        let reader = builder.delimiter(dialect.separator).quoting(dialect.quoting).build();
        Self { dialect, reader, scratch: vec![0; 1 << 12].into() }
    }

    /// The row with which `bytes` start, and no more than `most` of its cells.
    pub fn split(&mut self, bytes: &[u8], most: usize) -> Result<Row, NoRow> {
        self.reader.reset();
        let mut row = Row { cells: Vec::new(), width: 0, length: 0 };
        for count in 1.. {
            let (cell, is_last) = self.read_cell(bytes, &mut row.length)?;
            if count <= most || !cell.trim_ascii().is_empty() {
                row.width = count;
            }
            row.cells.extend((count <= most).then_some(cell));
            if is_last {
                break;
            }
        }
        Ok(row)
    }

    fn read_cell(&mut self, bytes: &[u8], position: &mut usize) -> Result<(Vec<u8>, bool), NoRow> {
        if self.dialect.padded && bytes.get(*position) == Some(&b' ') {
            *position += 1;
        }
        let (start, mut cell) = (*position, Vec::new());
        // The parser would take an empty input for the end of the file.
        while *position < bytes.len() {
            let (result, read, written) =
                self.reader.read_field(&bytes[*position..], &mut self.scratch);
            *position += read;
            cell.extend_from_slice(&self.scratch[..written]);
            if let ReadFieldResult::Field { record_end } = result {
                let written = bytes[start..*position - 1].trim_ascii_end();
                if self.dialect.quoting && written.starts_with(b"\"") && !is_quoted(written, &cell)
                {
                    return Err(NoRow::BadQuotes);
                }
                return Ok((cell, record_end));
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
