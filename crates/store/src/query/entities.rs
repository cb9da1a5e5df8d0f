//! An entity in brief, and where an id leads after merges.

use std::cmp::Reverse;

use anyhow::{Result, bail};
use rusqlite::{Connection, OptionalExtension, Row};
use serde::Serialize;

use super::{Missing, More};
use coreflow_pipeline::registry::EntityId;

#[derive(Serialize)]
pub struct Summary {
    pub entity: EntityId,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<String>,
    pub chains: u32,
    /// The most used first.
    pub names: Vec<Spelling>,
}

#[derive(Serialize)]
pub struct Spelling {
    pub name: String,
    pub lang: String,
    pub chains: u32,
}

/// A page of entities, each with what put it on the list.
#[derive(Serialize)]
pub struct Listed<Entry> {
    pub epoch: u64,
    pub entities: Vec<Entry>,
    #[serde(flatten)]
    pub more: More,
}

impl Summary {
    pub(super) fn find(database: &Connection, entity: EntityId) -> Result<Option<Self>> {
        let select = "SELECT id, type, name, watch, chains, names FROM entities WHERE id = ?";
        let mut select = database.prepare_cached(select)?;
        select.query([entity])?.next()?.map(Self::of_row).transpose()
    }

    pub(super) fn get(database: &Connection, entity: EntityId) -> Result<Self> {
        let missing = || Missing(format!("there is no entity {entity}")).into();
        Self::find(database, entity)?.ok_or_else(missing)
    }

    /// Visits all entities in the order of their ids.
    pub(super) fn each(
        database: &Connection,
        mut visit: impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let select = "SELECT id, type, name, watch, chains, names FROM entities ORDER BY id";
        let mut select = database.prepare(select)?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            visit(Self::of_row(row)?)?;
        }
        Ok(())
    }

    /// Keeps only the most used name in each language, for a list.
    pub(super) fn abridged(mut self) -> Self {
        let mut seen = hashbrown::HashSet::new();
        self.names.retain(|spelling| seen.insert(spelling.lang.clone()));
        self
    }

    fn of_row(row: &Row) -> Result<Self> {
        let mut names: Vec<(String, String, u32)> =
            serde_json::from_str(row.get_ref(5)?.as_str()?)?;
        names.sort_by_key(|(_, _, chains)| Reverse(*chains));
        let names = names.into_iter().map(|(name, lang, chains)| Spelling { name, lang, chains });
        Ok(Self {
            entity: row.get(0)?,
            entity_type: row.get(1)?,
            name: row.get(2)?,
            watch: row.get(3)?,
            chains: row.get(4)?,
            names: names.collect(),
        })
    }
}

/// Reads an id such as `e17`.
pub fn parse_entity(text: &str) -> Result<EntityId, Missing> {
    let number = text.strip_prefix(['e', 'E']).and_then(|digits| digits.parse().ok());
    number.map(EntityId).ok_or_else(|| {
        Missing(format!("{text:?} is not an entity's id, such as e17; search finds one by name"))
    })
}

/// The live entity that an id stands for: itself, or the one that it was merged into.
pub fn successor(database: &Connection, asked: EntityId) -> Result<EntityId> {
    let mut is_live = database.prepare_cached("SELECT 1 FROM entities WHERE id = ?")?;
    let mut merged = database.prepare_cached(
        "SELECT other, number FROM history WHERE entity = ? AND kind = 'merge' AND number > ?",
    )?;
    let (mut entity, mut after) = (asked, 0_i64);
    while !is_live.exists([entity])? {
        let step = merged.query_row((entity, after), |row| Ok((row.get(0)?, row.get(1)?)));
        let Some(step) = step.optional()? else {
            bail!(Missing(format!("there is no entity {asked}")));
        };
        (entity, after) = step;
    }
    Ok(entity)
}
