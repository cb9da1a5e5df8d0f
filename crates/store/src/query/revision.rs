//! Reading documents and entities for the catalog, so that it need not be locked meanwhile.

use std::cmp::Reverse;

use anyhow::Result;
use rusqlite::{Connection, Row};

use crate::sql::count;
use coreflow_core::document::{EntityType, Lang};
use coreflow_pipeline::sketch::Sketch;

use crate::entity_key::EntityKey;

const DOCUMENTS: &str = "SELECT key, slot, date, source, lang, sketch FROM documents";
const CHAINS: &str = "SELECT document, position, entity, name, confidence FROM chains";
const ENTITIES: &str = "SELECT id, type, name, latin, known, watch, chains, names FROM entities";

/// A hash of a document's id, as the store keeps it.
pub type Key = [u8; 16];

/// Some documents and entities as one epoch left them; `None` for those that are gone.
pub struct Revision {
    pub(super) epoch: u64,
    pub(super) documents: Vec<(Key, Option<DocumentRow>)>,
    pub(super) entities: Vec<(EntityKey, Option<EntityRow>)>,
}

pub(super) struct DocumentRow {
    pub slot: i64,
    pub date: Option<i64>,
    pub source: Option<String>,
    pub lang: Lang,
    pub sketch: Option<Sketch>,
    pub chains: Vec<ChainRow>,
}

pub(super) struct ChainRow {
    pub entity: EntityKey,
    pub position: u32,
    pub name: NameHash,
    pub confidence: i16,
}

pub(super) struct EntityRow {
    pub id: EntityKey,
    pub entity_type: EntityType,
    pub name: Box<str>,
    pub latin: Option<Box<str>>,
    pub known: Option<Box<str>>,
    pub watch: Option<Box<str>>,
    pub chains: u32,
    /// The most used first.
    pub spellings: Box<[SpellingRow]>,
}

pub(super) struct SpellingRow {
    pub name: Box<str>,
    pub lang: Lang,
    pub chains: u32,
}

/// It only has to tell apart the names of one entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NameHash(u32);

impl NameHash {
    pub fn of(name: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32)
    }
}

impl Revision {
    pub fn of_all(database: &Connection) -> Result<Self> {
        let mut documents = Vec::new();
        let mut select = database.prepare(&format!("{DOCUMENTS} ORDER BY slot"))?;
        let mut select_chains =
            database.prepare(&format!("{CHAINS} ORDER BY document, position"))?;
        let mut chains = select_chains.query_and_then([], ChainRow::read)?.peekable();
        for row in select.query_and_then([], DocumentRow::read)? {
            let (key, mut row) = row?;
            let is_later =
                |chain: &Result<(i64, _)>| chain.as_ref().is_ok_and(|at| at.0 > row.slot);
            while let Some(chain) = chains.next_if(|chain| !is_later(chain)) {
                row.chains.push(chain?.1);
            }
            documents.push((key, Some(row)));
        }
        let mut select = database.prepare(&format!("{ENTITIES} ORDER BY id"))?;
        let rows = select.query_and_then([], EntityRow::read)?;
        let entities = rows.map(|row| row.map(|row| (row.id, Some(row)))).collect::<Result<_>>()?;
        Ok(Self { epoch: count(database, "epoch")?, documents, entities })
    }

    /// Of an entity's documents, and of all entities in those.
    pub fn around(database: &Connection, entity: EntityKey) -> Result<Self> {
        let mut select = database.prepare(
            "SELECT key FROM documents
             WHERE slot IN (SELECT document FROM chains WHERE entity = ?)",
        )?;
        let keys = select.query_map([entity], |row| row.get(0))?.collect::<Result<Vec<_>, _>>()?;
        let mut revision = Self::of(database, &keys, &[])?;
        let documents = revision.documents.iter().flat_map(|(_, row)| row);
        let mut entities: Vec<_> = documents
            .flat_map(|row| &row.chains)
            .map(|chain| chain.entity)
            .chain([entity])
            .collect();
        entities.sort_unstable();
        entities.dedup();
        revision.entities = Self::of(database, &[], &entities)?.entities;
        Ok(revision)
    }

    /// No document or entity may be listed twice.
    pub fn of(database: &Connection, keys: &[Key], entities: &[EntityKey]) -> Result<Self> {
        let mut select = database.prepare_cached(&format!("{DOCUMENTS} WHERE key = ?"))?;
        let mut select_chains = database.prepare_cached(&format!("{CHAINS} WHERE document = ?"))?;
        let mut documents = Vec::with_capacity(keys.len());
        for &key in keys {
            let found = select.query_and_then([key], DocumentRow::read)?.next().transpose()?;
            let mut found = found.map(|(_, row)| row);
            if let Some(row) = &mut found {
                for chain in select_chains.query_and_then([row.slot], ChainRow::read)? {
                    row.chains.push(chain?.1);
                }
            }
            documents.push((key, found));
        }
        // Stories are formed in the order of arrival.
        documents.sort_by_key(|(_, row)| row.as_ref().map(|row| row.slot));
        let entities = entities.iter().map(|&id| Ok((id, EntityRow::find(database, id)?)));
        let entities = entities.collect::<Result<_>>()?;
        Ok(Self { epoch: count(database, "epoch")?, documents, entities })
    }
}

impl DocumentRow {
    fn read(row: &Row) -> Result<(Key, Self)> {
        let document = Self {
            slot: row.get(1)?,
            date: row.get(2)?,
            source: row.get(3)?,
            lang: stored_lang(row.get_ref(4)?.as_str()?),
            sketch: row.get(5)?,
            chains: Vec::new(),
        };
        Ok((row.get(0)?, document))
    }
}

impl ChainRow {
    /// With its document's slot.
    fn read(row: &Row) -> Result<(i64, Self)> {
        let chain = Self {
            position: row.get(1)?,
            entity: row.get(2)?,
            name: NameHash::of(row.get_ref(3)?.as_str()?),
            confidence: row.get(4)?,
        };
        Ok((row.get(0)?, chain))
    }
}

impl EntityRow {
    pub fn find(database: &Connection, id: EntityKey) -> Result<Option<Self>> {
        let mut select = database.prepare_cached(&format!("{ENTITIES} WHERE id = ?"))?;
        select.query_and_then([id], Self::read)?.next().transpose()
    }

    fn read(row: &Row) -> Result<Self> {
        let mut names: Vec<(Box<str>, &str, u32)> =
            serde_json::from_str(row.get_ref(7)?.as_str()?)?;
        names.sort_by_key(|(_, _, chains)| Reverse(*chains));
        let spelling = |(name, lang, chains)| SpellingRow { name, lang: stored_lang(lang), chains };
        Ok(Self {
            id: row.get(0)?,
            entity_type: EntityType::parse(row.get_ref(1)?.as_str()?),
            name: row.get(2)?,
            latin: row.get(3)?,
            known: row.get(4)?,
            watch: row.get(5)?,
            chains: row.get(6)?,
            spellings: names.into_iter().map(spelling).collect(),
        })
    }
}

pub(super) fn stored_lang(code: &str) -> Lang {
    Lang::from_code(code).unwrap_or(Lang::UNKNOWN)
}
