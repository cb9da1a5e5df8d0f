//! All that is known of one entity.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use coreflow_store::{Connection, Stored};
use hashbrown::HashMap;
use serde::Serialize;

use crate::appearance::{Appearance, Folded, typical};
use crate::catalog::{Catalog, Tally};
use crate::filter::{DAY, Filter};
use crate::heading::Heading;
use crate::latin::latin;
use crate::lineage::{Change, history};
use crate::paging::{More, Page};
use crate::passage::Citation;
use crate::profile::{Member, people};
use crate::scope::{Facets, Found, Scope, distinct};
use crate::summary::{Summary, spellings};
use crate::together::{Together, together};
use coreflow_formats::input::format_date;

use coreflow_table::{At, Entity, EntityId};

const MOST_COMPANIONS: usize = 12;
const MOST_ROMANISED: usize = 100;

#[derive(Serialize)]
pub struct Details {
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
    /// The latest sentences that name both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub together: Option<Vec<Together>>,
    /// Of an organisation, whatever the filter.
    pub people: Vec<Member>,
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
    entity: EntityId,
    chains: Vec<Citation>,
}

/// The filter's type narrows the companions. With `fold`, a story is listed once, with its copies.
pub fn details(
    database: &Connection,
    catalog: &Catalog,
    id: EntityId,
    filter: &Filter,
    (page, fold): (Page, bool),
) -> Result<Details> {
    let (scope, entity) = (Scope::new((database, catalog), filter)?, catalog.entity(id)?);
    let chains = newest_first(&scope, entity);
    let appear = |chain| Appearance::of(database, catalog, chain);
    let mut documents = Vec::new();
    let more = if fold {
        let (stories, more) = by_story(&chains, page);
        for story in stories {
            let folded = Some(Folded::of(database, &catalog.table, &story[1..])?);
            documents.extend(appear(story[0])?.map(|first| Appearance { folded, ..first }));
        }
        more
    } else {
        for &(chain, _) in chains.iter().skip(page.offset).take(page.limit) {
            documents.extend(appear(chain)?);
        }
        page.of(chains.len())
    };
    let latin_names = spellings(entity).into_iter().take(MOST_ROMANISED).filter_map(|spelling| {
        latin(&spelling.name, &entity.heading.entity_type, spelling.lang)
            .map(|latin| (spelling.name, latin))
    });
    Ok(Details {
        epoch: catalog.table.epoch,
        summary: Summary::of(&scope, entity)?,
        latin_names: latin_names.collect(),
        timeline: timeline(&chains),
        facets: scope.facets(Some(entity)),
        documents,
        more,
        seen_with: companions(&scope, entity),
        together: scope.with.map(|other| together(&scope, &chains, [id, other])).transpose()?,
        people: people(&Stored(database), catalog, entity)?,
        with: scope.with.and_then(|other| catalog.table.entity(other).map(Heading::of)),
        typical: Citation::all(database, &catalog.table, &typical(&catalog.table, entity))?,
        history: history(database, id, catalog.table.epoch)?,
    })
}

/// A reference to each of an entity's chains, the newest first.
pub fn chains(
    database: &Connection,
    catalog: &Catalog,
    id: EntityId,
    filter: &Filter,
) -> Result<Chains> {
    let chains = newest_first(&Scope::new((database, catalog), filter)?, catalog.entity(id)?);
    let chains = Vec::from_iter(chains.into_iter().map(|(chain, _)| chain));
    Ok(Chains {
        epoch: catalog.table.epoch,
        entity: id,
        chains: Citation::all(database, &catalog.table, &chains)?,
    })
}

/// Those without a date come last.
fn newest_first<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Vec<Found<'a>> {
    let mut chains: Vec<_> = scope.chains(entity).map(|found| (found.1.date, found)).collect();
    // A stable sort keeps, and makes use of, the order that they came in.
    chains.sort_by_key(|(date, _)| *date);
    chains.into_iter().rev().map(|(_, found)| found).collect()
}

/// The chains of each story on the page. A story stands where its newest copy does.
fn by_story(chains: &[Found], page: Page) -> (Vec<Vec<At>>, More) {
    let mut ranks = HashMap::with_capacity(chains.len());
    let mut stories = vec![Vec::new(); page.limit];
    for &found in chains {
        let next = ranks.len();
        let rank = *ranks.entry(found.1.story).or_insert(next);
        if let Some(story) = rank.checked_sub(page.offset).and_then(|at| stories.get_mut(at)) {
            story.push(found.0);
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
    let (mut shared, mut cast) = (Tally::new(catalog), Vec::new());
    for document in distinct(scope.chains(entity)) {
        catalog.cast_into(document.slot, &mut cast);
        cast.iter().filter(|other| **other != entity.id).for_each(|&other| shared.add(other));
    }
    let mut ranked: Vec<_> =
        shared.counted.iter().map(|&id| Reverse((shared.of(id), Reverse(id)))).collect();
    ranked.sort_unstable();
    let companions = ranked.into_iter().filter_map(|Reverse((documents, Reverse(id)))| {
        let other = catalog.table.entity(id).filter(|other| scope.is_of_type(other))?;
        Some(Companion { heading: Heading::of(other), documents })
    });
    companions.take(MOST_COMPANIONS).collect()
}
