//! The decisions most worth a person's look.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use serde::Serialize;

use super::passage::{Opened, Seat};
use super::{More, Page, Passage, rulings};
use crate::count;
use coreflow_cluster::CERTAIN;
use coreflow_core::document::EntityType;
use coreflow_pipeline::registry::{Confidence, EntityId};

#[derive(Serialize)]
pub struct Review {
    epoch: u64,
    pairs: Vec<Pair>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
struct Pair {
    entity: EntityId,
    confidence: Confidence,
    /// The doubtful chain, then a typical one of its entity.
    chains: [Passage; 2],
}

/// Each entity's least confident chain, the least of all first. A name that a ruling has dealt
/// with in an entity is not asked about again.
pub fn review(database: &Connection, entity_type: Option<&str>, page: Page) -> Result<Review> {
    let mut doubts = Vec::from_iter(doubts(database, entity_type)?);
    doubts.sort_unstable_by_key(|&(entity, (confidence, _))| (confidence, entity));
    let (doubts, more) = page.cut(doubts);
    let pairs = doubts.into_iter().map(|(entity, (confidence, seat))| {
        let [doubtful, typical] =
            [seat, typical(database, entity, seat)?].map(|seat| Opened::at(database, seat));
        let chains = [doubtful?.passage, typical?.passage];
        Ok(Pair { entity, confidence: Confidence(confidence), chains })
    });
    Ok(Review { epoch: count(database, "epoch")?, pairs: pairs.collect::<Result<_>>()?, more })
}

fn doubts(
    database: &Connection,
    entity_type: Option<&str>,
) -> Result<HashMap<EntityId, (i16, Seat)>> {
    let rulings = rulings::all(database)?;
    let ruled_chains = rulings.iter().flat_map(|ruling| &ruling.chains);
    let ruled: HashSet<_> =
        ruled_chains.filter_map(|chain| chain.entity.zip(chain.name.as_deref())).collect();
    let mut select = database.prepare_cached(
        "SELECT entity, name, confidence, document, position FROM chains NOT INDEXED
         WHERE confidence < ?1 AND (?2 IS NULL OR type = ?2)
             AND entity IN (SELECT id FROM entities WHERE chains > 1)",
    )?;
    let entity_type = entity_type.map(|label| EntityType::parse(label).to_string());
    let mut rows = select.query((CERTAIN, entity_type))?;
    let mut doubts = HashMap::new();
    while let Some(row) = rows.next()? {
        let (entity, doubt) = (row.get(0)?, (row.get(2)?, (row.get(3)?, row.get(4)?)));
        if !ruled.contains(&(entity, row.get_ref(1)?.as_str()?)) {
            let least = doubts.entry(entity).or_insert(doubt);
            *least = doubt.min(*least);
        }
    }
    Ok(doubts)
}

/// The surest of the entity's first other chains.
fn typical(database: &Connection, entity: EntityId, (slot, position): Seat) -> Result<Seat> {
    let mut select = database.prepare_cached(
        "SELECT document, position FROM (
             SELECT document, position, confidence FROM chains
             WHERE entity = ? AND (document, position) != (?, ?) LIMIT 200
         ) ORDER BY confidence DESC, document, position",
    )?;
    Ok(select.query_row((entity, slot, position), |row| row.try_into())?)
}
