//! The links of some of the blocks, kept up to date.
//!
//! Equals joining the blocks' candidates with both names' senses. But a name's sample changes far
//! more often than its links do, so each pair remembers its links and only differences leave here.

use coreflow_core::shared::Shared;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::{Deserialize, Serialize};
use slab::Slab;
use smallvec::SmallVec;

use super::block_index::{BlockIndex, Meeting, Slot};
use super::blocks::{Likeness, Posting};
use super::edge::{Edge, Weight};
use super::rounds::{self, GraphUpdate};
use super::senses::NameSenses;
use super::{News, Node, NodeKey, Rank};

const FETCHED_AT_ONCE: usize = 64;

/// What has become of one name. If it is gone, these are its last senses.
#[derive(Clone, Serialize, Deserialize)]
pub struct Revision {
    pub senses: Shared<NameSenses>,
    pub gone: Vec<Posting>,
    pub come: Vec<Posting>,
}

/// It is serialised without the names' senses, which [`Self::reattach`] gives back.
#[derive(Serialize, Deserialize)]
pub struct Graph {
    blocks: BlockIndex,
    slots: HashMap<u64, Slot>,
    /// By slot.
    ids: Vec<u64>,
    names: Slab<Listed>,
    /// The candidates that have some likeness, the later slot first.
    pairs: HashMap<(Slot, Slot), Pair>,
}

#[derive(Default, Serialize, Deserialize)]
struct Listed {
    #[serde(skip)]
    senses: Option<Shared<NameSenses>>,
    postings: u32,
    partners: SmallVec<[Slot; 4]>,
    /// Each of its nodes that has links, and how many.
    linked: SmallVec<[(End, u32); 2]>,
}

#[derive(Serialize, Deserialize)]
struct Pair {
    likeness: Likeness,
    /// In how many blocks.
    meetings: i32,
    links: SmallVec<[Link; 1]>,
}

/// A node without its name: its rank and its sense.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct End(Rank, u16);

/// An edge without the names of its ends, which its pair has. The lower id comes first.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Link {
    ends: [End; 2],
    weight: Weight,
}

type Emit<'a> = dyn FnMut((Node, GraphUpdate), isize) + 'a;

impl Graph {
    pub fn new(window: usize) -> Self {
        let (slots, ids, names, pairs) = Default::default();
        Self { blocks: BlockIndex::new(window), slots, ids, names, pairs }
    }

    /// Gives a deserialised graph its names' senses, by their ids. False if any is missing.
    pub fn reattach(&mut self, senses: &HashMap<u64, &Shared<NameSenses>>) -> bool {
        self.names.iter_mut().all(|(slot, name)| {
            name.senses = senses.get(&self.ids[slot]).map(|&it| it.clone());
            name.senses.is_some()
        })
    }

    /// Emits all that its updates have added up to.
    pub fn recount(&self, emit: &mut Emit) {
        for (slot, name) in &self.names {
            name.linked.iter().for_each(|(end, _)| name.emit(end.node(self.ids[slot]), 1, emit));
        }
        for (&pair, Pair { links, .. }) in &self.pairs {
            let ids = self.by_id(pair).map(|slot| self.ids[slot]);
            links.iter().for_each(|link| link.emit(ids, 1, emit));
        }
    }

    /// Takes at most one revision for each name, and emits the updates that come and go.
    pub fn update(&mut self, revisions: Vec<Revision>, news: &News, emit: &mut Emit) {
        let (mut stale, mut unlisted) = (Vec::new(), Vec::new());
        let slots: Vec<_> = revisions.iter().map(|it| self.list(&it.senses)).collect();
        for (Revision { gone, come, .. }, &slot) in revisions.iter().zip(&slots) {
            let name = &mut self.names[slot as usize];
            name.postings = name.postings + come.len() as u32 - gone.len() as u32;
            unlisted.extend((name.postings == 0).then_some(slot));
            stale.extend(name.partners.iter().map(|&other| (slot.max(other), slot.min(other))));
        }
        let mut meetings = Vec::new();
        for diff in [-1, 1] {
            let lists = revisions.iter().map(|it| if diff > 0 { &*it.come } else { &*it.gone });
            self.blocks.update_all(
                lists.zip(slots.iter().copied()),
                diff,
                &self.ids,
                &mut meetings,
            );
        }
        drop(revisions);
        meetings.sort_unstable_by_key(|(meeting, _)| *meeting);
        meetings.dedup_by(|repeat, first| {
            first.1 += if repeat.0 == first.0 { repeat.1 } else { 0 };
            repeat.0 == first.0
        });
        meetings.retain(|(_, diff)| *diff != 0);
        for batch in meetings.chunks(FETCHED_AT_ONCE) {
            for (meeting, _) in batch.iter().filter(|(_, diff)| *diff > 0) {
                news.matcher
                    .name(&self.names[meeting.slots().1 as usize].senses().spelling)
                    .fetch();
            }
            for &(meeting, diff) in batch {
                stale.extend(self.meet(meeting, diff, news).then_some(meeting.slots()));
            }
        }
        stale.sort_unstable_by_key(|&(one, other)| u64::from(one) << 32 | u64::from(other));
        stale.dedup();
        for names in stale {
            self.weigh(names, news, emit);
        }
        for slot in unlisted {
            self.names.remove(slot as usize);
            self.slots.remove(&self.ids[slot as usize]);
        }
    }

    fn list(&mut self, senses: &Shared<NameSenses>) -> Slot {
        let slot = *self.slots.entry(senses.id()).or_insert_with(|| {
            let slot = self.names.insert(Listed::default());
            self.ids.resize(self.ids.len().max(slot + 1), 0);
            self.ids[slot] = senses.id();
            slot as Slot
        });
        self.names[slot as usize].senses = Some(senses.clone());
        slot
    }

    /// Slots depend on arrival, and the weights must not.
    fn by_id(&self, (one, other): (Slot, Slot)) -> [usize; 2] {
        let [one, other] = [one as usize, other as usize];
        if self.ids[one] < self.ids[other] { [one, other] } else { [other, one] }
    }

    /// Counts a pair's meetings, and says whether it has come or gone. A name never changes, so a
    /// pair with some likeness is compared only once.
    fn meet(&mut self, meeting: Meeting, diff: i32, news: &News) -> bool {
        let ((one, other), by_alias) = (meeting.slots(), meeting.is_by_alias());
        match self.pairs.entry((one, other)) {
            Entry::Occupied(pair) if !by_alias && news.needs_alias(pair.get().likeness) => false,
            Entry::Occupied(pair) => {
                let pair = pair.into_mut();
                pair.meetings += diff;
                pair.meetings == 0
            }
            Entry::Vacant(_) if diff < 0 => false,
            Entry::Vacant(vacancy) => {
                let [left, right] = [one, other].map(|slot| self.names[slot as usize].senses());
                let Some(likeness) = news.likeness(left, right, by_alias) else { return false };
                vacancy.insert(Pair { likeness, meetings: diff, links: SmallVec::new() });
                self.names[one as usize].partners.push(other);
                self.names[other as usize].partners.push(one);
                true
            }
        }
    }

    fn weigh(&mut self, (one, other): (Slot, Slot), news: &News, emit: &mut Emit) {
        let slots = self.by_id((one, other));
        let Entry::Occupied(mut pair) = self.pairs.entry((one, other)) else { return };
        let old = std::mem::take(&mut pair.get_mut().links);
        let new: &[Link] = if pair.get().meetings == 0 {
            pair.remove();
            for (name, partner) in [(one, other), (other, one)] {
                self.names[name as usize].partners.retain(|it| *it != partner);
            }
            &[]
        } else {
            let pair = pair.into_mut();
            let [left, right] = slots.map(|slot| self.names[slot].senses());
            for (from, to, weight) in news.weights(left, right, pair.likeness) {
                let ends = [from, to].map(|node| End(node.rank, node.key().sense));
                pair.links.push(Link { ends, weight });
            }
            &pair.links
        };
        let ids = slots.map(|slot| self.ids[slot]);
        for (links, others, diff) in [(new, &*old, 1), (&old, new, -1)] {
            for link in links.iter().filter(|link| !others.contains(link)) {
                link.emit(ids, diff, emit);
                for (slot, end) in slots.into_iter().zip(link.ends) {
                    self.names[slot].count_link(end, diff, emit);
                }
            }
        }
    }
}

impl Listed {
    fn senses(&self) -> &NameSenses {
        self.senses.as_ref().expect("the senses are attached")
    }

    /// A node is in the rounds for as long as it has links.
    fn count_link(&mut self, end: End, diff: isize, emit: &mut Emit) {
        let at = self.linked.iter().position(|(other, _)| *other == end);
        match at.map(|at| (at, self.linked[at].1.wrapping_add_signed(diff as i32))) {
            Some((at, links @ 1..)) => return self.linked[at].1 = links,
            Some((at, 0)) => _ = self.linked.swap_remove(at),
            None => self.linked.push((end, 1)),
        }
        self.emit(end.node(self.senses().id()), diff, emit);
    }

    fn emit(&self, node: Node, diff: isize, emit: &mut Emit) {
        emit((node, GraphUpdate::Cluster(self.senses().alone(node))), diff);
    }
}

impl End {
    fn node(self, name: u64) -> Node {
        Node::new(self.0, NodeKey { name, sense: self.1 })
    }
}

impl Link {
    fn emit(self, names: [u64; 2], diff: isize, emit: &mut Emit) {
        let [from, to] = [0, 1].map(|side| self.ends[side].node(names[side]));
        let filed = rounds::file(from, to, Edge { from, to, weight: self.weight });
        filed.into_iter().for_each(|update| emit(update, diff));
    }
}
