//! The blocks, kept up to date at a cost of one window for each posting added or removed.

use coreflow_names::NameIndex;

use crate::blocks::{Posting, Terms};

/// A name's place in its worker's table.
pub type Slot = u32;

/// Two names to compare, the later slot first, and whether they meet by an alias.
pub type Meeting = ((Slot, Slot), bool);

/// A posting without its key.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
struct Entry {
    order: u64,
    name: Slot,
    terms: Terms,
}

/// Equals [`candidates`](crate::blocks::candidates).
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

    /// Adds (+1) or removes (-1) a posting of the name in `slot`, and says which meetings come and
    /// go. `ids` has the id of the name in each slot.
    pub fn update(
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

fn meet(one: Entry, other: Entry) -> Option<Meeting> {
    let (by_alias, names) = (one.terms.meet(other.terms)?, [one.name, other.name]);
    (names[0] != names[1]).then(|| ((names[0].max(names[1]), names[0].min(names[1])), by_alias))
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
            for (((one, other), by_alias), diff) in changes {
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
