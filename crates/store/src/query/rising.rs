//! The entities that the latest documents name more often than the earlier ones did.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::{Listed, Page, Summary};
use crate::count;
use coreflow_core::document::EntityType;
use coreflow_pipeline::registry::EntityId;

/// The latest documents are the last quarter to arrive, up to this many.
const MOST_RECENT: u64 = 1000;

#[derive(Serialize)]
pub struct Riser {
    #[serde(flatten)]
    summary: Summary,
    /// Its chains in the latest documents.
    recent: u32,
}

pub fn rising(
    database: &Connection,
    entity_type: Option<&str>,
    page: Page,
) -> Result<Listed<Riser>> {
    let documents = count(database, "documents")?;
    let window = documents.div_ceil(4).min(MOST_RECENT);
    let mut select = database.prepare_cached(
        "SELECT entity, recent, entities.chains FROM (
             SELECT +entity AS entity, count(*) AS recent FROM chains
             WHERE document IN (SELECT slot FROM documents ORDER BY slot DESC LIMIT ?1)
                 AND (?2 IS NULL OR type = ?2)
             GROUP BY 1 HAVING recent > 1
         ) JOIN entities ON id = entity",
    )?;
    let entity_type = entity_type.map(|label| EntityType::parse(label).to_string());
    let rows = select.query_map((window as i64, entity_type), |row| {
        let (entity, recent, chains): (EntityId, u32, u32) = row.try_into()?;
        let earlier_rate = f64::from(chains - recent) / (documents - window).max(1) as f64;
        let expected = earlier_rate * window as f64;
        // In standard deviations of a Poisson count, smoothed for newcomers.
        Ok(((f64::from(recent) - expected) / (expected + 1.0).sqrt(), entity, recent))
    })?;
    let mut risers = rows.collect::<Result<Vec<_>, _>>()?;
    risers.retain(|(surprise, ..)| *surprise > 0.0);
    risers.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));

    let (risers, more) = page.cut(risers);
    let entities = risers.into_iter().map(|(_, entity, recent)| {
        Ok(Riser { summary: Summary::get(database, entity)?.abridged(), recent })
    });
    Ok(Listed {
        epoch: count(database, "epoch")?,
        entities: entities.collect::<Result<_>>()?,
        more,
    })
}
