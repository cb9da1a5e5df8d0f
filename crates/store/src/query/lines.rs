//! What users have said, in the form in which they send it: rulings, known entities and `ignore` lines.

use anyhow::Result;
use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_core::text::fold;
use coreflow_formats::input::correction_json;
use coreflow_pipeline::packing::unpack_correction;
use rusqlite::{Connection, OptionalExtension};
use serde::{Serialize, Serializer};

/// It is written so that it can be posted again.
#[derive(Clone, PartialEq)]
pub struct Line(pub Correction);

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        correction_json(&self.0).serialize(serializer)
    }
}

impl Line {
    pub(super) fn unpack(json: &str) -> Result<Self> {
        unpack_correction(json).map(Self)
    }

    /// The one in force with that id.
    pub(super) fn find(database: &Connection, id: &str) -> Result<Option<Self>> {
        let mut select = database.prepare_cached("SELECT ruling FROM rulings WHERE key = ?")?;
        let json = select.query_row([DocKey::of(id).bytes()], |row| row.get::<_, String>(0));
        json.optional()?.as_deref().map(Self::unpack).transpose()
    }

    pub(super) fn kind(&self) -> &'static str {
        match &self.0 {
            Correction::Ruling(ruling) if ruling.same => "same",
            Correction::Ruling(_) => "different",
            other => other.kind(),
        }
    }

    /// The texts that a search for it looks in.
    pub(super) fn texts(&self) -> Vec<&str> {
        let mut texts = vec![self.0.id()];
        match &self.0 {
            Correction::Known(known) => {
                texts.extend(known.all_names().chain(known.about.as_deref()))
            }
            Correction::Ignore(ignored) => texts.extend(ignored.names.iter().map(String::as_str)),
            Correction::Ruling(_) => {}
        }
        for chain in self.0.references() {
            texts.extend([&*chain.doc].into_iter().chain(chain.name.as_deref()));
        }
        texts
    }
}

/// A test for texts that hold the query, whatever the letter case and accents.
pub(super) fn holding(query: &str) -> impl Fn(&str) -> bool {
    let query = fold(query.trim());
    move |text| query.is_empty() || fold(text).contains(&query)
}
