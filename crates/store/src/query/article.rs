//! One document in full, with where each entity is mentioned.

use anyhow::Result;
use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::catalog::Catalog;
use super::missing::Missing;
use super::passage::read_document;
use super::summary::Heading;
use crate::sql::count;
use coreflow_core::document::{Document, Lang, Mention};
use coreflow_core::keys::DocKey;
use coreflow_formats::input::{OffsetUnit, Ruler, format_date};

use crate::entity_key::EntityKey;

const MOST_COPIES: usize = 200;

#[derive(Serialize)]
pub struct Article {
    pub epoch: u64,
    #[serde(flatten)]
    pub origin: Origin,
    pub title: Option<String>,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<String>,
    /// Those that are in an entity.
    pub chains: Vec<MarkedChain>,
    /// The other documents of its story.
    pub copies: Vec<Origin>,
}

/// Where a document is from.
#[derive(Serialize)]
pub struct Origin {
    pub id: String,
    pub url: Option<String>,
    pub source: Option<String>,
    pub date: Option<String>,
    pub lang: String,
}

#[derive(Serialize)]
pub struct MarkedChain {
    pub id: String,
    #[serde(rename = "type")]
    pub entity_type: String,
    pub name: String,
    pub entity: EntityKey,
    pub entity_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity_latin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// In code points.
    pub mentions: Vec<[usize; 2]>,
}

/// A document's chain that is in an entity.
pub(super) struct Resolved<'a> {
    pub id: String,
    pub entity_type: String,
    pub name: String,
    pub entity: EntityKey,
    pub mentions: &'a [Mention],
}

pub fn article(database: &Connection, catalog: &Catalog, id: &str) -> Result<Article> {
    let key = DocKey::of(id).bytes();
    let mut select = database.prepare_cached("SELECT slot FROM documents WHERE key = ?")?;
    let slot = select.query_row([key], |row| row.get(0)).optional()?;
    let slot = slot.ok_or_else(|| Missing(format!("there is no document {id:?}")))?;
    let document = read_document(database, slot)?;

    let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
    let mut chains = Vec::new();
    for Resolved { id, entity_type, name, entity, mentions } in resolved(database, slot, &document)?
    {
        let Heading { name: entity_name, latin: entity_latin, known, .. } =
            Heading::read(database, entity)?;
        let spans = mentions.iter().filter_map(|mention| mention.span.as_ref());
        let mentions =
            spans.map(|span| [span.start, span.end].map(|at| ruler.offset(at))).collect();
        chains.push(MarkedChain {
            id,
            entity_type,
            name,
            entity,
            entity_name,
            entity_latin,
            known,
            mentions,
        });
    }

    let story = catalog.find_document(&key).map(|listed| listed.story);
    let mut copies = Vec::new();
    if let Some(story) = story.filter(|story| catalog.stories.has_copies(*story)) {
        let others =
            catalog.all_documents().filter(|other| other.story == story && other.key != key);
        let mut select =
            database.prepare_cached("SELECT id, url, source FROM documents WHERE key = ?")?;
        for other in others.take(MOST_COPIES) {
            let row = select.query_row([other.key], |row| row.try_into()).optional()?;
            let (date, lang) = (other.date.and_then(format_date), other.lang.to_string());
            copies.extend(row.map(|(id, url, source)| Origin { id, url, source, date, lang }));
        }
    }
    let Document { id, url, source, date, lang, title, text, translation, .. } = document;
    let (date, lang) = (date.and_then(format_date), lang.unwrap_or(Lang::UNKNOWN).to_string());
    let origin = Origin { id, url, source, date, lang };
    Ok(Article {
        epoch: count(database, "epoch")?,
        origin,
        title,
        text,
        translation,
        chains,
        copies,
    })
}

pub(super) fn resolved<'a>(
    database: &Connection,
    slot: i64,
    document: &'a Document,
) -> Result<Vec<Resolved<'a>>> {
    let chains = document.chains.iter().flatten();
    let mentions: HashMap<_, _> = chains.map(|chain| (&*chain.id, &*chain.mentions)).collect();
    let mut select = database.prepare_cached(
        "SELECT id, type, name, entity FROM chains WHERE document = ? ORDER BY position",
    )?;
    let rows = select.query_map([slot], |row| {
        let (id, entity_type, name, entity): (String, _, _, _) = row.try_into()?;
        let mentions = mentions.get(&*id).copied().unwrap_or_default();
        Ok(Resolved { id, entity_type, name, entity, mentions })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
