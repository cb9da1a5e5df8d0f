//! A known entity by its id, from a line or from the dataflow's table.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::evidence::Models;
use super::lines::Line;
use super::missing::Missing;
use crate::sql::count;
use coreflow_core::correction::{Correction, KnownEntity};

use crate::entity_key::EntityKey;

#[derive(Serialize)]
pub struct Known {
    epoch: u64,
    /// `None` while no document names it.
    entity: Option<EntityKey>,
    /// A line with its id would take its place, and a delete would leave it.
    from_table: bool,
    line: Line,
}

pub fn known(database: &Connection, models: &Models, id: &str) -> Result<Known> {
    let known = definition(database, models, id)?;
    let known = known.ok_or_else(|| Missing(format!("there is no known entity {id:?}")))?;
    Ok(Known {
        epoch: count(database, "epoch")?,
        entity: entity_of(database, id)?,
        from_table: Line::find(database, id)?.is_none(),
        line: Line(Correction::Known(known)),
    })
}

pub(super) fn definition(
    database: &Connection,
    models: &Models,
    id: &str,
) -> Result<Option<KnownEntity>> {
    Ok(match Line::find(database, id)? {
        Some(Line(Correction::Known(known))) => Some(known),
        _ => models.listed_known(id).cloned(),
    })
}

pub(super) fn entity_of(database: &Connection, id: &str) -> Result<Option<EntityKey>> {
    let mut select = database.prepare_cached("SELECT id FROM entities WHERE known = ?")?;
    Ok(select.query_row([id], |row| row.get(0)).optional()?)
}
