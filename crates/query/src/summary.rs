//! An entity in brief, counted under a filter.

use std::cmp::Reverse;

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_formats::input::format_date;
use coreflow_store::Stored;
use coreflow_table::Entity;
use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use crate::heading::Heading;
use crate::paging::More;
use crate::profile::Profile;
use crate::scope::{Scope, distinct};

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
    pub names: Vec<NameCount>,
    pub profile: Profile,
}

#[derive(Serialize)]
pub struct NameCount {
    pub name: String,
    pub lang: Lang,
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

impl Summary {
    pub(crate) fn of<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Result<Self> {
        Self::with_profile(
            scope,
            entity,
            Profile::of(&Stored(scope.database), scope.catalog, entity)?,
        )
    }

    fn with_profile<'a>(scope: &Scope<'a>, entity: &'a Entity, profile: Profile) -> Result<Self> {
        let documents: Vec<_> = distinct(scope.chains(entity)).collect();
        let dates = documents.iter().filter_map(|document| document.date);
        let names = match scope.is_whole() {
            true => spellings(entity),
            false => {
                let names = scope.chains(entity).map(|(chain, _)| scope.catalog.table.name(chain));
                counted(names.map(|name| (name, 1)))
            }
        };
        Ok(Self {
            heading: Heading::of(entity),
            chains: names.iter().map(|spelling| spelling.chains).sum(),
            document_count: documents.len() as u32,
            story_count: match documents.len() {
                count @ ..=1 => count as u32,
                _ => scope.catalog.count_stories(documents.iter().copied()),
            },
            first_date: dates.clone().min().and_then(format_date),
            last_date: dates.max().and_then(format_date),
            names,
            profile,
        })
    }

    /// Of each of many entities, in order.
    pub(crate) fn of_each<'a>(
        scope: &Scope<'a>,
        entities: &[&'a Entity],
        mut take: impl FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        Profile::of_each(&Stored(scope.database), scope.catalog, entities, |entity, profile| {
            take(Self::with_profile(scope, entity, profile)?)
        })
    }

    /// Its spellings but the display name, each once.
    pub(crate) fn other_names(&self) -> Vec<&str> {
        let mut seen = HashSet::<_>::from([&*self.heading.name]);
        let names = self.names.iter().map(|spelling| &*spelling.name);
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// With only the most used name in each language, for a list.
    pub(crate) fn abridged<'a>(scope: &Scope<'a>, entity: &'a Entity) -> Result<Self> {
        let (mut summary, mut seen) = (Self::of(scope, entity)?, HashSet::new());
        summary.names.retain(|spelling| seen.insert(spelling.lang));
        Ok(summary)
    }
}

/// The most used first.
pub(crate) fn spellings(entity: &Entity) -> Vec<NameCount> {
    counted(entity.variants.all().iter().map(|variant| (&variant.spelling, variant.chains)))
}

fn counted<'a>(uses: impl Iterator<Item = (&'a coreflow_names::Spelling, u32)>) -> Vec<NameCount> {
    let mut counts = HashMap::<_, u32>::new();
    uses.for_each(|(name, chains)| {
        *counts.entry((name.written(), name.lang())).or_default() += chains
    });
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by_key(|&(name, chains)| (Reverse(chains), name));
    counts
        .into_iter()
        .map(|((name, lang), chains)| NameCount { name: name.into(), lang, chains })
        .collect()
}
