//! The units of clustering, and what the table is told about them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use coreflow_core::keys::ChainKey;
use coreflow_core::shared::{Shared, digest, mix};
use coreflow_names::{Spelling, Traits};

/// A score that leaves no doubt. Scores are integers, so that their order is the same everywhere.
pub const CERTAIN: i16 = 1000;

/// One sense of one name, or one chain that stands for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeKey {
    pub name: u64,
    pub sense: u16,
}

impl NodeKey {
    pub fn of_chain(chain: ChainKey) -> Self {
        Self { name: digest([chain.doc.short(), chain.index.into()]), sense: 0 }
    }
}

/// A node's claim to lead a cluster: full names first, then those seen in more stories.
///
/// Stories count by powers of two, so that a rank seldom changes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Rank(u8);

impl Rank {
    const FULL: u8 = 0x80;
    /// A change of rank revisits all of a node's chains, so the largest nodes keep theirs.
    const MOST_DOUBLINGS: u32 = 9;

    pub fn new(full: bool, stories: u64) -> Self {
        let doublings = stories.max(1).ilog2().min(Self::MOST_DOUBLINGS) as u8;
        Self(if full { Self::FULL | doublings } else { doublings })
    }

    pub fn is_full(self) -> bool {
        self.0 & Self::FULL != 0
    }

    pub fn doublings(self) -> u8 {
        self.0 & !Self::FULL
    }

    pub fn stories(self) -> i32 {
        1 << self.doublings()
    }
}

/// Ordered by rank. A cluster goes by the greatest of its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(Rust, packed)] // 11 bytes, not 16: the arrangements hold little else.
pub struct Node {
    pub rank: Rank,
    name: u64,
    sense: u16,
}

impl Node {
    pub fn new(rank: Rank, NodeKey { name, sense }: NodeKey) -> Self {
        Self { rank, name, sense }
    }

    pub fn of_chain(chain: ChainKey) -> Self {
        Self::new(Rank::default(), NodeKey::of_chain(chain))
    }

    pub fn key(self) -> NodeKey {
        NodeKey { name: self.name, sense: self.sense }
    }
}

/// The node that some chains belong to, until a later placement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placement {
    pub chains: SmallVec<[ChainKey; 1]>,
    pub node: Node,
    /// The one by which the node's name is compared.
    pub spelling: Spelling,
    /// How safe it is to take a chain for one of the node's others, up to [`CERTAIN`].
    pub confidence: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Member {
    pub node: Node,
    /// The weakest score on the way by which the node came into its cluster.
    pub confidence: i16,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Cluster {
    /// Sorted, and never empty.
    pub members: SmallVec<[Member; 1]>,
    /// The distinct traits of the members' names.
    pub traits: SmallVec<[Traits; 1]>,
}

impl Cluster {
    pub fn new(members: &[Member], traits: &[Traits]) -> Shared<Self> {
        let mut members = SmallVec::<[Member; 1]>::from_slice(members);
        members.sort_unstable();
        let fingerprint = mix(members.iter().map(|&Member { node, confidence }| {
            let details = u64::from(node.rank.0) << 32 | u64::from(node.sense) << 16;
            node.name ^ details ^ confidence as u64
        }));
        // The members decide the traits, but for those that may have been forgotten.
        let fingerprint = fingerprint ^ traits.iter().map(Traits::last_word).sum::<u64>();
        Shared::new(fingerprint, Self { members, traits: SmallVec::from_slice(traits) })
    }

    pub fn alone(node: Node, traits: Traits) -> Shared<Self> {
        Self::new(&[Member { node, confidence: CERTAIN }], &[traits])
    }

    pub fn representative(&self) -> Node {
        self.members[self.members.len() - 1].node
    }

    /// Each member, with the representative.
    pub fn representatives(&self) -> impl Iterator<Item = (Node, Node)> {
        self.members.iter().map(|member| (member.node, self.representative()))
    }
}
