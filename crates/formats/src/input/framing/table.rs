//! CSV and TSV: each row becomes a frame, with the header's names as its fields.

use anyhow::{Result, ensure};
use compact_str::CompactString;
use coreflow_core::table::{BadRow, Header, Row, Rows};
use serde::de::IgnoredAny;

use super::framer::{Framer, Outbox};
use crate::input::frame::Cell;
use crate::input::options::FieldNames;
use crate::input::{fields, limits};

/// Among the first lines that name a column of text, the one with the most known names.
pub fn find_header(bytes: &[u8], chosen: &FieldNames) -> Option<Header> {
    Header::find(bytes, |header| {
        let names = || header.named().map(|name| fields::field_of_column(name, chosen));
        let fits = header.named().count() >= 2 && names().any(|it| fields::is_prose(&it, chosen));
        fits.then(|| names().filter(|name| fields::is_known(name, chosen)).count())
    })
}

/// A list of texts under a heading.
pub fn find_lone_heading(bytes: &[u8], chosen: &FieldNames) -> Option<Header> {
    let is_prose = |name: &str| fields::is_prose(&fields::field_of_column(name, chosen), chosen);
    Header::find(bytes, move |header| {
        matches!(&header.headings[..], [name] if is_prose(name)).then_some(())
    })
}

/// The field of each column; empty for a column without a name.
pub fn fields_of(header: &Header, chosen: &FieldNames) -> Result<Vec<CompactString>> {
    let fields = header.headings.iter().map(|name| fields::field_of_column(name, chosen).into());
    let fields: Vec<CompactString> = fields.collect();
    for name in ["id", "text", "title", "content", "body", "date"] {
        let copies = fields.iter().filter(|field| field.as_str() == name).count();
        ensure!(copies < 2, "two columns are called \"{name}\"");
    }
    Ok(fields)
}

pub struct Table {
    outbox: Outbox,
    rows: Rows,
    fields: Vec<CompactString>,
    /// An unfinished row is tried again once it has doubled, so that a long one costs linear time.
    retry_at: usize,
}

impl Table {
    pub fn new(outbox: Outbox, header: Header, fields: Vec<CompactString>) -> Self {
        let width = header.width();
        Self { outbox, rows: Rows::new(header, width, limits::LINE_BYTES), fields, retry_at: 0 }
    }

    fn read_rows(&mut self) {
        while let Some(row) = self.rows.next_row() {
            match row {
                Ok(row) => self.outbox.emit_cells(row.line as u64, self.cells(&row), None),
                Err(BadRow { line, bytes, cause }) => {
                    self.outbox.emit(line as u64, bytes, Some(cause));
                }
            }
            self.count_lines();
        }
        self.retry_at = (2 * self.rows.unread().len()).min(limits::LINE_BYTES + 1);
    }

    fn count_lines(&mut self) {
        self.outbox.count_through(self.rows.line() as u64 - 1);
    }

    fn cells(&self, row: &Row) -> Vec<Cell> {
        let columns = self.fields.iter().enumerate();
        let filled =
            columns.filter(|(column, name)| !name.is_empty() && !row.get(*column).is_empty());
        // Offsets count the spaces before a text too.
        let has_offsets = filled.clone().any(|(column, name)| is_list(name, row.get(column)));
        let cell = |(column, name): (usize, &CompactString)| {
            let (value, is_json) = match row.get(column) {
                value if is_list(name, value) => (value.into(), true),
                value if is_flag(name, value) => (value.to_lowercase(), true),
                _ if has_offsets => (row.untrimmed(column).into(), false),
                value => (value.into(), false),
            };
            Cell { name: name.clone(), value, is_json }
        };
        filled.map(cell).collect()
    }
}

/// Whether the cell holds JSON for a field that takes a list. `chains` can hold nothing else.
fn is_list(name: &str, cell: &str) -> bool {
    fields::STRUCTURES.contains(&name)
        && cell.starts_with(['[', '{'])
        && (name == "chains" || serde_json::from_str::<IgnoredAny>(cell).is_ok())
}

fn is_flag(name: &str, cell: &str) -> bool {
    fields::FLAGS.contains(&name) && cell.to_lowercase().parse::<bool>().is_ok()
}

impl Framer for Table {
    fn push(&mut self, bytes: &[u8]) {
        self.rows.push(bytes);
        if self.rows.unread().len() >= self.retry_at {
            self.read_rows();
        }
    }

    fn pause(&mut self) {
        if matches!(self.rows.unread().last(), Some(b'\n' | b'\r')) {
            self.read_rows();
        }
        self.count_lines();
    }

    fn finish(&mut self, damage: Option<&str>) {
        self.read_rows();
        if let Some(cause) = damage {
            let line = self.rows.line() as u64;
            self.outbox.emit(line, self.rows.unread().into(), Some(cause.into()));
            return self.outbox.count_through(line);
        }
        self.rows.close();
        self.read_rows();
        self.count_lines();
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }
}
