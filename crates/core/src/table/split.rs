//! Splitting one row of a CSV or TSV file into its cells, as RFC 4180 has it.
//!
//! The `csv` crate takes any bytes, so with it one stray quote would silently join rows.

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

impl Dialect {
    /// The row with which `bytes` start, and no more than `most` of its cells.
    pub fn split(self, bytes: &[u8], most: usize) -> Result<Cells, NoRow> {
        let mut row = Cells::default();
        // Where files were joined, a byte order mark may start any row.
        let mut rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        for count in 1.. {
            let start = row.bytes.len();
            let (&ending, after) = self.read_cell(rest, &mut row.bytes)?;
            rest = after;
            if count <= most || !row.bytes[start..].trim_ascii().is_empty() {
                row.width = count;
            }
            row.ends.extend((count <= most).then_some(row.bytes.len()));
            if ending != self.separator {
                break;
            }
        }
        Ok(Cells { length: bytes.len() - rest.len(), ..row })
    }

    /// Gives the separator or line break that ends the cell, and what follows it.
    fn read_cell<'a>(
        self,
        bytes: &'a [u8],
        cell: &mut Vec<u8>,
    ) -> Result<(&'a u8, &'a [u8]), NoRow> {
        let bytes = bytes.strip_prefix(b" ").filter(|_| self.padded).unwrap_or(bytes);
        let quoted = bytes.strip_prefix(b"\"").filter(|_| self.quoting);
        let rest = quoted.map_or(Ok(bytes), |quoted| unquote(quoted, cell))?;
        let end = memchr::memchr3(self.separator, b'\n', b'\r', rest).ok_or(NoRow::Unfinished)?;
        if quoted.is_some() && !rest[..end].trim_ascii().is_empty() {
            return Err(NoRow::BadQuotes);
        }
        cell.extend_from_slice(&rest[..end]);
        Ok((&rest[end], &rest[end + 1..]))
    }
}

/// Copies up to the closing quote, with one quote for each two, and gives what follows it.
fn unquote<'a>(mut bytes: &'a [u8], cell: &mut Vec<u8>) -> Result<&'a [u8], NoRow> {
    loop {
        let quote = memchr::memchr(b'"', bytes).ok_or(NoRow::Unfinished)?;
        let is_doubled = bytes.get(quote + 1) == Some(&b'"');
        cell.extend_from_slice(&bytes[..quote + usize::from(is_doubled)]);
        if !is_doubled {
            return Ok(&bytes[quote + 1..]);
        }
        bytes = &bytes[quote + 2..];
    }
}
