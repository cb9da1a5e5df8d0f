//! The alerts that have been raised.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use serde_json::{Map, Value};

use super::paging::{More, Page};
use crate::entity_key::EntityKey;
use crate::sql::count;

#[derive(Serialize)]
pub struct Alerts {
    pub epoch: u64,
    pub alerts: Vec<Alert>,
    #[serde(flatten)]
    pub more: More,
}

/// An `alert` event, with what a reader needs beside it.
#[derive(Serialize)]
pub struct Alert {
    /// Later alerts have higher ones.
    pub number: i64,
    /// Of the entity that has the watched id now, in Latin letters.
    pub watch_name: Option<String>,
    pub source: Option<String>,
    pub lang: Option<String>,
    #[serde(flatten)]
    pub event: Map<String, Value>,
}

/// Those after a number, for one watched id or for all, the latest first.
pub fn alerts(
    database: &Connection,
    watch: Option<&str>,
    after: i64,
    page: Page,
) -> Result<Alerts> {
    let mut select = database.prepare_cached(
        "SELECT count(*) FROM alerts WHERE number > ?2 AND (?1 IS NULL OR watch = ?1)",
    )?;
    let total: u32 = select.query_row((watch, after), |row| row.get(0))?;
    let mut select = database.prepare_cached(
        "SELECT number, watch, event, source, lang FROM alerts LEFT JOIN documents ON key = document
         WHERE number > ?2 AND (?1 IS NULL OR watch = ?1)
         ORDER BY number DESC LIMIT ?3 OFFSET ?4",
    )?;
    let mut named = database.prepare_cached(
        "SELECT coalesce(latin, name) FROM entities WHERE known = ?1
         UNION ALL SELECT coalesce(latin, name) FROM entities WHERE id = ?2 AND watch = ?1",
    )?;
    let asked = (watch, after, page.limit as i64, page.offset as i64);
    let alerts = select.query_and_then(asked, |row| {
        let mut event: Map<_, _> = serde_json::from_str(row.get_ref(2)?.as_str()?)?;
        event.remove("source");
        let entity = event.get("entity").and_then(Value::as_str).map(super::lineage::parse_entity);
        let entity: Option<EntityKey> = entity.transpose()?;
        let mut names = named.query_map((row.get_ref(1)?.as_str()?, entity), |row| row.get(0))?;
        let watch_name = names.next().transpose()?;
        anyhow::Ok(Alert {
            number: row.get(0)?,
            watch_name,
            source: row.get(3)?,
            lang: row.get(4)?,
            event,
        })
    })?;
    let alerts = alerts.collect::<Result<_>>()?;
    Ok(Alerts { epoch: count(database, "epoch")?, alerts, more: page.of(total as usize) })
}
