//! What a registry of an earlier run had told its consumers.
//!
//! A restart resolves all stored documents in one epoch. Each chain then counts as the successor of
//! its remembered self, so ids pass on by overlap, and only what differs is said.

use hashbrown::HashMap;

use super::display::announcement;
use super::{EntityId, Identity, Registry};
use crate::record::Label;
use coreflow_core::keys::DocKey;

#[derive(Default)]
pub struct Memory {
    epoch: u64,
    last_entity: u64,
    pub(super) identities: HashMap<EntityId, Identity>,
    pub(super) documents: HashMap<DocKey, Remembered>,
}

pub struct Remembered {
    pub id: Box<str>,
    pub labels: Box<[Label]>,
    /// One for each label.
    pub entities: Box<[EntityId]>,
}

impl Memory {
    pub fn new(epoch: u64, last_entity: u64) -> Self {
        Self { epoch, last_entity, ..Self::default() }
    }

    pub fn add_entity(&mut self, id: EntityId, entity_type: &str, name: &str, watch: Option<&str>) {
        self.identities
            .insert(id, Identity { id, announced: announcement(entity_type, name, watch) });
    }

    pub fn add_document(&mut self, key: DocKey, document: Remembered) {
        self.documents.insert(key, document);
    }
}

impl Registry {
    /// For an empty registry, whose next epoch brings all the remembered documents. That epoch is
    /// not counted unless it has something to say.
    pub fn remember(&mut self, memory: Memory) {
        (self.epoch, self.last_entity) = (memory.epoch, memory.last_entity);
        self.memory = Some(memory);
    }
}
