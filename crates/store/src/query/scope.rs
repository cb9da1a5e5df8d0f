//! A filter applied to the catalog: which documents, chains and entities count.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::catalog::{Catalog, Doc, Entity, Posting, Slot};
use super::filter::Filter;
use super::revision::NameHash;
use coreflow_core::document::Lang;

const MOST_SOURCES: usize = 300;
/// Stands for an outlet or entity that the catalog lacks, and so matches no document.
const NO_SLOT: Slot = Slot::MAX;

pub(super) struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub filter: &'a Filter,
    source: Option<Slot>,
    with: Option<Slot>,
    name: Option<NameHash>,
}

/// The outlets and languages to choose from. Each is counted without its own filter.
#[derive(Serialize)]
pub struct Facets {
    pub sources: Vec<SourceCount>,
    pub languages: Vec<LanguageCount>,
}

#[derive(Serialize)]
pub struct SourceCount {
    pub source: String,
    pub documents: u32,
}

#[derive(Serialize)]
pub struct LanguageCount {
    pub lang: String,
    pub documents: u32,
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog, filter: &'a Filter) -> Self {
        let source = filter.source.as_deref();
        Self {
            catalog,
            filter,
            source: source.map(|source| catalog.source_slot(source).unwrap_or(NO_SLOT)),
            with: filter.with.map(|entity| catalog.slot_of(entity).unwrap_or(NO_SLOT)),
            name: filter.name.as_deref().map(NameHash::of),
        }
    }

    /// Whether every chain counts.
    pub fn is_whole(&self) -> bool {
        let Filter { since, until, lang, .. } = self.filter;
        since.or(*until).is_none()
            && self.source.or(self.with).is_none()
            && lang.is_none()
            && self.name.is_none()
    }

    pub fn admits(&self, document: &Doc) -> bool {
        self.is_in_period(document) && self.admits_at_any_date(document)
    }

    pub fn admits_at_any_date(&self, document: &Doc) -> bool {
        self.is_of_source(document) && self.is_in_language(document) && self.has_company(document)
    }

    pub fn documents(&self) -> impl Iterator<Item = &'a Doc> + Clone {
        self.catalog.all_documents().filter(|document| self.admits(document))
    }

    /// An entity's chains that count, each with its document.
    pub fn chains(&self, entity: &'a Entity) -> impl Iterator<Item = (&'a Posting, &'a Doc)> {
        self.named_chains(entity).filter(|(_, document)| self.admits(document))
    }

    /// Whether an entity is of the type asked for, new enough, and in a document that counts.
    pub fn lists(&self, entity: &'a Entity) -> bool {
        let dates = entity.postings.iter().map(|chain| self.catalog.document(chain.document).date);
        self.is_of_type(entity)
            && self.chains(entity).next().is_some()
            && (self.filter.new_since.is_none() || dates.flatten().min() >= self.filter.new_since)
    }

    /// All entities that it lists, with the number of chains that count. One pass over the
    /// documents is quicker than asking `lists` of each.
    pub fn listed(&self) -> impl Iterator<Item = (&'a Entity, u32)> {
        let mut chains = self.catalog.tally(self.documents());
        if let Some(new_since) = self.filter.new_since {
            let dated = |is_older: bool| {
                let fits = move |document: &&Doc| {
                    document.date.is_some_and(|date| (date < new_since) == is_older)
                };
                self.catalog.tally(self.catalog.all_documents().filter(fits))
            };
            for ((chains, older), newer) in chains.iter_mut().zip(dated(true)).zip(dated(false)) {
                *chains *= u32::from(older == 0 && newer > 0);
            }
        }
        let counted = (0..).zip(chains).filter(|(_, chains)| *chains > 0);
        let counted = counted.map(|(slot, chains)| (self.catalog.entity(slot), chains));
        counted.filter(|(entity, _)| self.is_of_type(entity))
    }

    pub fn is_of_type(&self, entity: &Entity) -> bool {
        self.filter.entity_type.as_ref().is_none_or(|wanted| *wanted == entity.row.entity_type)
    }

    /// Of one entity's documents, or of all.
    pub fn facets(&self, entity: Option<&'a Entity>) -> Facets {
        let mut sources = vec![0; self.catalog.sources.len()];
        let mut languages = HashMap::<Lang, u32>::new();
        let count = |document: &Doc| {
            if self.is_in_period(document) && self.has_company(document) {
                if let Some(source) = document.source.filter(|_| self.is_in_language(document)) {
                    sources[source as usize] += 1;
                }
                if self.is_of_source(document) {
                    *languages.entry(document.lang).or_default() += 1;
                }
            }
        };
        match entity {
            Some(entity) => distinct(self.named_chains(entity)).for_each(count),
            None => self.catalog.all_documents().for_each(count),
        }
        let mut sources: Vec<_> = sources
            .into_iter()
            .zip(&self.catalog.sources)
            .filter(|(count, _)| *count > 0)
            .collect();
        sources.sort_unstable_by_key(|&(documents, source)| (Reverse(documents), source));
        let mut languages = Vec::from_iter(languages);
        languages.sort_unstable_by_key(|&(lang, documents)| (Reverse(documents), lang));
        let sources = sources.into_iter().take(MOST_SOURCES);
        Facets {
            sources: sources
                .map(|(documents, source)| SourceCount { source: source.to_string(), documents })
                .collect(),
            languages: languages
                .into_iter()
                .map(|(lang, documents)| LanguageCount { lang: lang.to_string(), documents })
                .collect(),
        }
    }

    fn named_chains(&self, entity: &'a Entity) -> impl Iterator<Item = (&'a Posting, &'a Doc)> {
        let named =
            entity.postings.iter().filter(|at| self.name.is_none_or(|name| name == at.name));
        named.map(|posting| (posting, self.catalog.document(posting.document)))
    }

    /// A document without a date is in no period.
    fn is_in_period(&self, document: &Doc) -> bool {
        self.filter.since.is_none_or(|since| document.date.is_some_and(|date| date >= since))
            && self.filter.until.is_none_or(|until| document.date.is_some_and(|date| date <= until))
    }

    fn is_of_source(&self, document: &Doc) -> bool {
        self.source.is_none() || self.source == document.source
    }

    fn is_in_language(&self, document: &Doc) -> bool {
        self.filter.lang.is_none_or(|lang| lang == document.lang)
    }

    fn has_company(&self, document: &Doc) -> bool {
        self.with.is_none_or(|other| document.entities.contains(&other))
    }
}

/// The documents of one entity's chains, each once.
pub(super) fn distinct<'a>(
    chains: impl Iterator<Item = (&'a Posting, &'a Doc)>,
) -> impl Iterator<Item = &'a Doc> {
    let mut last = None;
    chains.filter_map(move |(posting, document)| {
        (last.replace(posting.document) != Some(posting.document)).then_some(document)
    })
}
