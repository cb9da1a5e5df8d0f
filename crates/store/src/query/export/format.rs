//! Choosing what to export, and how.

use std::io::Write;

use anyhow::Result;
use rusqlite::Connection;
use serde::Deserialize;

use super::{csv, ftm, gexf};
use crate::entity_key::EntityKey;
use crate::query::catalog::Catalog;
use crate::query::filter::Filter;
use crate::query::lineage::successor;
use crate::query::scope::Scope;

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
    database: &Connection,
    format: Format,
    (filter, only): (&Filter, Option<EntityKey>),
    out: &mut dyn Write,
) -> Result<()> {
    let only = only.map(|entity| successor(database, entity)).transpose()?;
    let catalog = match only {
        Some(entity) => Catalog::around(database, entity)?,
        None => Catalog::load(database)?,
    };
    let scope = Scope::new(&catalog, filter);
    let mut entities: Vec<_> = scope.listed().map(|(entity, _)| entity).collect();
    entities.retain(|entity| only.is_none_or(|only| only == entity.row.id));
    match format {
        Format::Csv => csv::write_entities(&scope, &entities, out),
        Format::Mentions => csv::write_mentions(database, &scope, &entities, out),
        Format::Ftm => ftm::write(&scope, &entities, out),
        Format::Gexf => gexf::write(&scope, &entities, out),
    }
}
