//! The links of some of the blocks, kept up to date.
//!
//! Equals joining the blocks' candidates with both names' senses. But a name's sample changes far
//! more often than its links do, so each pair remembers its links and only differences leave here.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::{Deserialize, Serialize};
use slab::Slab;
use smallvec::SmallVec;

use super::block_index::{BlockIndex, Meeting, Slot};
use super::blocks::{Likeness, Posting};
use super::edge::{Edge, Weight};
use super::rounds::{self, GraphUpdate};
use super::senses::{AnalysedName, NameSenses};
use super::{Cluster, News, Node, NodeKey, Rank};
use coreflow_core::shared::Shared;

const FETCHED_AT_ONCE: usize = 64;

/// What has become of one name. If it is gone, these are its last senses.
#[derive(Clone, Serialize, Deserialize)]
pub struct Revision {
    pub senses: Shared<NameSenses>,
    /// Those that come (+1) and go (-1).
    pub postings: Vec<(Posting, i32)>,
}

pub struct Graph {
    blocks: BlockIndex,
    slots: HashMap<u64, Slot>,
    /// By slot.
    ids: Vec<u64>,
    names: Slab<Listed>,
    /// The candidates that have some likeness.
    pairs: HashMap<(Slot, Slot), Pair>,
    /// Each node with links, as a cluster of one, and how many it has.
    linked: HashMap<Node, (Shared<Cluster>, u32)>,
}

struct Listed {
    senses: Shared<NameSenses>,
    postings: i32,
    partners: SmallVec<[Slot; 4]>,
}

struct Pair {
    likeness: Likeness,
    /// In how many blocks.
    meetings: i32,
    links: SmallVec<[Link; 1]>,
}

/// An edge without the names of its ends, which its pair has.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    ends: [(Rank, u16); 2],
    weight: Weight,
}

type Emit<'a> = dyn FnMut((Node, GraphUpdate), isize) + 'a;

impl Graph {
    pub fn new(window: usize) -> Self {
        Self {
            blocks: BlockIndex::new(window),
            slots: HashMap::new(),
            ids: Vec::new(),
            names: Slab::new(),
            pairs: HashMap::new(),
            linked: HashMap::new(),
        }
    }

    /// Takes at most one revision for each name, and emits the updates that come and go.
    pub fn update(&mut self, revisions: Vec<Revision>, news: &News, emit: &mut Emit) {
        let (mut postings, mut stale, mut unlisted) = (Vec::new(), Vec::new(), Vec::new());
        for Revision { senses, postings: changes } in revisions {
            let slot = self.list(senses);
            let name = &mut self.names[slot as usize];
            name.postings += changes.iter().map(|(_, diff)| diff).sum::<i32>();
            unlisted.extend((name.postings == 0).then_some(slot));
            stale.extend(name.partners.iter().map(|&other| (slot.max(other), slot.min(other))));
            postings.extend(changes.into_iter().map(|(posting, diff)| (diff, posting, slot)));
        }

        // In order, a crowded block that is filled at once pushes no pair out of its window.
        postings.sort_unstable_by_key(|(diff, posting, _)| {
            u128::from(*diff > 0) << 127
                | u128::from(posting.key) << 63
                | u128::from(posting.order >> 1)
        });
        let mut meetings = Vec::new();
        for (diff, posting, slot) in postings {
            self.blocks.update((posting, slot), diff, &self.ids, &mut meetings);
        }
        meetings.sort_unstable_by_key(|&(((one, other), by_alias), _)| {
            u128::from(one) << 64 | u128::from(other) << 1 | u128::from(by_alias)
        });
        meetings.dedup_by(|repeat, first| {
            first.1 += if repeat.0 == first.0 { repeat.1 } else { 0 };
            repeat.0 == first.0
        });
        meetings.retain(|(_, diff)| *diff != 0);
        for batch in meetings.chunks(FETCHED_AT_ONCE) {
            let come = batch.iter().filter(|(_, diff)| *diff > 0);
            come.for_each(|&(((_, other), _), _)| self.analysed(other).name.fetch());
            for &(meeting, diff) in batch {
                stale.extend(self.meet(meeting, diff, news).then_some(meeting.0));
            }
        }
        stale.sort_unstable();
        stale.dedup();
        for names in stale {
            self.weigh(names, news, emit);
        }
        for slot in unlisted {
            self.slots.remove(&self.names.remove(slot as usize).senses.analysed.id);
        }
    }

    fn analysed(&self, slot: Slot) -> &AnalysedName {
        &self.names[slot as usize].senses.analysed
    }

    fn list(&mut self, senses: Shared<NameSenses>) -> Slot {
        let id = senses.analysed.id;
        match self.slots.entry(id) {
            Entry::Occupied(slot) => {
                self.names[*slot.get() as usize].senses = senses;
                *slot.get()
            }
            Entry::Vacant(vacancy) => {
                let slot =
                    self.names.insert(Listed { senses, postings: 0, partners: SmallVec::new() });
                self.ids.resize(self.ids.len().max(slot + 1), 0);
                self.ids[slot] = id;
                *vacancy.insert(slot as Slot)
            }
        }
    }

    /// Counts a pair's meetings, and says whether it has come or gone. A name never changes, so a
    /// pair with some likeness is compared only once.
    fn meet(&mut self, ((one, other), by_alias): Meeting, diff: i32, news: &News) -> bool {
        match self.pairs.entry((one, other)) {
            Entry::Occupied(pair) if !by_alias && news.needs_alias(pair.get().likeness) => false,
            Entry::Occupied(pair) => {
                let pair = pair.into_mut();
                pair.meetings += diff;
                pair.meetings == 0
            }
            Entry::Vacant(_) if diff < 0 => false,
            Entry::Vacant(vacancy) => {
                let analysed = |slot: Slot| &self.names[slot as usize].senses.analysed;
                let Some(likeness) = news.likeness(analysed(one), analysed(other), by_alias) else {
                    return false;
                };
                vacancy.insert(Pair { likeness, meetings: diff, links: SmallVec::new() });
                self.names[one as usize].partners.push(other);
                self.names[other as usize].partners.push(one);
                true
            }
        }
    }

    fn weigh(&mut self, (one, other): (Slot, Slot), news: &News, emit: &mut Emit) {
        let Entry::Occupied(mut pair) = self.pairs.entry((one, other)) else { return };
        // Slots depend on arrival, and the weights must not.
        let mut slots = [one as usize, other as usize];
        slots.sort_unstable_by_key(|&slot| self.ids[slot]);
        let ids = slots.map(|slot| self.ids[slot]);
        let mut old = std::mem::take(&mut pair.get_mut().links);
        if pair.get().meetings == 0 {
            pair.remove();
            for (name, partner) in [(one, other), (other, one)] {
                self.names[name as usize].partners.retain(|it| *it != partner);
            }
        } else {
            let pair = pair.into_mut();
            let [left, right] = slots.map(|slot| &self.names[slot].senses);
            for (from, to, weight) in news.weights(left, right, pair.likeness) {
                let ends = [from, to].map(|end| (end.node().rank, end.node().key().sense));
                let link = Link { ends, weight };
                pair.links.push(link);
                if let Some(kept) = old.iter().position(|before| *before == link) {
                    old.swap_remove(kept);
                    continue;
                }
                link.emit(ids, 1, emit);
                for end in [from, to] {
                    let new = || {
                        emit((end.node(), GraphUpdate::Cluster(end.alone.clone())), 1);
                        (end.alone.clone(), 0)
                    };
                    self.linked.entry(end.node()).or_insert_with(new).1 += 1;
                }
            }
        }
        for link in old {
            link.emit(ids, -1, emit);
            link.nodes(ids).into_iter().for_each(|node| self.unlink(node, emit));
        }
    }

    fn unlink(&mut self, node: Node, emit: &mut Emit) {
        let Entry::Occupied(mut linked) = self.linked.entry(node) else { return };
        linked.get_mut().1 -= 1;
        if linked.get().1 == 0 {
            emit((node, GraphUpdate::Cluster(linked.remove().0)), -1);
        }
    }
}

impl Link {
    fn nodes(self, names: [u64; 2]) -> [Node; 2] {
        [0, 1].map(|end| {
            let (rank, sense) = self.ends[end];
            Node::new(rank, NodeKey { name: names[end], sense })
        })
    }

    fn emit(self, names: [u64; 2], diff: isize, emit: &mut Emit) {
        let [from, to] = self.nodes(names);
        let filed = rounds::file(from, to, Edge { from, to, weight: self.weight });
        filed.into_iter().for_each(|update| emit(update, diff));
    }
}
