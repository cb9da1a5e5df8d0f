//! The registry's rows: documents with their chains, the nodes that those are in, and the groups
//! that become entities.

use std::collections::BTreeSet;
use std::sync::Arc;

use coreflow_cluster::{ChainFeatures, Cluster, NodeKey, Rank};
use coreflow_core::correction::{KnownEntity, Reference};
use coreflow_core::keys::DocKey;
use coreflow_core::shared::Shared;
use hashbrown::HashMap;
use slab::Slab;

use super::display::Variants;
use super::event::EntityId;
use crate::record::{Label, Record};

/// A place in one of the slabs.
pub type Slot = u32;
pub const NOWHERE: Slot = Slot::MAX;

/// A chain, as its document's slot and its index there.
pub type At = (Slot, u32);

#[derive(Default)]
pub struct Table {
    pub doc_slots: HashMap<DocKey, Slot>,
    pub docs: Slab<Doc>,
    pub node_slots: HashMap<NodeKey, Slot>,
    pub nodes: Slab<NodeState>,
    pub groups: Slab<Group>,
    /// By group, the chains that a known entity or a ruling has put there.
    pub guests: BTreeSet<(Slot, At)>,
    /// The groups of those known entities that have chains.
    pub known_groups: HashMap<DocKey, Slot>,
}

pub struct Doc {
    pub record: Arc<Record>,
    pub assignments: Box<[Assignment]>,
}

#[derive(Clone, Copy)]
pub struct Assignment {
    pub node: Slot,
    /// In the node's list of chains.
    pub position: u32,
    /// The node's group, unless the chain is a guest or has been set apart.
    pub group: Slot,
    pub is_guest: bool,
    pub rank: Rank,
    pub confidence: i16,
}

pub struct NodeState {
    pub key: NodeKey,
    pub cluster: Option<Shared<Cluster>>,
    pub group: Slot,
    pub confidence: i16,
    pub chains: Vec<At>,
}

/// The chains of one entity.
#[derive(Default)]
pub struct Group {
    pub entity: Option<Identity>,
    pub chains: u32,
    /// Made for a chain that could not stay with its node.
    pub apart: bool,
    pub nodes: Vec<Slot>,
    pub variants: Variants,
    /// Its id on the watchlist.
    pub watch: Option<Arc<str>>,
    pub known: Option<Arc<KnownEntity>>,
}

#[derive(Clone, Copy)]
pub struct Identity {
    pub id: EntityId,
    /// A hash of what the last `entity` event said.
    pub announced: u64,
}

/// What an epoch's steps hand on to each other.
#[derive(Default)]
pub struct Work {
    /// The documents that came or were replaced, sorted.
    pub entered: Vec<Slot>,
    /// The chains that were given a node.
    pub placed: Vec<At>,
    /// The document and chain ids of the chains that went without a successor.
    pub retracted: Vec<(Arc<str>, Box<str>)>,
    /// New chains that replace an old one: its entity, and whether events show them alike.
    pub successors: HashMap<At, (Option<EntityId>, bool)>,
    pub unsettled_nodes: Vec<Slot>,
    pub unsettled_docs: Vec<Slot>,
    pub touched_groups: Vec<Slot>,
    /// Those whose `watch` may have changed.
    pub rewatched_groups: Vec<Slot>,
    pub moves: Vec<Move>,
}

/// A chain that came into a group.
pub struct Move {
    pub chain: At,
    pub from: Option<EntityId>,
    pub to: Slot,
    /// Needs an `assign` even if its entity stays.
    pub relabelled: bool,
}

impl Table {
    pub fn record(&self, doc: Slot) -> &Record {
        &self.docs[doc as usize].record
    }

    pub fn doc_key(&self, doc: Slot) -> DocKey {
        DocKey::of(&self.record(doc).id)
    }

    pub fn chains_in(&self, doc: Slot) -> impl Iterator<Item = At> + use<> {
        (0..self.docs[doc as usize].assignments.len() as u32).map(move |index| (doc, index))
    }

    pub fn label(&self, (doc, index): At) -> &Label {
        &self.record(doc).chains[index as usize]
    }

    pub fn features(&self, (doc, index): At) -> Option<ChainFeatures> {
        self.record(doc).chain_features(index)
    }

    pub fn assignment(&self, (doc, index): At) -> Assignment {
        self.docs[doc as usize].assignments[index as usize]
    }

    pub fn assignment_mut(&mut self, (doc, index): At) -> &mut Assignment {
        &mut self.docs[doc as usize].assignments[index as usize]
    }

    pub fn entity_of(&self, group: Slot) -> Option<EntityId> {
        Some(self.groups.get(group as usize)?.entity?.id)
    }

    /// `None` if the document is not there, or the reference is stale.
    pub fn locate(&self, reference: &Reference) -> Option<At> {
        let doc = *self.doc_slots.get(&DocKey::of(&reference.doc))?;
        Some((doc, self.record(doc).position_of(reference)? as u32))
    }

    /// The nodes of a node's cluster, its representative last.
    pub fn cluster_of(&self, node: Slot) -> Vec<Slot> {
        let Some(cluster) = &self.nodes[node as usize].cluster else { return vec![node] };
        cluster.members.iter().map(|member| self.node_slots[&member.node.key()]).collect()
    }

    pub fn representative_of(&self, node: Slot) -> Slot {
        let cluster = self.nodes[node as usize].cluster.as_ref();
        cluster.map_or(node, |cluster| self.node_slots[&cluster.representative().key()])
    }

    pub fn chains_of(&self, group: Slot) -> impl Iterator<Item = At> {
        let nodes = self.groups[group as usize].nodes.iter();
        let own = nodes.flat_map(|&node| &self.nodes[node as usize].chains).copied();
        let guests = self.guests.range((group, (0, 0))..=(group, (NOWHERE, u32::MAX)));
        let chains = own.chain(guests.map(|&(_, chain)| chain));
        chains.filter(move |&chain| self.assignment(chain).group == group)
    }
}

impl Group {
    /// A watched known entity goes before the watchlist.
    pub fn watch_id(&self) -> Option<&str> {
        let known = self.known.as_ref().filter(|known| known.watch);
        known.map(|known| &*known.id).or(self.watch.as_deref())
    }

    pub fn known_id(&self) -> Option<&str> {
        self.known.as_ref().map(|known| &*known.id)
    }
}
