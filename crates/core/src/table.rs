//! Reading tables as people save them, and writing users' text so that it stays text.
//!
//! [`Rows`] reads any table, of articles too. [`Table`] is for those that are read whole.

mod header;
mod rows;
mod split;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8};

pub use header::Header;
pub use rows::{BadRow, Row, Rows};

const SAMPLE_LINES: usize = 100;

/// A table whose header has been read. It iterates over its rows, and goes on after a bad one.
///
/// With tabs there is no quoting, since a name may begin with a quote, unless the header has some.
pub struct Table {
    name: String,
    rows: Rows,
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
    pub fn from_bytes(name: &str, mut bytes: Vec<u8>, required: &[&str]) -> Result<Self> {
        if let Some((utf16, _)) = Encoding::for_bom(&bytes).filter(|marked| marked.0 != UTF_8) {
            bytes = utf16.decode(&bytes).0.into_owned().into();
        }
        let mut header = find_header(&bytes, required).with_context(|| name.to_owned())?;
        header.dialect.quoting = header.dialect.separator != b'\t' || header.has_quotes;
        let mut least_width = if required.is_empty() { 2 } else { 0 };
        for column in required {
            let columns = header.headings.iter().zip(1..);
            let mut copies = columns.filter(|(heading, _)| heading.eq_ignore_ascii_case(column));
            least_width = least_width.max(copies.next().map_or(0, |(_, width)| width));
            ensure!(copies.next().is_none(), "{name}: two columns are called {column:?}");
        }
        let mut rows = Rows::new(header, least_width, usize::MAX);
        rows.push(&bytes);
        rows.close();
        Ok(Self { name: name.to_owned(), rows })
    }

    /// The columns' headings, as written.
    pub fn header(&self) -> &[String] {
        &self.rows.header().headings
    }

    pub fn optional_column(&self, name: &str) -> Option<usize> {
        self.header().iter().position(|found| found.eq_ignore_ascii_case(name))
    }

    pub fn column(&self, name: &str) -> Result<usize> {
        self.optional_column(name).with_context(|| format!("{}: no column {name:?}", self.name))
    }

    /// `FILE:LINE: cause`. Iterate with `while let Some(row) = table.next()` to use it in a loop.
    pub fn error(&self, row: &Row, cause: impl Display) -> Error {
        anyhow!("{}:{}: {cause}", self.name, row.line)
    }
}

impl Iterator for Table {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        let row = self.rows.next_row()?;
        Some(row.map_err(|BadRow { line, cause, .. }| anyhow!("{}:{line}: {cause}", self.name)))
    }
}

fn find_header(bytes: &[u8], required: &[&str]) -> Result<Header> {
    ensure!(!bytes.trim_ascii().is_empty(), "the table is empty");
    let found = Header::find(bytes, |header| {
        let has = |column: &&str| header.named().any(|name| name.eq_ignore_ascii_case(column));
        let fits = required.iter().all(has) && (!required.is_empty() || header.named().count() > 1);
        let rank = header::SEPARATORS.iter().rev().position(|&it| it == header.dialect.separator);
        // A title or a name may hold another separator, but not on as many lines.
        let lines = bytes.split(|byte| b"\r\n".contains(byte)).take(SAMPLE_LINES);
        fits.then(|| (lines.filter(|line| line.contains(&header.dialect.separator)).count(), rank))
    });
    if let Some(header) = found {
        return Ok(header);
    }
    ensure!(std::str::from_utf8(bytes).is_ok(), "not UTF-8 text; save it as UTF-8");
    if required.is_empty() {
        bail!("no header of two or more columns, parted by tabs, commas or semicolons");
    }
    bail!("no header with the columns {}", required.join(", "))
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
    fn a_separator_within_one_row_does_not_make_it_the_header() {
        let table =
            Table::from_bytes("pairs", b"one,other\nAnn\tRoe,A; Roe\n".into(), &[]).unwrap();
        assert_eq!(table.header(), ["one", "other"]);
    }

    #[test]
    fn a_quote_in_a_tab_separated_table_is_a_letter() {
        let rows = read(b"doc\tentity\nd1\t\"Ann\nd2\tRoe\n").unwrap();
        assert_eq!(rows, ["2 d1 \"Ann", "3 d2 Roe"]);
    }

    #[test]
    fn bad_rows_are_named_and_the_rest_is_read() {
        assert_eq!(
            read(b"doc,entity\nd1\nd2,Roe, Ann\nd3,\xe9\nd4,\"Roe\nd5,e\n").unwrap(),
            [
                "gold.tsv:2: the header has 2 columns, but this row has 1",
                "gold.tsv:3: the header has 2 columns, but this row has 3",
                "gold.tsv:4: invalid UTF-8; save the table as UTF-8",
                "gold.tsv:5: a cell opens with a quote that is not closed at its end; \
                 write a quote within a quoted cell twice",
                "6 d5 e"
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
