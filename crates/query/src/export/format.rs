//! Choosing what to export, and how.

use std::io::Write;

use anyhow::Result;
use coreflow_store::Connection;
use serde::Deserialize;

use super::{csv, ftm, gexf};
use crate::catalog::Catalog;
use crate::filter::Filter;
use crate::scope::Scope;
use coreflow_table::EntityId;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Ftm,
    Mentions,
    Gexf,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv | Self::Mentions => "text/csv; charset=utf-8",
            Self::Ftm => "application/x-ndjson",
            Self::Gexf => "application/gexf+xml",
        }
    }
}

/// `only` narrows it to one entity.
pub fn export(
    (database, catalog): (&Connection, &Catalog),
    format: Format,
    (filter, only): (&Filter, Option<EntityId>),
    out: &mut dyn Write,
) -> Result<()> {
    let scope = Scope::new((database, catalog), filter)?;
    let mut entities: Vec<_> = scope.listed().into_iter().map(|(entity, _)| entity).collect();
    entities.retain(|entity| only.is_none_or(|only| only == entity.id));
    entities.sort_unstable_by_key(|entity| entity.id);
    match format {
        Format::Csv => csv::write_entities(&scope, &entities, out),
        Format::Mentions => csv::write_mentions(&scope, &entities, out),
        Format::Ftm => ftm::write(&scope, &entities, out),
        Format::Gexf => gexf::write(&scope, &entities, out),
    }
}
