//! One document in full, with where each entity is mentioned.

use anyhow::Result;
use coreflow_core::document::{Document, EntityType, Lang, Mention};
use coreflow_core::keys::DocKey;
use coreflow_formats::input::{OffsetUnit, Ruler, format_date};
use coreflow_store::{Connection, document};
use coreflow_table::{At, Entity, EntityId, Slot, Snapshot};
use hashbrown::HashMap;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::missing::Missing;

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
    pub lang: Lang,
}

#[derive(Serialize)]
pub struct MarkedChain {
    pub id: String,
    #[serde(rename = "type")]
    pub entity_type: EntityType,
    pub name: String,
    pub entity: EntityId,
    pub entity_name: Box<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity_latin: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<Box<str>>,
    /// In code points.
    pub mentions: Vec<[usize; 2]>,
}

pub fn article(database: &Connection, catalog: &Catalog, id: &str) -> Result<Article> {
    let (table, missing) = (&catalog.table, || Missing(format!("there is no document {id:?}")));
    let slot = table.slot_of(DocKey::of(id)).ok_or_else(missing)?;
    let own = document(database, slot)?.ok_or_else(missing)?;
    let ruler = Ruler::new(&own.text, OffsetUnit::CodePoints);
    let marked = |(chain, entity, mentions): (At, &Entity, &[Mention])| {
        let (name, spans) = (table.name(chain), mentions.iter().filter_map(|it| it.span.as_ref()));
        MarkedChain {
            id: table.record(chain).chain_id(chain.index()).into(),
            entity_type: name.entity_type().clone(),
            name: name.written().into(),
            entity: entity.id,
            entity_name: entity.heading.name.clone(),
            entity_latin: entity.heading.latin.clone(),
            known: entity.heading.known.clone(),
            mentions: spans.map(|span| [span.start, span.end].map(|at| ruler.offset(at))).collect(),
        }
    };
    let chains = resolved(table, slot, &own).map(marked).collect();
    let story = catalog.listings[slot].story;
    let mut copies = Vec::new();
    for copy in
        catalog.documents().filter(|it| it.story == story && it.slot != slot).take(MOST_COPIES)
    {
        copies.extend(document(database, copy.slot)?.as_ref().map(Origin::of));
    }
    let (origin, Document { title, text, translation, .. }) = (Origin::of(&own), own);
    Ok(Article { epoch: table.epoch, origin, title, text, translation, chains, copies })
}

impl Origin {
    fn of(Document { id, url, source, date, lang, .. }: &Document) -> Self {
        let (date, lang) = (date.and_then(format_date), lang.unwrap_or(Lang::UNKNOWN));
        Self { id: id.clone(), url: url.clone(), source: source.clone(), date, lang }
    }
}

/// A document's chains that are in an entity, each with its mentions.
pub(crate) fn resolved<'a>(
    table: &'a Snapshot,
    slot: Slot,
    document: &'a Document,
) -> impl Iterator<Item = (At, &'a Entity, &'a [Mention])> {
    let (doc, chains) = (&table.docs[slot], document.chains.iter().flatten());
    let mentions: HashMap<_, _> = chains.map(|chain| (&*chain.id, &*chain.mentions)).collect();
    doc.assigned().filter_map(move |(index, entity)| {
        Some((
            At::new(slot, index),
            table.entity(entity)?,
            *mentions.get(doc.record.chain_id(index))?,
        ))
    })
}
