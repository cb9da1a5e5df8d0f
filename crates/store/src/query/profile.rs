//! All that is known of one entity.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::passage::{Opened, Seat};
use super::{More, Page, Passage, Summary};
use crate::count;
use coreflow_formats::input::format_date;
use coreflow_pipeline::registry::EntityId;

const DAY: i64 = 86_400;
/// Companions are counted in this many of the newest documents.
const COMPANY_DOCUMENTS: usize = 300;
const MOST_COMPANIONS: usize = 12;
const MOST_CHANGES: u32 = 50;

#[derive(Serialize)]
pub struct Profile {
    pub epoch: u64,
    #[serde(flatten)]
    pub summary: Summary,
    /// The days that have a mention, in order.
    pub timeline: Vec<Day>,
    /// One page, the newest first.
    pub documents: Vec<Passage>,
    #[serde(flatten)]
    pub more: More,
    pub seen_with: Vec<Companion>,
    /// The latest first.
    pub history: Vec<Change>,
}

#[derive(Serialize)]
pub struct Day {
    pub date: String,
    pub chains: u32,
}

#[derive(Serialize)]
pub struct Companion {
    pub entity: EntityId,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    pub documents: u32,
}

/// `entity` merged into `other`, or split from it.
#[derive(Serialize)]
pub struct Change {
    pub epoch: i64,
    pub event: String,
    pub entity: EntityId,
    pub other: EntityId,
}

struct Appearance {
    date: Option<i64>,
    seat: Seat,
}

/// `lang` narrows the documents, the timeline and the companions.
pub fn profile(
    database: &Connection,
    entity: EntityId,
    lang: Option<&str>,
    page: Page,
) -> Result<Profile> {
    let summary = Summary::get(database, entity)?;
    let appearances = appearances(database, entity, lang)?;
    let (shown, more) = page.cut(&appearances);
    let documents = shown.iter().map(|shown| Ok(Opened::at(database, shown.seat)?.passage));
    Ok(Profile {
        epoch: count(database, "epoch")?,
        summary,
        timeline: timeline(&appearances),
        documents: documents.collect::<Result<_>>()?,
        more,
        seen_with: companions(database, entity, &appearances)?,
        history: history(database, entity)?,
    })
}

/// The newest first.
fn appearances(
    database: &Connection,
    entity: EntityId,
    lang: Option<&str>,
) -> Result<Vec<Appearance>> {
    let mut select = database.prepare_cached(
        "SELECT date, slot, position FROM chains JOIN documents ON slot = document
         WHERE entity = ?1 AND (?2 IS NULL OR lang = lower(?2))",
    )?;
    let rows = select.query_map((entity, lang), |row| {
        Ok(Appearance { date: row.get(0)?, seat: (row.get(1)?, row.get(2)?) })
    })?;
    let mut appearances = rows.collect::<Result<Vec<_>, _>>()?;
    appearances.sort_unstable_by_key(|appearance| Reverse((appearance.date, appearance.seat)));
    Ok(appearances)
}

fn timeline(appearances: &[Appearance]) -> Vec<Day> {
    let dates = appearances.iter().rev().filter_map(|appearance| appearance.date);
    let days: Vec<_> = dates.map(|date| date.div_euclid(DAY)).collect();
    let day = |alike: &[i64]| {
        Some(Day { date: format_date(alike[0] * DAY)?, chains: alike.len() as u32 })
    };
    days.chunk_by(i64::eq).filter_map(day).collect()
}

fn companions(
    database: &Connection,
    entity: EntityId,
    appearances: &[Appearance],
) -> Result<Vec<Companion>> {
    let mut select =
        database.prepare_cached("SELECT entity FROM chains WHERE document = ? AND entity != ?")?;
    let mut counts = BTreeMap::<EntityId, u32>::new();
    for appearance in appearances.iter().take(COMPANY_DOCUMENTS) {
        for other in select.query_map((appearance.seat.0, entity), |row| row.get(0))? {
            *counts.entry(other?).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, documents)| Reverse(*documents));
    let companion = |(other, documents)| {
        let Summary { entity, entity_type, name, .. } = Summary::get(database, other)?;
        Ok(Companion { entity, entity_type, name, documents })
    };
    counts.into_iter().take(MOST_COMPANIONS).map(companion).collect()
}

fn history(database: &Connection, entity: EntityId) -> Result<Vec<Change>> {
    let mut select = database.prepare_cached(
        "SELECT epoch, kind, entity, other FROM history WHERE entity = ?1 OR other = ?1
         ORDER BY number DESC LIMIT ?2",
    )?;
    let rows = select.query_map((entity, MOST_CHANGES), |row| {
        Ok(Change {
            epoch: row.get(0)?,
            event: row.get(1)?,
            entity: row.get(2)?,
            other: row.get(3)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
