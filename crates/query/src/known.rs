//! A known entity by its id, from a line or from the dataflow's table.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_table::{EntityId, Snapshot};
use serde::Serialize;

use crate::missing::Missing;
use crate::models::Models;

#[derive(Serialize)]
pub struct Known {
    epoch: u64,
    /// `None` while no document names it.
    entity: Option<EntityId>,
    /// A line with its id would take its place, and a delete would leave it.
    from_table: bool,
    line: Arc<Correction>,
}

pub fn known(table: &Snapshot, models: &Models, id: &str) -> Result<Known, Missing> {
    let line = models
        .known(table, id)
        .ok_or_else(|| Missing(format!("there is no known entity {id:?}")))?;
    let (entity, from_table) = (table.known_entity(id), table.line(id) != Some(line));
    Ok(Known { epoch: table.epoch, entity, from_table, line: line.clone() })
}
