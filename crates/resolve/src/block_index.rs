//! The blocks, kept up to date at a cost of one window for each posting added or removed.

use coreflow_names::NameIndex;
use coreflow_names::name_index::SHARDS;
use serde::{Deserialize, Serialize};

use crate::blocks::{Posting, Terms};

/// A name's place in its worker's table.
pub type Slot = u32;

/// Two names to compare, the later slot first, and whether they meet by an alias.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Meeting(u64);

/// A posting without its key.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(Rust, packed)]
struct Entry {
    order: u64,
    name: Slot,
    terms: Terms,
}

/// Equals [`candidates`](crate::blocks::candidates).
#[derive(Serialize, Deserialize)]
pub struct BlockIndex {
    blocks: NameIndex<Entry>,
    window: usize,
    before: Vec<Entry>,
    after: Vec<Entry>,
}

impl BlockIndex {
    pub fn new(window: usize) -> Self {
        Self { blocks: NameIndex::default(), window, before: Vec::new(), after: Vec::new() }
    }

    /// [`Self::update`] for each name's postings. They go block by block and in order, so that a
    /// crowded block that is filled at once pushes no pair out of its window.
    pub fn update_all<'a>(
        &mut self,
        lists: impl Iterator<Item = (&'a [Posting], Slot)> + Clone,
        diff: i32,
        ids: &[u64],
        changes: &mut Vec<(Meeting, i32)>,
    ) {
        let all = lists.flat_map(|(postings, slot)| postings.iter().map(move |it| (it, slot)));
        let Some(first) = all.clone().next() else { return };
        let mut sorted = vec![first; all.clone().count()];
        // Many are first dealt out to their shards, which spares most of the comparing.
        let piles = if sorted.len() > SHARDS { SHARDS } else { 1 };
        let mut ends = vec![0; piles + 1];
        all.clone().for_each(|(posting, _)| ends[posting.shard() % piles + 1] += 1);
        (1..piles).for_each(|pile| ends[pile + 1] += ends[pile]);
        for entry @ (posting, _) in all {
            let end = &mut ends[posting.shard() % piles];
            sorted[std::mem::replace(end, *end + 1)] = entry;
        }
        let (mut start, mut pile) = (0, Vec::new());
        for end in ends {
            pile.extend(sorted[start..end].iter().map(|&(posting, slot)| (*posting, slot)));
            pile.sort_unstable_by_key(|(it, _)| u128::from(it.key) << 64 | u128::from(it.order));
            pile.drain(..).for_each(|posting| self.update(posting, diff, ids, changes));
            start = end;
        }
    }

    /// Adds (+1) or removes (-1) a posting of the name in `slot`, and says which meetings come and
    /// go. `ids` has the id of the name in each slot.
    fn update(
        &mut self,
        (posting, slot): (Posting, Slot),
        diff: i32,
        ids: &[u64],
        changes: &mut Vec<(Meeting, i32)>,
    ) {
        let Posting { key, order, name, terms } = posting;
        let entry = Entry { order, name: slot, terms };
        let place = self.blocks.seek(key, |other| {
            let by_name = || (ids[other.name as usize], other.terms).cmp(&(name, terms));
            { other.order }.cmp(&order).then_with(by_name).is_lt()
        });
        self.before.clear();
        self.before.extend(place.before().take(self.window));
        self.after.clear();
        self.after.extend(place.after().skip(usize::from(diff < 0)).take(self.window));
        if diff > 0 {
            place.insert(entry);
        } else {
            place.remove_next();
        }
        let met = self.before.iter().chain(&self.after).filter_map(|&other| meet(entry, other));
        changes.extend(met.map(|meeting| (meeting, diff)));
        // Pairs exactly a window apart without the posting are too far apart with it.
        let across = self.before.iter().enumerate().filter_map(|(distance, &earlier)| {
            meet(earlier, *self.after.get(self.window - 1 - distance)?)
        });
        changes.extend(across.map(|meeting| (meeting, -diff)));
    }
}

impl Meeting {
    pub fn slots(self) -> (Slot, Slot) {
        ((self.0 >> 33) as Slot, (self.0 >> 1) as Slot)
    }

    pub fn is_by_alias(self) -> bool {
        self.0 & 1 == 1
    }
}

#[inline]
fn meet(one: Entry, other: Entry) -> Option<Meeting> {
    let (by_alias, [one, other]) =
        (one.terms.meet(other.terms)?, [one.name, other.name].map(u64::from));
    (one != other)
        .then(|| Meeting(one.max(other) << 33 | one.min(other) << 1 | u64::from(by_alias)))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::blocks::{Candidate, Role, candidates};

    #[test]
    fn updates_add_up_to_the_candidates_from_scratch() {
        let mut random = fastrand::Rng::with_seed(1);
        let ids: Vec<_> = (0..20).map(|_| random.u64(..)).collect();
        let (mut blocks, mut listed) = (BlockIndex::new(3), BTreeSet::new());
        let mut kept = BTreeMap::<Candidate, i32>::new();
        for _ in 0..2000 {
            let slot = random.usize(..ids.len());
            let role = [Role::Peer, Role::Peer, Role::Seeks, Role::Offers][slot % 4];
            let posting = Posting::new(ids[random.usize(..3)], slot as u64 % 7, ids[slot], role);
            let mut changes = Vec::new();
            let diff = if listed.insert(posting) { 1 } else { -i32::from(listed.remove(&posting)) };
            blocks.update((posting, slot as Slot), diff, &ids, &mut changes);
            for (meeting, diff) in changes {
                let ((one, other), by_alias) = (meeting.slots(), meeting.is_by_alias());
                let [one, other] = [one, other].map(|slot| ids[slot as usize]);
                let names = (one.min(other), one.max(other));
                *kept.entry(Candidate { names, by_alias }).or_default() += diff;
            }
            kept.retain(|_, count| *count != 0);

            let postings: Vec<_> = listed.iter().copied().collect();
            let mut expected = BTreeMap::new();
            for candidate in candidates(&postings, 3) {
                *expected.entry(candidate).or_default() += 1;
            }
            assert_eq!(kept, expected);
        }
        assert!(!kept.is_empty());
    }
}
