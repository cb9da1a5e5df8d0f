//! Entities' ids: where one leads after merges, and the merges and splits behind it.

use anyhow::{Result, bail};
use coreflow_formats::input::format_date;
use coreflow_store::Connection;
use coreflow_store::history::merged;
use coreflow_table::{EntityId, Snapshot, name_hash};
use hashbrown::HashMap;
use serde::Serialize;

use crate::missing::Missing;

const MOST_CHANGES: u32 = 50;

/// `entity` merged into `other`, or split from it.
#[derive(Serialize)]
pub struct Change {
    pub epoch: i64,
    pub time: Option<String>,
    pub event: String,
    pub entity: EntityId,
    /// As it is now if the entity lives, or else as it was.
    pub name: Option<String>,
    pub other: EntityId,
    pub other_name: Option<String>,
}

/// Reads an id such as `e17`.
pub fn parse_entity(text: &str) -> Result<EntityId, Missing> {
    EntityId::parse(text).map_err(Missing)
}

/// The live entity that an id stands for: itself, or the one that holds most of the chains that it
/// had when it was merged. If those are gone, it is where the merges lead, provided that its name
/// is still there: a split may have taken its part elsewhere.
pub fn successor(database: &Connection, table: &Snapshot, asked: EntityId) -> Result<EntityId> {
    let (mut entity, mut after, mut name) = (asked, 0, None);
    while table.entity(entity).is_none() {
        let Some(merge) = merged(database, entity, table.epoch, after)? else { break };
        let mut holders = HashMap::<EntityId, u32>::new();
        for &(key, hash) in merge.chains.iter().filter(|_| entity == asked) {
            let Some(doc) = table.slot_of(key).map(|slot| &table.docs[slot]) else { continue };
            let own =
                doc.assigned().find(|(index, _)| name_hash(&doc.record.names[*index]) == hash);
            own.into_iter().for_each(|(_, holder)| *holders.entry(holder).or_default() += 1);
        }
        if let Some((holder, _)) =
            holders.into_iter().max_by_key(|&(id, chains)| (chains, id == merge.into, id))
        {
            return Ok(holder);
        }
        (entity, after, name) = (merge.into, merge.number, name.or(merge.name));
    }
    let mut has_split = database.prepare_cached(
        "SELECT 1 FROM history WHERE other = ? AND kind = 'split' AND number > ?",
    )?;
    let has_name = |name: &String| {
        let mut variants = table.entity(entity).into_iter().flat_map(|it| it.variants.all());
        variants.any(|variant| variant.spelling.written() == name)
    };
    let is_astray =
        name.is_some_and(|name| !has_name(&name)) && has_split.exists((entity.0 as i64, after))?;
    if table.entity(entity).is_none() || is_astray {
        bail!(Missing(format!("there is no entity {asked}")));
    }
    Ok(entity)
}

/// Up to that epoch, the latest first.
pub(crate) fn history(database: &Connection, entity: EntityId, epoch: u64) -> Result<Vec<Change>> {
    let mut select = database.prepare_cached(
        "SELECT epoch, made, kind, entity, other,
                coalesce((SELECT coalesce(latin, name) FROM entities WHERE id = entity), name),
                (SELECT coalesce(latin, name) FROM entities WHERE id = other)
         FROM (SELECT * FROM history WHERE (entity = ?1 OR other = ?1) AND epoch <= ?2
               ORDER BY number DESC LIMIT ?3)
         ORDER BY number DESC",
    )?;
    let rows = select.query_map((entity.0 as i64, epoch as i64, MOST_CHANGES), |row| {
        let id = |column| row.get::<_, i64>(column).map(|number| EntityId(number as u64));
        Ok(Change {
            epoch: row.get(0)?,
            time: row.get::<_, Option<i64>>(1)?.and_then(format_date),
            event: row.get(2)?,
            entity: id(3)?,
            other: id(4)?,
            name: row.get(5)?,
            other_name: row.get(6)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
