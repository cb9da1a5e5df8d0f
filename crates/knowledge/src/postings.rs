//! Names by their blocking keys, in the order of each block.

use coreflow_core::sorted_list::SortedList;
use coreflow_names::Signature;
use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub key: u64,
    pub order: u64,
    pub name: u64,
    pub signature: Signature,
}

/// By the highest bits of the key, which keeps each search short.
#[derive(Default)]
pub struct Postings(HashMap<u16, SortedList<Posting>>);

impl Posting {
    fn shard(self) -> u16 {
        (self.key >> (u64::BITS - u16::BITS)) as u16
    }
}

impl Postings {
    pub fn insert(&mut self, posting: Posting) {
        let shard = self.0.entry(posting.shard()).or_default();
        shard.insert(shard.seek(|other| *other < posting), posting);
    }

    /// The posting must be here.
    pub fn remove(&mut self, posting: Posting) {
        let shard = self.0.entry(posting.shard()).or_default();
        shard.remove(shard.seek(|other| *other < posting));
    }

    /// The other postings of a block before and after a place in it, nearest first.
    pub fn around(
        &self,
        place: Posting,
    ) -> Option<(impl Iterator<Item = &Posting>, impl Iterator<Item = &Posting>)> {
        let shard = self.0.get(&place.shard())?;
        let cursor = shard.seek(|other| *other < place);
        let in_block = move |other: &&Posting| other.key == place.key;
        let after = shard.after(cursor).skip_while(move |other| **other == place);
        Some((shard.before(cursor).take_while(in_block), after.take_while(in_block)))
    }
}
