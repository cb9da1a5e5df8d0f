//! What a registry of an earlier run had told its consumers.
//!
//! A restart resolves all stored documents in one epoch. Each chain then counts as the successor of
//! its remembered self, so ids pass on by overlap, and only what differs is said.

use hashbrown::HashMap;

use super::alerts::Alerts;
use super::event::{EntityId, Heading};
use super::table::Identity;
use crate::record::Label;
use coreflow_core::keys::DocKey;

#[derive(Default)]
pub struct Memory {
    pub(super) epoch: u64,
    pub(super) last_entity: u64,
    pub(super) alerts: Alerts,
    pub(super) identities: HashMap<EntityId, Identity>,
    pub(super) documents: HashMap<DocKey, Remembered>,
}

pub struct Remembered {
    pub id: Box<str>,
    /// `None` if they are those of the record that comes back.
    pub labels: Option<Box<[Label]>>,
    /// One for each label.
    pub entities: Box<[EntityId]>,
}

impl Memory {
    pub fn new(epoch: u64, last_entity: u64) -> Self {
        Self { epoch, last_entity, ..Self::default() }
    }

    pub fn add_entity(&mut self, id: EntityId, heading: Heading) {
        self.identities.insert(id, Identity { id, announced: heading.digest() });
    }

    pub fn add_alert(&mut self, watch: &str, doc: DocKey) {
        self.alerts.note(watch, doc);
    }

    pub fn document_mut(&mut self, key: DocKey) -> Option<&mut Remembered> {
        self.documents.get_mut(&key)
    }

    pub fn add_document(&mut self, key: DocKey, document: Remembered) {
        self.documents.insert(key, document);
    }
}
