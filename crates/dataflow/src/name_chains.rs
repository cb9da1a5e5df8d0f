//! The chains of one name, in the order in which they are sampled.

use std::cell::Cell;
use std::sync::Arc;

use coreflow_cluster::senses::NameSenses;
use coreflow_cluster::{
    ChainFeatures, DocumentFeatures, Node, PackedChain, Placement, Rank, SamplePriority,
};
use coreflow_core::sorted_list::{Cursor, SortedList};

#[derive(Default)]
pub struct NameChains(SortedList<Held>);

/// 24 bytes, which is all that a chain costs here.
pub struct Held {
    /// The document has it too, but most comparisons end at it.
    story: u64,
    document: Arc<DocumentFeatures>,
    row: u32,
    /// Of the node that it was last placed in.
    sense: Cell<u16>,
    rank: Cell<Rank>,
}

const UNPLACED: u16 = u16::MAX;
/// The chain is a node of its own.
const ALONE: u16 = u16::MAX - 1;

impl NameChains {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn insert(&mut self, chain: &PackedChain) {
        let (document, row) = (chain.document.clone(), chain.row);
        let (sense, rank) = (UNPLACED.into(), Cell::default());
        let story = document.priority(row).story;
        self.0.insert(self.seek(chain), Held { story, document, row, sense, rank });
    }

    /// The chain must be here.
    pub fn remove(&mut self, chain: &PackedChain) {
        self.0.remove(self.seek(chain));
    }

    pub fn get(&self, chain: &PackedChain) -> Option<&Held> {
        self.0.after(self.seek(chain)).next()
    }

    pub fn all(&self) -> impl Iterator<Item = &Held> {
        self.0.after(Cursor::default())
    }

    /// The first chain of each priority, in order.
    pub fn originals(&self) -> impl Iterator<Item = &Held> {
        let (mut rest, mut last) = (self.0.after(Cursor::default()), None);
        std::iter::from_fn(move || {
            let mut next = rest.next()?;
            if last == Some(next.priority()) {
                // There may be thousands of copies: jump over the rest.
                rest = self.0.after(self.0.seek(|held| Some(held.priority()) <= last));
                next = rest.next()?;
            }
            last = Some(next.priority());
            Some(next)
        })
    }

    fn seek(&self, PackedChain { document, row }: &PackedChain) -> Cursor {
        let (priority, key) = (document.priority(*row), document.chain(*row));
        self.0.seek(|held| {
            let by_rest = || (held.priority(), held.document.chain(held.row)).cmp(&(priority, key));
            held.story.cmp(&priority.story).then_with(by_rest).is_lt()
        })
    }
}

impl Held {
    pub fn priority(&self) -> SamplePriority {
        self.document.priority(self.row)
    }

    pub fn name(&self) -> &coreflow_names::NameKey {
        self.document.name(self.row)
    }

    pub fn unpack(&self) -> ChainFeatures {
        self.document.unpack(self.row)
    }

    /// The name is compared by another spelling now, so all its nodes are new.
    pub fn unplace(&self) {
        self.sense.set(UNPLACED);
    }

    /// Gives the chain's placement if its node has changed. `sample` has the sampled priorities.
    pub fn place(&self, senses: &NameSenses, sample: &[SamplePriority]) -> Option<Placement> {
        let chain = self.document.chain(self.row);
        let sampled = sample.binary_search(&self.priority()).ok();
        let placement = senses.place(chain, || self.document.bag(self.row), sampled);
        let node = placement.node;
        let sense = if node == Node::of_chain(chain) { ALONE } else { node.key().sense };
        let before = (self.sense.replace(sense), self.rank.replace(node.rank));
        (before != (sense, node.rank)).then_some(placement)
    }
}
