//! The known entities in force: the table's, and the lines that add to them or take their ids.

use std::collections::BTreeSet;
use std::sync::Arc;

use coreflow_core::correction::{Correction, KnownEntity};
use coreflow_core::keys::DocKey;
use hashbrown::{HashMap, HashSet};

use super::must_link::Contradiction;
use super::table::{At, Table};
use crate::record::Entry;

/// An entity that has changed, and what it was before.
pub type Revision = (DocKey, Option<Arc<KnownEntity>>);

#[derive(Default)]
pub struct KnownEntities {
    table: HashMap<DocKey, Arc<KnownEntity>>,
    lines: HashMap<DocKey, Arc<KnownEntity>>,
    revisions: Vec<Revision>,
    /// By document, live or not: the entities that pin a chain of it.
    pinners: HashMap<DocKey, BTreeSet<DocKey>>,
    stale_docs: HashSet<DocKey>,
    pins: HashMap<At, DocKey>,
    reported: BTreeSet<Contradiction>,
}

impl KnownEntities {
    pub fn new(table: &[Arc<KnownEntity>]) -> Self {
        let table = table.iter().map(|entity| (DocKey::of(&entity.id), entity.clone()));
        Self { table: table.collect(), ..Self::default() }
    }

    pub fn in_table(&self) -> impl Iterator<Item = (DocKey, &KnownEntity)> {
        self.table.iter().map(|(key, entity)| (*key, &**entity))
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty() && self.lines.is_empty()
    }

    pub fn get(&self, key: DocKey) -> Option<&Arc<KnownEntity>> {
        self.lines.get(&key).or_else(|| self.table.get(&key))
    }

    pub fn pin(&self, chain: At) -> Option<DocKey> {
        self.pins.get(&chain).copied()
    }

    pub fn unpin(&mut self, chain: At) -> Option<DocKey> {
        self.pins.remove(&chain)
    }

    /// Takes what an id now stands for.
    pub fn update(&mut self, key: DocKey, entry: &Entry) {
        if self.pinners.contains_key(&key) {
            self.stale_docs.insert(key);
        }
        let new = match entry.correction() {
            Some(Correction::Known(entity)) => Some(Arc::new(entity.clone())),
            _ if self.lines.contains_key(&key) => None,
            _ => return,
        };
        self.revisions.push((key, self.get(key).cloned()));
        for reference in self.lines.remove(&key).iter().flat_map(|old| &old.chains) {
            let doc = DocKey::of(&reference.doc);
            self.stale_docs.insert(doc);
            if let Some(pinners) = self.pinners.get_mut(&doc) {
                pinners.remove(&key);
                if pinners.is_empty() {
                    self.pinners.remove(&doc);
                }
            }
        }
        for reference in new.iter().flat_map(|new| &new.chains) {
            let doc = DocKey::of(&reference.doc);
            self.stale_docs.insert(doc);
            self.pinners.entry(doc).or_default().insert(key);
        }
        self.lines.extend(new.map(|new| (key, new)));
    }

    pub fn take_revisions(&mut self) -> Vec<Revision> {
        std::mem::take(&mut self.revisions)
    }

    /// Pins the chains of changed documents and entities anew. Calls `changed` with each chain and
    /// entity that gained or lost a pin, and gives what the user has not yet been warned of.
    pub fn repin(
        &mut self,
        table: &Table,
        mut changed: impl FnMut(At, DocKey),
    ) -> Vec<Contradiction> {
        let mut contradictions = BTreeSet::new();
        for doc in std::mem::take(&mut self.stale_docs) {
            let Some(&slot) = table.doc_slots.get(&doc) else { continue };
            let pins = self.pins_in(doc, table, &mut contradictions);
            for chain in table.chains_in(slot) {
                let new = pins.get(&chain).copied();
                let old = self.pins.remove(&chain);
                self.pins.extend(new.map(|new| (chain, new)));
                if old != new {
                    old.into_iter().chain(new).for_each(|key| changed(chain, key));
                }
            }
        }
        contradictions.into_iter().filter(|it| self.reported.insert(it.clone())).collect()
    }

    fn pins_in(
        &self,
        doc: DocKey,
        table: &Table,
        contradictions: &mut BTreeSet<Contradiction>,
    ) -> HashMap<At, DocKey> {
        let mut pinners: Vec<_> = self.pinners.get(&doc).into_iter().flatten().copied().collect();
        pinners.sort_unstable_by_key(|key| &self.lines[key].id);
        let id = &*table.record(table.doc_slots[&doc]).id;
        let mut pins = HashMap::new();
        for key in pinners {
            let entity = &self.lines[&key];
            for reference in entity.chains.iter().filter(|reference| reference.doc == id) {
                let Some(chain) = table.locate(reference) else {
                    contradictions.insert(Contradiction::stale(&entity.id, reference));
                    continue;
                };
                let holder = *pins.entry(chain).or_insert(key);
                if holder != key {
                    contradictions.insert(Contradiction::PinnedTwice {
                        doc: id.into(),
                        chain: table.label(chain).id().to_string(),
                        known: [self.lines[&holder].id.clone(), entity.id.clone()],
                    });
                }
            }
        }
        pins
    }
}
