//! The chains of one name, in the order in which they are sampled.

use std::cell::Cell;
use std::sync::Arc;

use coreflow_core::keys::ChainKey;
use coreflow_core::sorted_list::{Cursor, SortedList};
use coreflow_names::Spelling;

use crate::senses::{NameSenses, Sample};
use crate::{Rank, Record};

#[derive(Default)]
pub struct NameChains(SortedList<Held>);

/// 24 bytes, which is all that a chain costs here.
pub struct Held {
    /// The record has it too, but most comparisons end at it.
    story: u64,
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

    pub fn chain(&self) -> (&Record, usize) {
        (&self.record, self.index as usize)
    }

    /// The name is compared by another spelling now, so all its nodes are new.
    pub fn unplace(&self) {
        self.sense.set(UNPLACED);
    }

    /// Gives the chain with its sense, if its node has changed.
    pub fn place(&self, name: &NameSenses, sample: &Sample) -> Option<(ChainKey, Option<usize>)> {
        let search = || sample.binary_search_by_key(&self.story, |it| it.0.evidence.story).ok();
        let (index, sampled) =
            (self.index as usize, (name.senses.len() > 1).then(search).flatten());
        let sense = name.sense_of(|| self.record.bag(index), sampled);
        let now =
            sense.map_or((ALONE, Rank::default()), |it| (it as u16, name.senses[it].node.rank));
        let before = (self.sense.replace(now.0), self.rank.replace(now.1));
        (before != now).then(|| (self.record.chain_key(index), sense))
    }
}
