//! Reading tables as people save them, and writing users' text so that it stays text.
//!
//! The header settles the dialect: its separator is a tab, semicolon or comma, and a title above it
//! is skipped. Tab-separated tables have no quoting, since a name may begin with a quote, unless
//! their header is itself quoted.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use csv::{ByteRecord, ReaderBuilder, StringRecord};

/// How far down the header is looked for.
const HEADER_SEARCH_LINES: usize = 30;

/// A table whose header has been read. It iterates over its rows, and goes on after a bad one.
pub struct Table {
    name: String,
    header: Vec<String>,
    /// The fields that a row needs in order to reach every required column.
    least_width: usize,
    reader: csv::Reader<Cursor<Vec<u8>>>,
    /// Line breaks are counted up to this byte, which is on `line`.
    counted: usize,
    line: usize,
}

pub struct Row {
    /// The line of the file on which the row starts, from 1.
    pub line: usize,
    fields: StringRecord,
}

impl Row {
    /// The field without the spaces around it; empty if the row ends before it.
    pub fn get(&self, column: usize) -> &str {
        self.fields.get(column).unwrap_or_default().trim()
    }
}

impl Table {
    /// Opens a file, or stdin for `-`, whose header has the `required` columns in any order and
    /// letter case. With none required, the header is the first line of two or more fields.
    pub fn open(path: &Path, required: &[&str]) -> Result<Self> {
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
            return Self::from_bytes("stdin", bytes, required);
        }
        let name = path.display().to_string();
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
        Self::from_bytes(&name, bytes, required)
    }

    /// As `open`, with `name` standing for the file in messages.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, required: &[&str]) -> Result<Self> {
        let (start, dialect) = find_header(&bytes, required).with_context(|| name.to_owned())?;
        let mut bytes = Cursor::new(bytes);
        bytes.get_mut()[..start].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| {
            // Blanking the title, instead of cutting it, keeps the line numbers.
            *byte = b'\r';
        });
        let mut table = Self {
            name: name.to_owned(),
            header: Vec::new(),
            least_width: 0,
            reader: dialect.reader(bytes),
            counted: 0,
            line: 1,
        };
        let header = table.read_row().with_context(|| format!("{name}: no header"))??;
        table.header = header.fields.iter().map(|field| field.trim().to_owned()).collect();
        table.least_width = if required.is_empty() { 2 } else { 0 };
        for column in required {
            let copies = table.header.iter().filter(|name| name.eq_ignore_ascii_case(column));
            if copies.count() > 1 {
                return Err(table.error(&header, format!("two columns are called {column:?}")));
            }
            table.least_width = table.least_width.max(table.column(column)? + 1);
        }
        Ok(table)
    }

    /// The columns' names, as written.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn optional_column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|found| found.eq_ignore_ascii_case(name))
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        self.optional_column(name).with_context(|| format!("{}: no column {name:?}", self.name))
    }

    /// `FILE:LINE: cause`. Iterate with `while let Some(row) = table.next()` to use it in a loop.
    pub fn error(&self, row: &Row, cause: impl Display) -> Error {
        anyhow!("{}:{}: {cause}", self.name, row.line)
    }

    fn read_row(&mut self) -> Option<Result<Row>> {
        let mut record = ByteRecord::new();
        loop {
            match self.reader.read_byte_record(&mut record) {
                Ok(false) => return None,
                Ok(true) if record.as_slice().trim_ascii().is_empty() => {}
                Ok(true) => break,
                Err(error) => return Some(Err(Error::new(error).context(self.name.clone()))),
            }
        }
        // The csv crate places a record before the blank lines that lead up to it.
        let bytes = self.reader.get_ref().get_ref();
        let placed = record.position().map_or(0, |position| position.byte() as usize);
        let blank = bytes[placed..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.line += memchr::memchr_iter(b'\n', &bytes[self.counted..placed + blank]).count();
        self.counted = placed + blank;
        Some(match StringRecord::from_byte_record(record) {
            Ok(fields) => Ok(Row { line: self.line, fields }),
            Err(_) => Err(anyhow!("{}:{}: not UTF-8 text", self.name, self.line)),
        })
    }
}

impl Iterator for Table {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        Some(self.read_row()?.and_then(|row| {
            let (found, width) = (row.fields.len(), self.header.len());
            let spills = (width..found).any(|column| !row.get(column).is_empty());
            if found < self.least_width || spills {
                let cause = format!("the header has {width} fields, but this row has {found}");
                return Err(self.error(&row, cause));
            }
            Ok(row)
        }))
    }
}

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    quoting: bool,
}

impl Dialect {
    fn reader<Bytes: Read>(self, bytes: Bytes) -> csv::Reader<Bytes> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.quoting);
        builder.from_reader(bytes)
    }
}

/// The byte at which the header starts, and how it is written.
fn find_header(bytes: &[u8], required: &[&str]) -> Result<(usize, Dialect)> {
    ensure!(!bytes.trim_ascii().is_empty(), "the table is empty");
    let first = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    for separator in *b"\t;," {
        let mut start = first;
        let lines = bytes[first..].split_inclusive(|byte| b"\r\n".contains(byte));
        for line in lines.take(2 * HEADER_SEARCH_LINES) {
            let dialect = Dialect { separator, quoting: separator != b'\t' || line[0] == b'"' };
            let fields = dialect.reader(line).into_records().next().and_then(Result::ok);
            if fields.is_some_and(|fields| is_header(&fields, required)) {
                return Ok((start, dialect));
            }
            start += line.len();
        }
    }
    ensure!(std::str::from_utf8(bytes).is_ok(), "not UTF-8 text; save it as UTF-8");
    if required.is_empty() {
        bail!("no header of two or more columns, parted by tabs, commas or semicolons");
    }
    bail!("no header with the columns {}", required.join(", "))
}

fn is_header(fields: &StringRecord, required: &[&str]) -> bool {
    let names = || fields.iter().map(str::trim).filter(|name| !name.is_empty());
    if required.is_empty() {
        return names().count() >= 2;
    }
    required.iter().all(|column| names().any(|name| name.eq_ignore_ascii_case(column)))
}

/// Text as one field of a TSV row: tabs, line breaks and other controls are spelled out (`\t`).
///
/// Backslashes are left alone, so that an id is the same here as in the user's own tables.
pub fn tsv_field(text: &str) -> Cow<'_, str> {
    escape(text, breaks_layout)
}

/// Text for a terminal: as `tsv_field`, and it cannot reverse the rest of the line either.
pub fn terminal_text(text: &str) -> Cow<'_, str> {
    escape(text, |letter| {
        breaks_layout(letter) || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    })
}

fn breaks_layout(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

fn escape(text: &str, is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        if is_unsafe(letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row as `LINE doc entity`, or its error.
    fn read(bytes: &[u8]) -> Result<Vec<String>> {
        let table = Table::from_bytes("gold.tsv", bytes.to_vec(), &["doc", "entity"])?;
        let (doc, entity) = (table.column("doc")?, table.column("entity")?);
        let show = |row: Result<Row>| match row {
            Ok(row) => format!("{} {} {}", row.line, row.get(doc), row.get(entity)),
            Err(error) => error.to_string(),
        };
        Ok(table.map(show).collect())
    }

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        for (saved, line) in [
            ("doc\tentity\nd1\tRoe, Ann\n", 2),
            ("\u{feff}Entity\t DOC \r\n\r\nRoe, Ann\td1\r\n\t\r\n", 3),
            ("Gold, by hand\t\n\ndoc\tentity\nd1\tRoe, Ann", 4),
            ("\u{feff}Gold\r\ndoc;entity;\r\n;;\r\nd1;Roe, Ann;\r\n", 4),
            ("doc,entity\nd1,\"Roe, Ann\"\n", 2),
            ("\"doc\"\t\"entity\"\n\"d1\"\t\"Roe, Ann\"\n", 2),
        ] {
            assert_eq!(read(saved.as_bytes()).unwrap(), [format!("{line} d1 Roe, Ann")]);
        }
    }

    #[test]
    fn a_quote_in_a_tab_separated_table_is_a_letter() {
        let rows = read(b"doc\tentity\nd1\t\"Ann\nd2\tRoe\n").unwrap();
        assert_eq!(rows, ["2 d1 \"Ann", "3 d2 Roe"]);
    }

    #[test]
    fn bad_rows_are_named_and_the_rest_is_read() {
        assert_eq!(
            read(b"doc,entity\nd1\nd2,Roe, Ann\nd3,\xe9\nd4,e\n").unwrap(),
            [
                "gold.tsv:2: the header has 2 fields, but this row has 1",
                "gold.tsv:3: the header has 2 fields, but this row has 3",
                "gold.tsv:4: not UTF-8 text",
                "5 d4 e"
            ]
        );
    }

    #[test]
    fn a_missing_header_is_explained() {
        let error = format!("{:#}", read(b"d1\te1\n").unwrap_err());
        assert_eq!(error, "gold.tsv: no header with the columns doc, entity");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(tsv_field("a\tb\r\n\u{1b}[0m \\ é"), "a\\tb\\r\\n\\u{1b}[0m \\ é");
        assert_eq!(terminal_text("a\u{202e}b"), "a\\u{202e}b");
    }
}
