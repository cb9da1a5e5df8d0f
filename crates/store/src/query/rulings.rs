//! The rulings in force, with where their chains now are.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::passage::locate;
use super::{More, Page};
use crate::count;
use coreflow_core::correction::{Correction, Ruling};
use coreflow_core::document::ChainRef;
use coreflow_pipeline::packing::unpack_correction;
use coreflow_pipeline::registry::EntityId;

#[derive(Serialize)]
pub struct Rulings {
    epoch: u64,
    rulings: Vec<Ruled>,
    #[serde(flatten)]
    more: More,
}

#[derive(Clone, Serialize)]
pub struct Ruled {
    pub id: String,
    pub same: bool,
    pub chains: Vec<RuledChain>,
}

/// It has no entity or name while its document is not there.
#[derive(Clone, Serialize)]
pub struct RuledChain {
    #[serde(flatten)]
    pub chain: ChainRef,
    pub entity: Option<EntityId>,
    pub name: Option<String>,
}

/// In the order of their ids.
pub fn rulings(database: &Connection, page: Page) -> Result<Rulings> {
    let (rulings, more) = page.cut(all(database)?);
    Ok(Rulings { epoch: count(database, "epoch")?, rulings, more })
}

pub(super) fn all(database: &Connection) -> Result<Vec<Ruled>> {
    let mut select = database.prepare_cached("SELECT ruling FROM rulings")?;
    let mut rulings = Vec::new();
    for json in select.query_map([], |row| row.get::<_, String>(0))? {
        let Correction::Ruling(Ruling { id, same, chains }) = unpack_correction(&json?)? else {
            continue;
        };
        let chains = chains.into_iter().map(|it| ChainRef { doc: it.doc, chain: it.chain });
        let chains = chains.into_iter().map(|chain| RuledChain::of(database, chain));
        rulings.push(Ruled { id, same, chains: chains.collect::<Result<_>>()? });
    }
    rulings.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(rulings)
}

impl RuledChain {
    fn of(database: &Connection, chain: ChainRef) -> Result<Self> {
        let mut select = database
            .prepare_cached("SELECT name FROM chains WHERE document = ? AND position = ?")?;
        let (seat, entity) = locate(database, &chain)?.unzip();
        let name = seat.map(|seat| select.query_row(seat, |row| row.get(0))).transpose()?;
        Ok(Self { chain, entity, name })
    }
}

impl Ruled {
    pub(super) fn names(&self, chain: &ChainRef) -> bool {
        self.chains.iter().any(|ruled| ruled.chain == *chain)
    }

    pub(super) fn chains_in(&self, entity: EntityId) -> usize {
        self.chains.iter().filter(|ruled| ruled.entity == Some(entity)).count()
    }
}
