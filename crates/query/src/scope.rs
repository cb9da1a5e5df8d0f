//! A filter applied to the catalog: which documents, chains and entities count.

use std::cmp::Reverse;

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_resolve::record::outlet_key;
use coreflow_store::{Connection, holding};
use coreflow_table::{At, Entity, EntityId, Slot};
use hashbrown::HashMap;
use serde::Serialize;

use crate::catalog::{Catalog, Listing};
use crate::filter::Filter;
use crate::lineage::successor;

const MOST_SOURCES: usize = 300;

pub(crate) struct Scope<'a> {
    pub database: &'a Connection,
    pub catalog: &'a Catalog,
    pub filter: &'a Filter,
    source: Option<u32>,
    /// Where the filter's id leads.
    pub with: Option<EntityId>,
    holders: Option<Holders<'a>>,
}

/// The documents that have the filter's words.
struct Holders<'a> {
    listings: Vec<&'a Listing>,
    /// A bit for each slot from the first of them on.
    bits: Vec<u64>,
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
    pub fn new(
        (database, catalog): (&'a Connection, &'a Catalog),
        filter: &'a Filter,
    ) -> Result<Self> {
        let source = filter.source.as_deref().map(outlet_key);
        let with = filter.with.map(|id| successor(database, &catalog.table, id).unwrap_or(id));
        let holders = filter.text.as_ref().map(|words| holding(database, words, &catalog.langs));
        let holders = holders.transpose()?.map(|slots| Holders::new(catalog, slots));
        Ok(Self { database, catalog, filter, source, with, holders })
    }

    /// Whether every chain counts.
    pub fn is_whole(&self) -> bool {
        let Filter { since, until, lang, with, name, source, text, .. } = self.filter;
        since.or(*until).is_none()
            && lang.is_none()
            && with.is_none()
            && name.is_none()
            && source.is_none()
            && text.is_none()
    }

    pub fn admits(&self, document: &Listing) -> bool {
        self.is_in_period(document) && self.admits_at_any_date(document)
    }

    pub fn admits_at_any_date(&self, document: &Listing) -> bool {
        self.is_of_source(document) && self.is_in_language(document) && self.is_on_subject(document)
    }

    pub fn documents(&self) -> impl Iterator<Item = &'a Listing> + Clone {
        self.candidates().filter(|document| self.admits(document))
    }

    /// All documents, or the few with the words.
    pub fn candidates(&self) -> impl Iterator<Item = &'a Listing> + Clone {
        let all = self.holders.is_none().then(|| self.catalog.documents());
        all.into_iter()
            .flatten()
            .chain(self.holders.iter().flat_map(|it| it.listings.iter().copied()))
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
        let own = &entity.heading.entity_type;
        match &self.filter.entity_type {
            Some(wanted) => wanted == own,
            None => !self.filter.people_and_organisations || own.is_person_or_organisation(),
        }
    }

    /// Of one entity's documents, or of all.
    pub fn facets(&self, entity: Option<&'a Entity>) -> Facets {
        // An outlet is spelt as in its first document.
        let mut sources = HashMap::<u32, (u32, Slot)>::new();
        let mut languages = HashMap::<Lang, u32>::new();
        let count = |document: &Listing| {
            if self.is_in_period(document) && self.is_on_subject(document) {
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
            None => self.candidates().for_each(count),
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

    fn is_on_subject(&self, document: &Listing) -> bool {
        self.holders.as_ref().is_none_or(|holders| holders.has(document.slot))
            && self.with.is_none_or(|other| self.catalog.table.docs[document.slot].has(other))
    }
}

impl<'a> Holders<'a> {
    /// `slots` rise. Those that came after the catalog's epoch are left out.
    fn new(catalog: &'a Catalog, slots: Vec<Slot>) -> Self {
        let listings =
            Vec::from_iter(slots.into_iter().filter_map(|slot| catalog.listings.get(slot)));
        let offsets = listings.iter().map(|listing| (listing.slot - listings[0].slot) as usize);
        let mut bits = vec![0; offsets.clone().next_back().unwrap_or(0) / 64 + 1];
        offsets.for_each(|offset| bits[offset / 64] |= 1 << (offset % 64));
        Self { listings, bits }
    }

    fn has(&self, slot: Slot) -> bool {
        let offset = self.listings.first().and_then(|first| slot.checked_sub(first.slot));
        offset.is_some_and(|it| {
            self.bits.get(it as usize / 64).is_some_and(|word| word >> (it % 64) & 1 == 1)
        })
    }
}

/// The documents of one entity's chains, each once.
pub(crate) fn distinct<'a>(
    chains: impl Iterator<Item = Found<'a>>,
) -> impl Iterator<Item = &'a Listing> {
    let mut last = None;
    chains.map(|(_, document)| document).filter(move |it| last.replace(it.slot) != Some(it.slot))
}
