//! Entities' ids: reading one, where it leads after merges, and the merges and splits behind it.

use anyhow::{Result, bail};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::missing::Missing;
use coreflow_formats::input::format_date;

use crate::entity_key::EntityKey;

const MOST_CHANGES: u32 = 50;

/// `entity` merged into `other`, or split from it.
#[derive(Serialize)]
pub struct Change {
    pub epoch: i64,
    pub time: Option<String>,
    pub event: String,
    pub entity: EntityKey,
    /// As it is now if the entity lives, or else as it was.
    pub name: Option<String>,
    pub other: EntityKey,
    pub other_name: Option<String>,
}

/// Reads an id such as `e17`.
pub fn parse_entity(text: &str) -> Result<EntityKey, Missing> {
    let number = text.strip_prefix(['e', 'E']).and_then(|digits| digits.parse().ok());
    number.map(EntityKey).ok_or_else(|| {
        Missing(format!("{text:?} is not an entity's id, such as e17; search finds one by name"))
    })
}

/// The live entity that an id stands for: itself, or the one that it was last merged into.
pub fn successor(database: &Connection, asked: EntityKey) -> Result<EntityKey> {
    let mut is_live = database.prepare_cached("SELECT 1 FROM entities WHERE id = ?")?;
    let mut merged = database.prepare_cached(
        "SELECT other, number FROM history WHERE entity = ? AND kind = 'merge' AND number > ?
         ORDER BY number DESC",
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

/// Up to that epoch, the latest first.
pub(super) fn history(database: &Connection, entity: EntityKey, epoch: u64) -> Result<Vec<Change>> {
    let mut select = database.prepare_cached(
        "SELECT epoch, made, kind, entity, other,
                coalesce((SELECT coalesce(latin, name) FROM entities WHERE id = entity), name),
                (SELECT coalesce(latin, name) FROM entities WHERE id = other)
         FROM (SELECT * FROM history WHERE (entity = ?1 OR other = ?1) AND epoch <= ?2
               ORDER BY number DESC LIMIT ?3)
         ORDER BY number DESC",
    )?;
    let rows = select.query_map((entity, epoch as i64, MOST_CHANGES), |row| {
        Ok(Change {
            epoch: row.get(0)?,
            time: row.get::<_, Option<i64>>(1)?.and_then(format_date),
            event: row.get(2)?,
            entity: row.get(3)?,
            other: row.get(4)?,
            name: row.get(5)?,
            other_name: row.get(6)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
