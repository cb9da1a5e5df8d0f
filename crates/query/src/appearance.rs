//! An entity's appearance in one document: the passage, who else is there, and the story's copies.

use std::cmp::Reverse;

use anyhow::Result;
use coreflow_core::document::EntityType;
use coreflow_store::Connection;
use coreflow_table::{At, Entity, Snapshot};
use serde::Serialize;

use crate::catalog::Catalog;
use crate::heading::Heading;
use crate::passage::{Citation, Opened, Passage};
use crate::summary::spellings;

const MOST_BESIDE: usize = 4;
const MOST_COPIES: usize = 200;

#[derive(Serialize)]
pub struct Appearance {
    #[serde(flatten)]
    pub passage: Passage,
    /// A few other entities of the document, people first.
    pub beside: Vec<Heading>,
    #[serde(flatten)]
    pub folded: Option<Folded>,
}

/// The entity's other chains in the same story.
#[derive(Serialize)]
pub struct Folded {
    pub copy_count: usize,
    pub copies: Vec<Citation>,
}

impl Appearance {
    /// `None` if the document has gone since the catalog's epoch.
    pub(crate) fn of(database: &Connection, catalog: &Catalog, chain: At) -> Result<Option<Self>> {
        let Some(Opened { passage, .. }) = Opened::at(database, &catalog.table, chain)? else {
            return Ok(None);
        };
        let others = catalog.cast(chain.slot()).into_iter().filter(|id| *id != passage.entity);
        let mut others: Vec<_> = others.filter_map(|id| catalog.table.entity(id)).collect();
        // An answer about one entity counts only that one's documents, so size cannot order them.
        others.sort_by_key(|other| (other.heading.entity_type != EntityType::Person, other.id));
        let beside = others.into_iter().take(MOST_BESIDE).map(Heading::of).collect();
        Ok(Some(Self { passage, beside, folded: None }))
    }
}

impl Folded {
    pub(crate) fn of(database: &Connection, table: &Snapshot, copies: &[At]) -> Result<Self> {
        let listed = &copies[..copies.len().min(MOST_COPIES)];
        Ok(Self { copy_count: copies.len(), copies: Citation::all(database, table, listed)? })
    }
}

/// The two surest chains with the entity's own name, or else with its most used one.
pub(crate) fn typical(table: &Snapshot, entity: &Entity) -> Vec<At> {
    const MOST_WEIGHED: usize = 1000;
    let usual = spellings(entity).into_iter().next().map(|spelling| spelling.name);
    let merit = |&chain: &At| {
        let name = table.name(chain).written();
        let is_named = (name == &*entity.heading.name, Some(name) == usual.as_deref());
        (Reverse((is_named, table.row(chain).confidence)), chain)
    };
    let mut ranked: Vec<_> = entity.chains.iter().take(MOST_WEIGHED).map(merit).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(2).map(|(_, chain)| chain).collect()
}
