//! From clusters to entities: the table of chains, its lasting ids, and the events that rebuild it.
//!
//! This is the only step with a memory of history, and its work in an epoch follows the size of
//! that epoch's changes. Clusters get a *group* each, by overlap of nodes, before any chain is
//! visited, so a cluster that gains a node or changes its representative costs nothing for its chains.

mod assignments;
mod display;
mod event;
mod identify;
mod inherit;
mod memory;
mod must_link;
mod regroup;
mod rulings;

use std::sync::Arc;

use hashbrown::HashMap;
use slab::Slab;

use self::display::{Variant, Variants};
pub use self::event::{Confidence, EntityId, Event};
pub use self::memory::{Memory, Remembered};
pub use self::must_link::Contradiction;
use self::rulings::Rulings;
use crate::record::{Label, Record, Update};
use coreflow_cluster::{Cluster, NodeKey, Placement, Rank};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::keys::DocKey;
use coreflow_core::shared::Shared;
use coreflow_knowledge::Knowledge;

/// What one epoch changed.
#[derive(Default)]
pub struct Changes {
    /// At most one for each id.
    pub entries: Vec<Update>,
    /// At most one for each chain. A new chain without one stays alone.
    pub placements: Vec<Placement>,
    /// Clusters that came (+1) and went (-1). A node in none is a cluster of its own.
    pub clusters: Vec<(Shared<Cluster>, isize)>,
}

/// A line of the table.
pub struct Row<'a> {
    pub doc: &'a str,
    pub lang: Lang,
    pub chain: &'a Label,
    pub entity: EntityId,
    pub confidence: Confidence,
}

pub struct Entity<'a> {
    pub id: EntityId,
    pub entity_type: &'a EntityType,
    pub name: &'a str,
    pub watch: Option<&'a str>,
    pub variants: &'a [Variant],
    pub chains: u32,
}

/// What an epoch leaves to be done besides its events.
pub struct Settled {
    /// Among rulings, and new in this epoch.
    pub contradictions: Vec<Contradiction>,
    pub ended: Vec<EntityId>,
    touched_groups: Vec<Slot>,
}

pub struct Registry {
    knowledge: Arc<Knowledge>,
    /// Until the first epoch of a restart has closed.
    memory: Option<Memory>,
    epoch: u64,
    last_entity: u64,
    chains: usize,
    entities: usize,
    doc_slots: HashMap<DocKey, Slot>,
    docs: Slab<Doc>,
    node_slots: HashMap<NodeKey, Slot>,
    nodes: Slab<NodeState>,
    groups: Slab<Group>,
    rulings: Rulings,
}

/// A place in one of the slabs.
type Slot = u32;
const NOWHERE: Slot = Slot::MAX;

/// A chain, as its document's slot and its index there.
type At = (Slot, u32);

struct Doc {
    record: Arc<Record>,
    assignments: Box<[Assignment]>,
}

#[derive(Clone, Copy)]
struct Assignment {
    node: Slot,
    /// In the node's list of chains.
    position: u32,
    /// The node's group, unless the chain has been set apart.
    group: Slot,
    rank: Rank,
    confidence: i16,
}

struct NodeState {
    key: NodeKey,
    cluster: Option<Shared<Cluster>>,
    group: Slot,
    confidence: i16,
    chains: Vec<At>,
}

/// The chains of one entity.
#[derive(Default)]
struct Group {
    entity: Option<Identity>,
    chains: u32,
    /// Made for a chain that could not stay with its node.
    apart: bool,
    nodes: Vec<Slot>,
    variants: Variants,
    watch: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
struct Identity {
    id: EntityId,
    /// A hash of what the last `entity` event said.
    announced: u64,
}

/// What an epoch's steps hand on to each other.
#[derive(Default)]
struct Work {
    /// The document and chain ids of the chains that went without a successor.
    retracted: Vec<(Arc<str>, Box<str>)>,
    /// New chains that replace an old one: its entity, and whether events show them alike.
    successors: HashMap<At, (Option<EntityId>, bool)>,
    unsettled_nodes: Vec<Slot>,
    unsettled_docs: Vec<Slot>,
    touched_groups: Vec<Slot>,
    moves: Vec<Move>,
}

/// A chain that came into a group.
struct Move {
    chain: At,
    from: Option<EntityId>,
    to: Slot,
    /// Needs an `assign` even if its entity stays.
    relabelled: bool,
}

impl Registry {
    pub fn new(knowledge: Arc<Knowledge>) -> Self {
        Self {
            knowledge,
            memory: None,
            epoch: 0,
            last_entity: 0,
            chains: 0,
            entities: 0,
            doc_slots: HashMap::new(),
            docs: Slab::new(),
            node_slots: HashMap::new(),
            nodes: Slab::new(),
            groups: Slab::new(),
            rulings: Rulings::default(),
        }
    }

    /// Takes in an epoch that ends after `lines` lines, and emits its events.
    pub fn close(&mut self, changes: Changes, lines: u64, emit: &mut dyn FnMut(Event)) -> Settled {
        self.epoch += 1;
        let mut work = Work::default();
        self.enter(changes.entries, changes.placements, &mut work);
        self.recluster(changes.clusters, &mut work);
        let contradictions = self.apply_rulings(&mut work);
        self.regroup(&mut work);
        self.reassign(&mut work);
        let mut is_silent = true;
        let ended = self.identify(&mut work, &mut |event| {
            is_silent = false;
            emit(event);
        });
        if self.memory.take().is_some() && is_silent {
            self.epoch -= 1;
        } else {
            emit(Event::Epoch { epoch: self.epoch, lines });
        }
        Settled { contradictions, ended, touched_groups: work.touched_groups }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn last_entity(&self) -> EntityId {
        EntityId(self.last_entity)
    }

    pub fn documents(&self) -> usize {
        self.docs.len()
    }

    pub fn chains(&self) -> usize {
        self.chains
    }

    pub fn entities(&self) -> usize {
        self.entities
    }

    /// The table, by document id.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut docs: Vec<_> = self.docs.iter().map(|(_, doc)| doc).collect();
        docs.sort_unstable_by_key(|doc| &doc.record.id);
        docs.into_iter().flat_map(|doc| self.rows_in(doc))
    }

    pub fn rows_of(&self, doc: DocKey) -> impl Iterator<Item = Row<'_>> {
        let doc = self.doc_slots.get(&doc).map(|&slot| &self.docs[slot as usize]);
        doc.into_iter().flat_map(|doc| self.rows_in(doc))
    }

    pub fn listed(&self) -> impl Iterator<Item = Entity<'_>> {
        self.groups.iter().filter_map(|(_, group)| group.listing())
    }

    /// The entities whose chains may have changed in the epoch that was closed last.
    pub fn changed<'a>(&'a self, settled: &'a Settled) -> impl Iterator<Item = Entity<'a>> {
        settled.touched_groups.iter().filter_map(|&slot| self.groups.get(slot as usize)?.listing())
    }

    fn rows_in<'a>(
        &'a self,
        Doc { record, assignments }: &'a Doc,
    ) -> impl Iterator<Item = Row<'a>> {
        record.chains.iter().zip(assignments).filter_map(|(chain, &assignment)| {
            let (entity, confidence) =
                (self.entity_of(assignment.group)?, self.confidence(assignment));
            Some(Row { doc: &record.id, lang: record.lang, chain, entity, confidence })
        })
    }

    fn entity_of(&self, group: Slot) -> Option<EntityId> {
        Some(self.groups.get(group as usize)?.entity?.id)
    }

    fn label(&self, (doc, index): At) -> &Label {
        &self.docs[doc as usize].record.chains[index as usize]
    }

    fn assignment(&self, (doc, index): At) -> Assignment {
        self.docs[doc as usize].assignments[index as usize]
    }

    fn assignment_mut(&mut self, (doc, index): At) -> &mut Assignment {
        &mut self.docs[doc as usize].assignments[index as usize]
    }
}

impl Group {
    fn listing(&self) -> Option<Entity<'_>> {
        let shown = self.variants.best()?;
        Some(Entity {
            id: self.entity?.id,
            entity_type: &shown.entity_type,
            name: &shown.name,
            watch: self.watch.as_deref(),
            variants: self.variants.all(),
            chains: self.chains,
        })
    }
}
