//! Finding a table's header, and the field that each of its columns stands for.

use std::cmp::Reverse;

use anyhow::{Result, ensure};

use super::framer::without_mark;
use super::row::{Dialect, RowSplitter};
use crate::input::fields;
use crate::input::options::FieldNames;

/// How far down the header is looked for.
const SEARCH_LINES: usize = 30;

pub struct Header {
    /// The byte at which it starts. What comes before is a title or a comment.
    pub start: usize,
    pub dialect: Dialect,
    pub cells: Vec<Vec<u8>>,
    /// The field of each column; empty for a column without a name.
    pub fields: Vec<String>,
}

impl Header {
    /// Among the first lines that name a column of text, the one with the most known names.
    pub fn find(bytes: &[u8], chosen: &FieldNames) -> Option<Self> {
        let readings = first_lines(bytes).flat_map(|(start, line)| {
            let separators = b"\t;,|".iter().filter(|separator| line.contains(separator));
            separators.filter_map(move |&separator| Self::read(start, line, separator, chosen))
        });
        let headers = readings.filter(|header| {
            header.named().count() >= 2 && header.named().any(|name| fields::is_prose(name, chosen))
        });
        headers.min_by_key(|header| {
            Reverse(header.named().filter(|name| fields::is_known(name, chosen)).count())
        })
    }

    /// A list of texts under a heading. Tabs part its cells, so that commas need no quotes.
    pub fn of_one_column(bytes: &[u8], chosen: &FieldNames) -> Option<Self> {
        first_lines(bytes).find_map(|(start, line)| {
            let header = Self::read(start, line, b'\t', chosen)?;
            matches!(&header.fields[..], [name] if fields::is_prose(name, chosen)).then_some(header)
        })
    }

    /// Of two columns with one name, one would be lost.
    pub fn check(&self) -> Result<()> {
        for name in ["id", "text", "title", "content", "body", "date"] {
            let copies = self.named().filter(|field| *field == name).count();
            ensure!(copies < 2, "two columns are called \"{name}\"");
        }
        Ok(())
    }

    /// The count of columns, less any without a name at the end.
    pub fn width(&self) -> usize {
        self.fields.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    fn read(start: usize, line: &[u8], separator: u8, chosen: &FieldNames) -> Option<Self> {
        let padded = line.windows(2).any(|pair| pair == [separator, b' ']);
        let dialect = Dialect { separator, quoting: true, padded };
        let row = RowSplitter::new(dialect).split(&[line, b"\n"].concat(), usize::MAX).ok()?;
        let fields = row
            .cells
            .iter()
            .map(|cell| fields::field_of_column(&String::from_utf8_lossy(cell), chosen))
            .collect();
        Some(Self { start, dialect, cells: row.cells, fields })
    }
}

/// Those that are not blank, each with the byte at which it starts.
fn first_lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let content = without_mark(bytes);
    let mut next = bytes.len() - content.len();
    let lines = content.split(|byte| b"\r\n".contains(byte)).map(move |line| {
        let start = next;
        next += line.len() + 1;
        (start, line)
    });
    lines.filter(|(_, line)| !line.trim_ascii().is_empty()).take(SEARCH_LINES)
}
