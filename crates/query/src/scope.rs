//! A filter applied to the catalog: which documents, chains and entities count.

use std::cmp::Reverse;

use coreflow_core::document::Lang;
use coreflow_resolve::record::outlet_key;
use coreflow_table::{At, Entity, Slot};
use hashbrown::HashMap;
use serde::Serialize;

use crate::catalog::{Catalog, Listing};
use crate::filter::Filter;

const MOST_SOURCES: usize = 300;

pub(crate) struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub filter: &'a Filter,
    source: Option<u32>,
}

/// The outlets and languages to choose from. Each is counted without its own filter.
#[derive(Serialize)]
pub struct Facets {
    /// The most frequent ones.
    pub sources: Vec<SourceCount>,
    pub source_count: usize,
    pub languages: Vec<LanguageCount>,
}

#[derive(Serialize)]
pub struct SourceCount {
    pub source: String,
    pub documents: u32,
}

#[derive(Serialize)]
pub struct LanguageCount {
    pub lang: Lang,
    pub documents: u32,
}

/// A chain with its document.
pub(crate) type Found<'a> = (At, &'a Listing);

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog, filter: &'a Filter) -> Self {
        Self { catalog, filter, source: filter.source.as_deref().map(outlet_key) }
    }

    /// Whether every chain counts.
    pub fn is_whole(&self) -> bool {
        let Filter { since, until, lang, with, name, source, .. } = self.filter;
        since.or(*until).is_none()
            && lang.is_none()
            && with.is_none()
            && name.is_none()
            && source.is_none()
    }

    pub fn admits(&self, document: &Listing) -> bool {
        self.is_in_period(document) && self.admits_at_any_date(document)
    }

    pub fn admits_at_any_date(&self, document: &Listing) -> bool {
        self.is_of_source(document) && self.is_in_language(document) && self.has_company(document)
    }

    pub fn documents(&self) -> impl Iterator<Item = &'a Listing> + Clone {
        self.catalog.documents().filter(|document| self.admits(document))
    }

    /// An entity's chains that count, in the order of arrival.
    pub fn chains(&self, entity: &'a Entity) -> impl Iterator<Item = Found<'a>> {
        self.named_chains(entity).filter(|(_, document)| self.admits(document))
    }

    /// Whether an entity is of the type asked for, new enough, and in a document that counts.
    pub fn lists(&self, entity: &'a Entity) -> bool {
        self.is_of_type(entity) && self.chains(entity).next().is_some() && self.is_new(entity)
    }

    /// All entities that it lists, with the number of chains that count. One pass over the
    /// documents is quicker than asking `lists` of each.
    pub fn listed(&self) -> Vec<(&'a Entity, u32)> {
        let table = &self.catalog.table;
        let tally = (!self.is_whole()).then(|| self.catalog.tally(self.documents()));
        let mut listed: Vec<_> = match &tally {
            Some(tally) => tally
                .counted
                .iter()
                .filter_map(|&id| Some((table.entity(id)?, tally.of(id))))
                .collect(),
            None => table.entities().map(|entity| (entity, entity.chains.len() as u32)).collect(),
        };
        listed.retain(|(entity, _)| self.is_of_type(entity) && self.is_new(entity));
        listed
    }

    pub fn is_of_type(&self, entity: &Entity) -> bool {
        self.filter.entity_type.as_ref().is_none_or(|wanted| *wanted == entity.heading.entity_type)
    }

    /// Of one entity's documents, or of all.
    pub fn facets(&self, entity: Option<&'a Entity>) -> Facets {
        // An outlet is spelt as in its first document.
        let mut sources = HashMap::<u32, (u32, Slot)>::new();
        let mut languages = HashMap::<Lang, u32>::new();
        let count = |document: &Listing| {
            if self.is_in_period(document) && self.has_company(document) {
                if document.source != 0 && self.is_in_language(document) {
                    sources.entry(document.source).or_insert((0, document.slot)).0 += 1;
                }
                if self.is_of_source(document) {
                    *languages.entry(document.lang).or_default() += 1;
                }
            }
        };
        match entity {
            Some(entity) => distinct(self.named_chains(entity)).for_each(count),
            None => self.catalog.documents().for_each(count),
        }
        let named = |(documents, slot)| {
            let source = self.catalog.table.docs[slot].record.header.source.as_ref()?;
            Some(SourceCount { source: source.to_string(), documents })
        };
        let mut sources: Vec<_> = sources.into_values().filter_map(named).collect();
        sources.sort_unstable_by(|a, b| (b.documents, &a.source).cmp(&(a.documents, &b.source)));
        let source_count = sources.len();
        sources.truncate(MOST_SOURCES);
        let languages =
            languages.into_iter().map(|(lang, documents)| LanguageCount { lang, documents });
        let mut languages: Vec<_> = languages.collect();
        languages.sort_unstable_by_key(|count| (Reverse(count.documents), count.lang));
        Facets { sources, source_count, languages }
    }

    fn named_chains(&self, entity: &'a Entity) -> impl Iterator<Item = Found<'a>> {
        let (catalog, name) = (self.catalog, self.filter.name.as_deref());
        let is_named =
            move |chain: &&At| name.is_none_or(|it| it == catalog.table.name(**chain).written());
        entity
            .chains
            .iter()
            .filter(is_named)
            .map(move |&chain| (chain, &catalog.listings[chain.slot()]))
    }

    fn is_new(&self, entity: &Entity) -> bool {
        self.filter.new_since.is_none_or(|since| {
            let mut dates = entity
                .chains
                .iter()
                .filter_map(|it| self.catalog.listings[it.slot()].date)
                .peekable();
            dates.peek().is_some() && dates.all(|date| date >= since)
        })
    }

    /// A document without a date is in no period.
    fn is_in_period(&self, document: &Listing) -> bool {
        self.filter.since.is_none_or(|since| document.date.is_some_and(|date| date >= since))
            && self.filter.until.is_none_or(|until| document.date.is_some_and(|date| date <= until))
    }

    fn is_of_source(&self, document: &Listing) -> bool {
        self.source.is_none_or(|source| source == document.source)
    }

    fn is_in_language(&self, document: &Listing) -> bool {
        self.filter.lang.is_none_or(|lang| lang == document.lang)
    }

    fn has_company(&self, document: &Listing) -> bool {
        self.filter.with.is_none_or(|other| self.catalog.table.docs[document.slot].has(other))
    }
}

/// The documents of one entity's chains, each once.
pub(crate) fn distinct<'a>(
    chains: impl Iterator<Item = Found<'a>>,
) -> impl Iterator<Item = &'a Listing> {
    let mut last = None;
    chains.map(|(_, document)| document).filter(move |it| last.replace(it.slot) != Some(it.slot))
}
