//! The alerts that have been raised on live documents.

use anyhow::Result;
use coreflow_core::correction::{Correction, Reference};
use coreflow_core::document::Lang;
use coreflow_store::{Connection, Stored, count};
use coreflow_table::EntityId;
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::catalog::Catalog;
use crate::latin::latin;
use crate::models::Models;
use crate::paging::{More, Page};
use crate::profile::Profile;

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
    /// Whom the watch is for, in Latin letters.
    pub watch_name: Option<String>,
    /// Who the entity that was found is.
    pub description: Option<String>,
    pub lang: Option<String>,
    #[serde(flatten)]
    pub event: Map<String, Value>,
}

const CHOSEN: &str = "FROM alerts WHERE number > ?2 AND (?1 IS NULL OR watch = ?1)";

pub fn count_alerts(database: &Connection, watch: Option<&str>, after: i64) -> Result<u32> {
    let mut select = database.prepare_cached(&format!("SELECT count(*) {CHOSEN}"))?;
    Ok(select.query_row((watch, after), |row| row.get(0))?)
}

/// Those after a number, for one watched id or for all, the latest first.
pub fn alerts(
    (database, catalog, models): (&Connection, &Catalog, Option<&Models>),
    watch: Option<&str>,
    after: i64,
    page: Page,
) -> Result<Alerts> {
    let total = count_alerts(database, watch, after)?;
    let select = format!(
        "SELECT number, watch, lang, event {CHOSEN} ORDER BY number DESC LIMIT ?3 OFFSET ?4"
    );
    let mut select = database.prepare_cached(&select)?;
    let alerts =
        select.query_and_then((watch, after, page.limit as i64, page.offset as i64), |row| {
            let event = serde_json::from_str(row.get_ref(3)?.as_str()?)?;
            let watch_name = watch_name((database, models), row.get_ref(1)?.as_str()?, &event)?;
            let description = description((database, catalog), &event)?;
            anyhow::Ok(Alert {
                number: row.get(0)?,
                watch_name,
                description,
                lang: row.get(2)?,
                event,
            })
        })?;
    let alerts = alerts.collect::<Result<_>>()?;
    Ok(Alerts { epoch: count(database, "epoch")?, alerts, more: page.of(total as usize) })
}

/// It goes by the alert's chain, whose entity may have changed since.
fn description(
    (database, catalog): (&Connection, &Catalog),
    event: &Map<String, Value>,
) -> Result<Option<String>> {
    let (table, field) = (&catalog.table, |name| Some(event.get(name)?.as_str()?.to_owned()));
    let entity = || {
        let chain =
            Reference { doc: field("doc")?, chain: field("chain")?, name: None, doubt: false };
        table.entity(table.row(table.locate(&chain)?).entity()?)
    };
    let profile = entity().map(|entity| Profile::of(&Stored(database), catalog, entity));
    Ok(profile.transpose()?.and_then(|profile| profile.description))
}

/// The name in its line or list. A watch of an entity, or one that has ended, goes by the alert.
fn watch_name(
    (database, models): (&Connection, Option<&Models>),
    id: &str,
    event: &Map<String, Value>,
) -> Result<Option<String>> {
    let field = |name: &str| event.get(name).and_then(Value::as_str);
    let mut select = database.prepare_cached("SELECT line FROM lines WHERE id = ?")?;
    let line = select.query_row([id], |row| row.get::<_, String>(0)).optional()?;
    let line: Option<Correction> = line.as_deref().map(serde_json::from_str).transpose()?;
    let listed = line.as_ref().or_else(|| Some(models?.listed(id)?)).and_then(Correction::listed);
    if let Some(listed) = listed.filter(|listed| !listed.name.is_empty()) {
        return Ok(
            latin(&listed.name, &listed.types()[0], Lang::UNKNOWN).or(Some(listed.name.clone()))
        );
    }
    let entity = field("entity").and_then(|id| EntityId::parse(id).ok()).map(|id| id.0 as i64);
    let mut select =
        database.prepare_cached("SELECT coalesce(latin, name) FROM entities WHERE id = ?")?;
    let name = select.query_row([entity], |row| row.get(0)).optional()?;
    Ok(name.or(field("matched").or(field("name")).map(str::to_owned)))
}
