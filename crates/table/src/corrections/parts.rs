//! A partition of a region's chains while corrections are applied to it.

use std::sync::Arc;

use coreflow_context::Bag;
use coreflow_core::correction::{Correction, Reference};
use coreflow_core::disjoint_sets::DisjointSets;
use coreflow_core::keys::DocKey;
use coreflow_core::shared::digest;
use coreflow_names::Spelling;
use coreflow_resolve::CERTAIN;
use coreflow_resolve::lists::letters_key;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::must_link::Contradiction;
use crate::ids::At;
use crate::region::Region;
use crate::snapshot::NodeSlot;
use crate::state::Table;

/// Above any score, so that the very name beats the closest match.
const SAME_NAME: i16 = CERTAIN + 200;
/// Names whose scores are this close do not decide between two sides.
pub const NAME_MARGIN: i16 = 100;
/// So many chains stand for a side's context, and so many nodes for its names.
pub const MOST_SEEDS: usize = 16;

pub type Part = usize;

pub struct Parts<'a> {
    pub(super) table: &'a Table,
    sets: DisjointSets,
    members: Vec<Members<'a>>,
    of_node: HashMap<NodeSlot, Part>,
    /// The chains that do not go by their node.
    pub of_chain: HashMap<At, Part>,
    /// To a known entity.
    pub pinned: HashSet<At>,
    /// Each after the id of its line.
    pub contradictions: Vec<(DocKey, Contradiction)>,
}

/// Its lists also hold those that have left since.
#[derive(Default)]
struct Members<'a> {
    nodes: SmallVec<[NodeSlot; 4]>,
    chains: Vec<At>,
    known: Option<&'a Arc<Correction>>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(table: &'a Table, region: &Region) -> Self {
        let (sets, members, of_node, of_chain, pinned, contradictions) = Default::default();
        let mut parts = Self { table, sets, members, of_node, of_chain, pinned, contradictions };
        for cluster in &region.clusters {
            let part = parts.add(None);
            for &node in cluster {
                parts.put_node(node, part);
                let loose = table.nodes[node].loose.iter().copied();
                for chain in loose.filter(|&chain| table.snapshot.row(chain).is_apart) {
                    let own = parts.add(None);
                    parts.put_chain(chain, own);
                }
            }
        }
        parts
    }

    pub fn of_node(&self, node: NodeSlot) -> Part {
        self.sets.root(self.of_node[&node])
    }

    pub fn of(&self, chain: At) -> Part {
        self.of_chain_in(self.node_of(chain), chain)
    }

    pub fn of_chain_in(&self, node: NodeSlot, chain: At) -> Part {
        self.of_chain.get(&chain).map_or_else(|| self.of_node(node), |&part| self.sets.root(part))
    }

    pub fn known(&self, part: Part) -> Option<&'a Arc<Correction>> {
        self.members[self.sets.root(part)].known
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub(super) fn add(&mut self, known: Option<&'a Arc<Correction>>) -> Part {
        self.members.push(Members { known, ..Members::default() });
        self.sets.push()
    }

    pub(super) fn put_node(&mut self, node: NodeSlot, part: Part) {
        self.of_node.insert(node, part);
        self.members[self.sets.root(part)].nodes.push(node);
    }

    /// Unless it is pinned.
    pub(super) fn put_chain(&mut self, chain: At, part: Part) {
        if !self.pinned.contains(&chain) {
            self.of_chain.insert(chain, part);
            self.members[self.sets.root(part)].chains.push(chain);
        }
    }

    /// Gives the united part, unless each of the two is a known entity.
    pub(super) fn unite(&mut self, one: Part, other: Part) -> Option<Part> {
        let mut roots = [one, other].map(|part| self.sets.root(part));
        roots.sort_by_key(|&root| self.members[root].nodes.len() + self.members[root].chains.len());
        let Ok([smaller, larger]) = self.members.get_disjoint_mut(roots) else {
            return Some(roots[0]);
        };
        if smaller.known.and(larger.known).is_some() {
            return None;
        }
        larger.known = larger.known.or(smaller.known);
        larger.nodes.append(&mut smaller.nodes);
        larger.chains.append(&mut smaller.chains);
        self.sets.merge_into(roots[1], roots[0]);
        Some(roots[1])
    }

    /// A part's nodes, the highest in rank first, and its chains that go by none of them.
    pub(super) fn members(&mut self, part: Part) -> (Vec<NodeSlot>, Vec<At>) {
        let Members { nodes, chains, .. } = &self.members[part];
        let mut nodes: Vec<_> =
            nodes.iter().copied().filter(|&it| self.of_node(it) == part).collect();
        let mut chains: Vec<_> = chains.iter().copied().filter(|&it| self.of(it) == part).collect();
        self.by_rank(&mut nodes);
        chains.sort_unstable();
        chains.dedup();
        (self.members[part].nodes, self.members[part].chains) = (nodes[..].into(), chains.clone());
        (nodes, chains)
    }

    /// The highest first, and each once.
    pub(super) fn by_rank(&self, nodes: &mut Vec<NodeSlot>) {
        nodes.sort_unstable_by_key(|&node| std::cmp::Reverse(self.table.nodes[node].node));
        nodes.dedup();
    }

    /// Those that go by the node.
    pub(super) fn chains_of(&self, node: NodeSlot) -> impl Iterator<Item = At> {
        let chains = self.table.nodes[node].chains.iter().copied();
        chains.filter(|chain| !self.of_chain.contains_key(chain))
    }

    pub(super) fn node_of(&self, chain: At) -> NodeSlot {
        self.table.snapshot.row(chain).node
    }

    pub(super) fn locate_all(&self, references: &[Reference]) -> Vec<At> {
        references.iter().filter_map(|reference| self.table.snapshot.locate(reference)).collect()
    }

    /// Those of the first few chains that have one.
    pub(super) fn contexts(&self, chains: &[At]) -> Vec<Bag> {
        let bags = chains.iter().map(|&at| self.table.snapshot.record(at).bag(at.index()));
        bags.take(MOST_SEEDS).filter(|bag| !bag.is_empty()).collect()
    }

    /// By the classifier that links names, in thousandths.
    pub(super) fn likeness(&self, one: &Spelling, other: &Spelling) -> i16 {
        let (matcher, ids) =
            (&self.table.tables.scorer.matcher, [one, other].map(|it| it.spelling_id()));
        self.table.likenesses.get_or(digest([ids[0].min(ids[1]), ids[0].max(ids[1])]), || {
            if letters_key(one.text()) == letters_key(other.text()) {
                return SAME_NAME;
            }
            matcher.compare(matcher.name(one), matcher.name(other)).score() as i16
        })
    }

    pub(super) fn contradict(&mut self, line: &Correction, contradiction: Contradiction) {
        self.contradictions.push((DocKey::of(&line.id), contradiction));
    }

    pub(super) fn report_stale(&mut self, line: &Correction) {
        let snapshot = &self.table.snapshot;
        for reference in line.references().filter(|it| it.name.is_some() || !line.is_ruling()) {
            let doc = snapshot.slot_of(DocKey::of(&reference.doc)).map(|it| &snapshot.docs[it]);
            if doc.is_some_and(|doc| doc.record.index_of(reference).is_none()) {
                self.contradict(line, Contradiction::stale(&line.id, reference));
            }
        }
    }
}
