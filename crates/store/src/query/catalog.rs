//! Who is in which document, in memory, as of one epoch.
//!
//! Counting under a filter may have to visit every chain. SQLite takes a second for a million of
//! them; these arrays take milliseconds, at about 25 bytes a chain. Texts stay in the store.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use slab::Slab;

use super::missing::Missing;
use super::revision::{DocumentRow, EntityRow, Key, NameHash, Revision};
use super::stories::{Stories, StoryId};
use coreflow_core::document::Lang;
use coreflow_core::keys::DocKey;

use crate::entity_key::EntityKey;

/// A place among the catalog's documents, entities or outlets.
pub(super) type Slot = u32;

#[derive(Default)]
pub struct Catalog {
    pub(super) epoch: u64,
    pub(super) documents: Slab<Doc>,
    pub(super) entities: Slab<Entity>,
    pub(super) stories: Stories,
    /// Each outlet as it was first spelt.
    pub(super) sources: Vec<Box<str>>,
    source_slots: HashMap<String, Slot>,
    document_slots: HashMap<Key, Slot>,
    entity_slots: HashMap<EntityKey, Slot>,
    /// By the key of the known entity's id.
    known: HashMap<Key, EntityKey>,
}

pub(super) struct Doc {
    pub key: Key,
    /// Its slot in the store, which grows with the order of arrival.
    pub arrival: i64,
    pub date: Option<i64>,
    pub source: Option<Slot>,
    pub lang: Lang,
    pub story: StoryId,
    /// The entity of each chain, sorted.
    pub entities: Box<[Slot]>,
}

pub(super) struct Entity {
    pub row: EntityRow,
    /// Those of one document are side by side.
    pub postings: Vec<Posting>,
}

/// A chain, as its entity lists it.
#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub document: Slot,
    pub position: u32,
    pub name: NameHash,
    pub confidence: i16,
}

impl Catalog {
    pub fn load(database: &Connection) -> Result<Self> {
        Ok(Self::of(Revision::of_all(database)?))
    }

    /// Enough of it to answer questions about that one entity.
    pub fn around(database: &Connection, entity: EntityKey) -> Result<Self> {
        Ok(Self::of(Revision::around(database, entity)?))
    }

    fn of(revision: Revision) -> Self {
        let mut catalog = Self::default();
        catalog.apply(revision);
        catalog
    }

    /// The revision must hold every document and entity that has changed since the last one.
    pub fn apply(&mut self, Revision { epoch, documents, entities }: Revision) {
        self.epoch = epoch;
        let left_stories = self.remove_documents(documents.iter().map(|(key, _)| key));
        let mut ended = Vec::new();
        for (id, row) in entities {
            if let Some(known) = self.find(id).and_then(|entity| entity.row.known_key())
                && self.known.get(&known) == Some(&id)
            {
                self.known.remove(&known);
            }
            match row {
                Some(row) => self.put_entity(row),
                None => ended.push(id),
            }
        }
        for (key, row) in documents {
            row.into_iter().for_each(|row| self.add_document(key, row));
        }
        // Last, so that a document that was only read again is still in its story.
        left_stories.into_iter().for_each(|story| self.stories.remove(story));
        for id in ended {
            if self.find(id).is_some_and(|entity| entity.postings.is_empty())
                && let Some(slot) = self.entity_slots.remove(&id)
            {
                self.entities.remove(slot as usize);
            }
        }
    }

    pub fn has(&self, entity: EntityKey) -> bool {
        self.entity_slots.contains_key(&entity)
    }

    /// The entity of the known entity whose id has that key.
    pub fn known_entity(&self, key: &Key) -> Option<EntityKey> {
        self.known.get(key).copied()
    }

    pub(super) fn slot_of(&self, entity: EntityKey) -> Option<Slot> {
        self.entity_slots.get(&entity).copied()
    }

    pub(super) fn find(&self, entity: EntityKey) -> Option<&Entity> {
        self.slot_of(entity).map(|slot| self.entity(slot))
    }

    pub(super) fn get(&self, entity: EntityKey) -> Result<&Entity, Missing> {
        self.find(entity).ok_or_else(|| Missing(format!("there is no entity {entity}")))
    }

    pub(super) fn entity(&self, slot: Slot) -> &Entity {
        &self.entities[slot as usize]
    }

    pub(super) fn document(&self, slot: Slot) -> &Doc {
        &self.documents[slot as usize]
    }

    pub(super) fn find_document(&self, key: &Key) -> Option<&Doc> {
        self.document_slots.get(key).map(|&slot| self.document(slot))
    }

    pub(super) fn all_documents(&self) -> impl Iterator<Item = &Doc> + Clone {
        self.documents.iter().map(|(_, document)| document)
    }

    pub(super) fn source_slot(&self, source: &str) -> Option<Slot> {
        self.source_slots.get(&source_key(source)).copied()
    }

    /// How many chains each entity has in these documents, by the entity's slot.
    pub(super) fn tally<'a>(&self, documents: impl Iterator<Item = &'a Doc>) -> Vec<u32> {
        let mut chains = vec![0; self.entities.capacity()];
        for document in documents {
            document.entities.iter().for_each(|&entity| chains[entity as usize] += 1);
        }
        chains
    }

    /// Gives the story that each was in.
    fn remove_documents<'a>(&mut self, keys: impl Iterator<Item = &'a Key>) -> Vec<StoryId> {
        let (mut stories, mut touched) = (Vec::new(), HashSet::<Slot>::new());
        let mut is_removed = Vec::new();
        for slot in keys.filter_map(|key| self.document_slots.remove(key)) {
            is_removed.resize(self.documents.capacity(), false);
            is_removed[slot as usize] = true;
            let document = self.documents.remove(slot as usize);
            stories.push(document.story);
            touched.extend(document.entities);
        }
        for entity in touched {
            let postings = &mut self.entities[entity as usize].postings;
            postings.retain(|posting| !is_removed[posting.document as usize]);
        }
        stories
    }

    fn put_entity(&mut self, row: EntityRow) {
        self.known.extend(row.known_key().map(|key| (key, row.id)));
        match self.slot_of(row.id) {
            Some(slot) => self.entities[slot as usize].row = row,
            None => {
                self.entity_slots.insert(row.id, self.entities.vacant_key() as Slot);
                let postings = Vec::with_capacity(row.chains as usize);
                self.entities.insert(Entity { row, postings });
            }
        }
    }

    fn add_document(&mut self, key: Key, row: DocumentRow) {
        let document = self.documents.vacant_key() as Slot;
        let mut entities = Vec::with_capacity(row.chains.len());
        for chain in &row.chains {
            let Some(entity) = self.slot_of(chain.entity) else { continue };
            let (position, name, confidence) = (chain.position, chain.name, chain.confidence);
            let posting = Posting { document, position, name, confidence };
            self.entities[entity as usize].postings.push(posting);
            entities.push(entity);
        }
        entities.sort_unstable();
        let source = row.source.map(|source| {
            *self.source_slots.entry(source_key(&source)).or_insert_with(|| {
                self.sources.push(source.into());
                self.sources.len() as Slot - 1
            })
        });
        self.document_slots.insert(key, document);
        self.documents.insert(Doc {
            key,
            arrival: row.slot,
            date: row.date,
            source,
            lang: row.lang,
            story: self.stories.add(row.sketch),
            entities: entities.into(),
        });
    }
}

impl Doc {
    /// Later documents have higher ones; those without a date come first.
    pub fn recency(&self) -> (Option<i64>, i64) {
        (self.date, self.arrival)
    }

    /// Each of its entities once.
    pub fn cast(&self) -> impl Iterator<Item = Slot> {
        self.entities.chunk_by(Slot::eq).map(|alike| alike[0])
    }
}

impl EntityRow {
    fn known_key(&self) -> Option<Key> {
        self.known.as_deref().map(|id| DocKey::of(id).bytes())
    }
}

fn source_key(source: &str) -> String {
    source.trim().to_lowercase()
}
