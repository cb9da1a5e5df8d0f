//! All that is known of one entity.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use hashbrown::HashMap;
use rusqlite::Connection;
use serde::Serialize;

use super::appearance::{Appearance, Folded, Found, cite, typical};
use super::catalog::{Catalog, Entity};
use super::filter::{DAY, Filter};
use super::latin::latin;
use super::lineage::{Change, history};
use super::paging::{More, Page};
use super::passage::Citation;
use super::scope::{Facets, Scope, distinct};
use super::summary::{Heading, Summary};
use coreflow_formats::input::format_date;

use crate::entity_key::EntityKey;

const MOST_COMPANIONS: usize = 12;
const MOST_ROMANISED: usize = 100;

#[derive(Serialize)]
pub struct Profile {
    pub epoch: u64,
    #[serde(flatten)]
    pub summary: Summary,
    /// For its commonest spellings in other scripts.
    pub latin_names: BTreeMap<String, String>,
    /// The days that have a mention, in order.
    pub timeline: Vec<Day>,
    #[serde(flatten)]
    pub facets: Facets,
    /// One page, the newest first.
    pub documents: Vec<Appearance>,
    #[serde(flatten)]
    pub more: More,
    pub seen_with: Vec<Companion>,
    /// The entity that the documents were narrowed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<Heading>,
    /// Chains to hold another against, whatever the filter.
    pub typical: Vec<Citation>,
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
    #[serde(flatten)]
    pub heading: Heading,
    pub documents: u32,
}

#[derive(Serialize)]
pub struct Chains {
    epoch: u64,
    entity: EntityKey,
    chains: Vec<Citation>,
}

/// The filter's type narrows the companions. With `fold`, a story is listed once, with its copies.
pub fn profile(
    database: &Connection,
    catalog: &Catalog,
    id: EntityKey,
    filter: &Filter,
    (page, fold): (Page, bool),
) -> Result<Profile> {
    let (scope, entity) = (Scope::new(catalog, filter), catalog.get(id)?);
    let chains = newest_first(&scope, entity);
    let appear = |found: Found| Appearance::of(database, catalog, entity, found);
    let mut documents = Vec::new();
    let more = if fold {
        let (stories, more) = by_story(&chains, page);
        for story in stories {
            let folded = Some(Folded::of(database, &story[1..])?);
            documents.extend(appear(story[0])?.map(|first| Appearance { folded, ..first }));
        }
        more
    } else {
        for &found in chains.iter().skip(page.offset).take(page.limit) {
            documents.extend(appear(found)?);
        }
        page.of(chains.len())
    };
    let row = &entity.row;
    let latin_names = row.spellings.iter().take(MOST_ROMANISED).filter_map(|spelling| {
        Some((spelling.name.to_string(), latin(&spelling.name, &row.entity_type, spelling.lang)?))
    });
    Ok(Profile {
        epoch: catalog.epoch,
        summary: Summary::of(&scope, entity),
        latin_names: latin_names.collect(),
        timeline: timeline(&chains),
        facets: scope.facets(Some(entity)),
        documents,
        more,
        seen_with: companions(&scope, entity),
        with: filter.with.and_then(|other| Some(Heading::of(&catalog.find(other)?.row))),
        typical: cite(database, typical(catalog, entity))?,
        history: history(database, id, catalog.epoch)?,
    })
}

/// A reference to each of an entity's chains, the newest first.
pub fn chains(
    database: &Connection,
    catalog: &Catalog,
    id: EntityKey,
    filter: &Filter,
) -> Result<Chains> {
    let chains = newest_first(&Scope::new(catalog, filter), catalog.get(id)?);
    Ok(Chains { epoch: catalog.epoch, entity: id, chains: cite(database, chains)? })
}

fn newest_first<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Vec<Found<'a>> {
    let keyed = |(posting, document): Found<'a>| {
        (Reverse((document.recency(), posting.position)), (posting, document))
    };
    let mut chains: Vec<_> = scope.chains(entity).map(keyed).collect();
    // A stable sort makes use of the order that they came in.
    chains.sort_by_key(|(recency, _)| *recency);
    chains.into_iter().map(|(_, found)| found).collect()
}

/// The chains of each story on the page. A story stands where its newest copy does.
fn by_story<'a>(chains: &[Found<'a>], page: Page) -> (Vec<Vec<Found<'a>>>, More) {
    let mut ranks = HashMap::with_capacity(chains.len());
    let mut stories = vec![Vec::new(); page.limit];
    for &found in chains {
        let next = ranks.len();
        let rank = *ranks.entry(found.1.story).or_insert(next);
        if let Some(story) = rank.checked_sub(page.offset).and_then(|at| stories.get_mut(at)) {
            story.push(found);
        }
    }
    stories.retain(|story| !story.is_empty());
    (stories, page.of(ranks.len()))
}

fn timeline(chains: &[Found]) -> Vec<Day> {
    let dates = chains.iter().rev().filter_map(|(_, document)| document.date);
    let days: Vec<_> = dates.map(|date| date.div_euclid(DAY)).collect();
    let day = |alike: &[i64]| {
        Some(Day { date: format_date(alike[0] * DAY)?, chains: alike.len() as u32 })
    };
    days.chunk_by(i64::eq).filter_map(day).collect()
}

fn companions<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Vec<Companion> {
    let catalog = scope.catalog;
    let mut shared = vec![0_u32; catalog.entities.capacity()];
    let mut others = Vec::new();
    for other in distinct(scope.chains(entity)).flat_map(|document| document.cast()) {
        if shared[other as usize] == 0 {
            others.push(other);
        }
        shared[other as usize] += 1;
    }
    // Most are seen once, and are passed over without a look at their entity.
    let mut best: Vec<(u32, &Entity)> = Vec::new();
    for slot in others {
        let documents = shared[slot as usize];
        if best.get(MOST_COMPANIONS - 1).is_some_and(|(least, _)| documents < *least) {
            continue;
        }
        let other = catalog.entity(slot);
        if other.row.id != entity.row.id && scope.is_of_type(other) {
            best.push((documents, other));
            best.sort_by_key(|(documents, other)| (Reverse(*documents), other.row.id));
            best.truncate(MOST_COMPANIONS);
        }
    }
    let companion = |(documents, other): (u32, &Entity)| Companion {
        heading: Heading::of(&other.row),
        documents,
    };
    best.into_iter().map(companion).collect()
}
