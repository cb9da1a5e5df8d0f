//! The nodes of the graph, each with its chains, and the clusters that they are in.

use coreflow_core::keys::DocKey;
use coreflow_core::shared::Shared;
use coreflow_names::Spelling;
use coreflow_resolve::{self as resolve, CERTAIN, Cluster, NodeKey, Rank};
use hashbrown::HashMap;
use slab::Slab;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::ids::{At, EntityId};
use crate::snapshot::NodeSlot;

pub struct Node {
    /// Its key and its rank.
    pub node: resolve::Node,
    /// How safely it is in its cluster.
    pub confidence: i16,
    pub spelling: Spelling,
    pub cluster: Option<Shared<Cluster>>,
    /// In order.
    pub chains: SmallVec<[At; 2]>,
    /// That of its chains, but for the loose ones.
    pub entity: EntityId,
    /// The chains that are placed one by one: new ones, those set apart, and those that
    /// corrections have singled out.
    pub loose: ThinVec<At>,
    /// The corrections that refer to its chains.
    pub lines: ThinVec<DocKey>,
}

#[derive(Default)]
pub struct Nodes {
    slots: HashMap<NodeKey, NodeSlot>,
    nodes: Slab<Node>,
}

/// Chains that join (true) or leave a list. They are gathered, since a list may be very long.
pub type Revisions<Owner> = Vec<(Owner, bool, At)>;

impl Node {
    pub fn rank(&self) -> Rank {
        self.node.rank
    }

    /// The same for all nodes of a cluster.
    pub fn cluster_key(&self) -> NodeKey {
        self.cluster.as_ref().map_or(self.node, |cluster| cluster.representative()).key()
    }
}

impl Nodes {
    /// Makes the node if it is new, and gives it its rank.
    pub fn put(&mut self, node: resolve::Node, spelling: Spelling) -> NodeSlot {
        let slot = *self.slots.entry(node.key()).or_insert_with(|| {
            let (chains, loose, lines) = Default::default();
            let (spelling, entity, confidence) = (spelling.clone(), EntityId::NONE, CERTAIN);
            let node =
                Node { node, confidence, spelling, cluster: None, chains, entity, loose, lines };
            self.nodes.insert(node) as NodeSlot
        });
        // A chain that is a node of its own keeps its key when it is replaced.
        let own = &mut self[slot];
        own.node = node;
        if own.spelling.spelling_id() != spelling.spelling_id() {
            own.spelling = spelling;
        }
        slot
    }

    pub fn remove(&mut self, slot: NodeSlot) {
        self.slots.remove(&self.nodes.remove(slot as usize).node.key());
    }

    pub fn slot_of(&self, node: resolve::Node) -> NodeSlot {
        self.slots[&node.key()]
    }

    /// The nodes of a node's cluster, its representative last.
    pub fn cluster_of(&self, slot: NodeSlot) -> SmallVec<[NodeSlot; 4]> {
        let Some(cluster) = &self[slot].cluster else { return [slot][..].into() };
        cluster.members.iter().map(|member| self.slot_of(member.node)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (NodeSlot, &Node)> {
        self.nodes.iter().map(|(slot, node)| (slot as NodeSlot, node))
    }
}

impl std::ops::Index<NodeSlot> for Nodes {
    type Output = Node;

    fn index(&self, slot: NodeSlot) -> &Node {
        &self.nodes[slot as usize]
    }
}

impl std::ops::IndexMut<NodeSlot> for Nodes {
    fn index_mut(&mut self, slot: NodeSlot) -> &mut Node {
        &mut self.nodes[slot as usize]
    }
}

/// The order of [`Revisions`], as a number that is compared at once.
pub fn sort_key(owner: u64, joins: bool, chain: At) -> u128 {
    u128::from(owner << 1 | u64::from(joins)) << 64 | u128::from(chain.number())
}

/// Applies one owner's sorted revisions to its list of chains.
pub fn revise<Owner>(chains: &mut SmallVec<[At; 2]>, revisions: &[(Owner, bool, At)]) {
    let (gone, come) = revisions.split_at(revisions.partition_point(|it| !it.1));
    let mut gone = gone.iter().map(|it| it.2).peekable();
    if gone.peek().is_some() {
        chains.retain(|chain| gone.next_if_eq(chain).is_none());
    }
    let is_in_order = come.first().is_none_or(|first| chains.last() < Some(&first.2));
    if chains.len() + come.len() > chains.capacity() {
        chains.reserve_exact(come.len() + chains.len() / 4);
    }
    chains.extend(come.iter().map(|it| it.2));
    if !is_in_order {
        chains.sort();
    }
}
