//! An entity in brief, counted under a filter.

use std::cmp::Reverse;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use serde::Serialize;

use super::catalog::Entity;
use super::missing::Missing;
use super::paging::More;
use super::revision::{EntityRow, NameHash};
use super::scope::{Scope, distinct};
use coreflow_formats::input::format_date;

use crate::entity_key::EntityKey;

/// What an entity is called, wherever an answer refers to one.
#[derive(Serialize)]
pub struct Heading {
    pub entity: EntityKey,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<String>,
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub heading: Heading,
    pub chains: u32,
    pub document_count: u32,
    /// Copies of one story count once.
    pub story_count: u32,
    pub first_date: Option<String>,
    pub last_date: Option<String>,
    /// The most used first.
    pub names: Vec<Spelling>,
}

#[derive(Serialize)]
pub struct Spelling {
    pub name: String,
    pub lang: String,
    pub chains: u32,
}

/// A page of entities, each with what put it on the list.
#[derive(Serialize)]
pub struct Listed<Entry> {
    pub epoch: u64,
    pub entities: Vec<Entry>,
    #[serde(flatten)]
    pub more: More,
}

impl Heading {
    pub(super) fn of(row: &EntityRow) -> Self {
        let [latin, known, watch] =
            [&row.latin, &row.known, &row.watch].map(|text| text.as_deref().map(str::to_owned));
        let (entity_type, name) = (row.entity_type.to_string(), row.name.to_string());
        Self { entity: row.id, entity_type, name, latin, known, watch }
    }

    pub(super) fn read(database: &Connection, entity: EntityKey) -> Result<Self> {
        let row = EntityRow::find(database, entity)?;
        Ok(Self::of(&row.ok_or_else(|| Missing(format!("there is no entity {entity}")))?))
    }

    /// The name that a reader of Latin letters can read.
    pub fn readable(&self) -> &str {
        self.latin.as_deref().unwrap_or(&self.name)
    }
}

impl Summary {
    pub(super) fn of<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Self {
        let (mut document_count, mut dates) = (0, None);
        let stories = distinct(scope.chains(entity)).map(|document| {
            document_count += 1;
            if let Some(date) = document.date {
                let (first, last) = dates.unwrap_or((date, date));
                dates = Some((date.min(first), date.max(last)));
            }
            document.story
        });
        let story_count = match entity.postings.len() {
            1 => stories.count() as u32,
            _ => scope.catalog.stories.count(stories),
        };
        let names = spellings(scope, entity);
        Self {
            heading: Heading::of(&entity.row),
            chains: names.iter().map(|spelling| spelling.chains).sum(),
            document_count,
            story_count,
            first_date: dates.and_then(|(first, _)| format_date(first)),
            last_date: dates.and_then(|(_, last)| format_date(last)),
            names,
        }
    }

    /// Its spellings but the display name, each once.
    pub(super) fn other_names(&self) -> Vec<&str> {
        let mut seen = HashSet::<_>::from([&*self.heading.name]);
        let names = self.names.iter().map(|spelling| &*spelling.name);
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// Keeps only the most used name in each language, for a list.
    pub(super) fn abridged(mut self) -> Self {
        let mut seen = HashSet::new();
        self.names.retain(|spelling| seen.insert(spelling.lang.clone()));
        self
    }
}

fn spellings<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Vec<Spelling> {
    let mut narrowed = (!scope.is_whole()).then(HashMap::<_, u32>::new);
    if let Some(counts) = &mut narrowed {
        for (posting, document) in scope.chains(entity) {
            *counts.entry((posting.name, document.lang)).or_default() += 1;
        }
    }
    let counted = entity.row.spellings.iter().filter_map(|spelling| {
        let chains = match &mut narrowed {
            Some(counts) => counts.remove(&(NameHash::of(&spelling.name), spelling.lang))?,
            None => spelling.chains,
        };
        Some(Spelling { name: spelling.name.to_string(), lang: spelling.lang.to_string(), chains })
    });
    let mut spellings: Vec<_> = counted.collect();
    spellings.sort_by_key(|spelling| Reverse(spelling.chains));
    spellings
}
