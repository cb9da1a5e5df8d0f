//! The chains of one name, in the order in which they are sampled.

use std::cell::Cell;
use std::sync::Arc;

use coreflow_core::sorted_list::{Cursor, SortedList};
use coreflow_names::Spelling;
use coreflow_resolve::senses::NameSenses;
use coreflow_resolve::{ChainFeatures, Placement, Rank, Record};

#[derive(Default)]
pub struct NameChains(SortedList<Held>);

/// 24 bytes, which is all that a chain costs here.
pub struct Held {
    /// The record has it too, but most comparisons end at it.
    pub story: u64,
    record: Arc<Record>,
    index: u32,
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

    pub fn insert(&mut self, record: &Arc<Record>, index: u32) {
        let (story, sense, rank) = (record.evidence.story, UNPLACED.into(), Cell::default());
        self.0.insert(
            self.seek(record, index),
            Held { story, record: record.clone(), index, sense, rank },
        );
    }

    /// The chain must be here.
    pub fn remove(&mut self, record: &Record, index: u32) {
        self.0.remove(self.seek(record, index));
    }

    pub fn get(&self, record: &Record, index: u32) -> Option<&Held> {
        self.0.after(self.seek(record, index)).next()
    }

    pub fn all(&self) -> impl Iterator<Item = &Held> {
        self.0.after(Cursor::default())
    }

    /// The first chain of each story, in order.
    pub fn originals(&self) -> impl Iterator<Item = &Held> {
        let (mut rest, mut last) = (self.0.after(Cursor::default()), None);
        std::iter::from_fn(move || {
            let mut next = rest.next()?;
            if last == Some(next.story) {
                // There may be thousands of copies: jump over the rest.
                rest = self.0.after(self.0.seek(|held| Some(held.story) <= last));
                next = rest.next()?;
            }
            last = Some(next.story);
            Some(next)
        })
    }

    fn seek(&self, record: &Record, index: u32) -> Cursor {
        self.0.seek(|held| {
            let by_rest = || (held.record.key, held.index).cmp(&(record.key, index));
            held.story.cmp(&record.evidence.story).then_with(by_rest).is_lt()
        })
    }
}

impl Held {
    pub fn name(&self) -> &Spelling {
        &self.record.names[self.index as usize]
    }

    pub fn features(&self) -> Option<ChainFeatures> {
        self.record.features(self.index as usize)
    }

    /// The name is compared by another spelling now, so all its nodes are new.
    pub fn unplace(&self) {
        self.sense.set(UNPLACED);
    }

    /// Gives the chain's placement if its node has changed. `sample` has the sampled stories.
    pub fn place(&self, senses: &NameSenses, sample: &[u64]) -> Option<Placement> {
        let (index, sampled) = (self.index as usize, sample.binary_search(&self.story).ok());
        let chain = self.record.chain_key(index);
        let placement = senses.place(chain, || self.record.bag(index), sampled);
        let node = placement.node;
        let sense = if node.key().name == senses.analysed.id { node.key().sense } else { ALONE };
        let before = (self.sense.replace(sense), self.rank.replace(node.rank));
        (before != (sense, node.rank)).then_some(placement)
    }
}
