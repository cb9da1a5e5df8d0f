//! The table as columns of Python objects, in which equal strings are one object.

use std::collections::HashMap;

use coreflow::cli::bindings::Session;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::events::rounded;

const TEXT_COLUMNS: [&str; 7] = ["doc", "chain", "entity", "type", "lang", "name", "entity_name"];

#[derive(Default)]
pub struct Table {
    /// Each string with its number.
    strings: HashMap<String, usize>,
    texts: Vec<[usize; TEXT_COLUMNS.len()]>,
    confidences: Vec<f64>,
    known: Vec<Option<String>>,
    mentions: Vec<Vec<[u32; 2]>>,
}

impl Table {
    pub fn of(session: &Session) -> Self {
        let mut table = Self::default();
        session.visit_table(|row| {
            let texts = [
                row.doc,
                row.chain,
                &row.entity.to_string(),
                row.entity_type,
                row.lang,
                row.name,
                row.entity_name,
            ];
            let texts = texts.map(|text| table.number(text));
            table.texts.push(texts);
            table.confidences.push(rounded(row.confidence));
            table.known.push(row.known.map(str::to_owned));
            table.mentions.push(row.mentions.into());
        });
        table
    }

    fn number(&mut self, text: &str) -> usize {
        let next = self.strings.len();
        self.strings
            .get(text)
            .copied()
            .unwrap_or_else(|| *self.strings.entry(text.into()).or_insert(next))
    }

    pub fn into_columns(self, py: Python<'_>, with_mentions: bool) -> PyResult<Bound<'_, PyDict>> {
        let mut strings = vec![PyString::new(py, ""); self.strings.len()];
        for (text, number) in &self.strings {
            strings[*number] = PyString::new(py, text);
        }
        let columns = PyDict::new(py);
        for (column, name) in TEXT_COLUMNS.iter().enumerate() {
            columns.set_item(
                name,
                PyList::new(py, self.texts.iter().map(|row| &strings[row[column]]))?,
            )?;
        }
        columns.set_item("confidence", self.confidences)?;
        columns.set_item("known", self.known)?;
        if with_mentions {
            columns.set_item("mentions", self.mentions)?;
        }
        Ok(columns)
    }
}
