//! An entity's appearance in one document: the passage, who else is there, and the story's copies.

use std::cmp::Reverse;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::catalog::{Catalog, Doc, Entity, Posting};
use super::passage::{Citation, Opened, Passage};
use super::revision::NameHash;
use super::summary::Heading;
use coreflow_core::document::EntityType;

const MOST_BESIDE: usize = 4;
const MOST_COPIES: usize = 200;

/// One of an entity's chains, with its document.
pub(super) type Found<'a> = (&'a Posting, &'a Doc);

#[derive(Serialize)]
pub struct Appearance {
    #[serde(flatten)]
    pub passage: Passage,
    /// A few other entities of the document, people first.
    pub beside: Vec<Heading>,
    #[serde(flatten)]
    pub folded: Option<Folded>,
}

/// The entity's other chains in the same story.
#[derive(Serialize)]
pub struct Folded {
    pub copy_count: usize,
    pub copies: Vec<Citation>,
}

impl Appearance {
    /// `None` if the document has changed since the catalog read it.
    pub(super) fn of(
        database: &Connection,
        catalog: &Catalog,
        entity: &Entity,
        (posting, document): Found,
    ) -> Result<Option<Self>> {
        let Some(opened) = Opened::listed(database, document, posting.position)? else {
            return Ok(None);
        };
        let mut others: Vec<_> = document.cast().map(|slot| &catalog.entity(slot).row).collect();
        others.retain(|other| other.id != entity.row.id);
        others.sort_by_key(|other| {
            (other.entity_type != EntityType::Person, Reverse(other.chains), other.id)
        });
        Ok(Some(Self {
            passage: Passage { entity: entity.row.id, ..opened.passage },
            beside: others.into_iter().take(MOST_BESIDE).map(Heading::of).collect(),
            folded: None,
        }))
    }
}

impl Folded {
    pub(super) fn of(database: &Connection, copies: &[Found]) -> Result<Self> {
        let listed = copies.iter().take(MOST_COPIES).copied();
        Ok(Self { copy_count: copies.len(), copies: cite(database, listed)? })
    }
}

pub(super) fn cite<'a>(
    database: &Connection,
    chains: impl IntoIterator<Item = Found<'a>>,
) -> Result<Vec<Citation>> {
    let cited =
        chains.into_iter().map(|(at, document)| Citation::of(database, document, at.position));
    cited.filter_map(Result::transpose).collect()
}

/// The two surest chains with the entity's own name, or else with its most used one.
pub(super) fn typical<'a>(catalog: &'a Catalog, entity: &'a Entity) -> Vec<Found<'a>> {
    let usual = entity.row.spellings.first().map(|spelling| NameHash::of(&spelling.name));
    let own = NameHash::of(&entity.row.name);
    let merit = |at: &Posting| (at.name == own, Some(at.name) == usual, at.confidence);
    let mut best: Vec<&Posting> = Vec::new();
    for posting in &entity.postings {
        if best.get(1).is_none_or(|second| merit(posting) > merit(second)) {
            best.push(posting);
            best.sort_by_key(|posting| Reverse(merit(posting)));
            best.truncate(2);
        }
    }
    best.into_iter().map(|posting| (posting, catalog.document(posting.document))).collect()
}
