//! The links of some of the blocks, kept up to date.
//!
//! Equals joining the blocks' candidates with both names' senses. But a name's sample changes far
//! more often than its links do, so each pair remembers its links and only differences leave here.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::blocks::{Blocks, Candidate, Likeness, Posting};
use super::edge::Edge;
use super::rounds::{self, GraphUpdate};
use super::senses::NameSenses;
use super::{Cluster, News, Node};
use coreflow_core::shared::Shared;

/// What has become of one name. If it is gone, these are its last senses.
#[derive(Clone, Serialize, Deserialize)]
pub struct Revision {
    pub senses: Shared<NameSenses>,
    /// Those that come (+1) and go (-1).
    pub postings: Vec<(Posting, isize)>,
}

pub struct Graph {
    blocks: Blocks,
    names: HashMap<u64, Listed>,
    /// The candidates that have some likeness.
    pairs: HashMap<(u64, u64), Pair>,
    /// Each node with links, as a cluster of one, and how many it has.
    linked: HashMap<Node, (Shared<Cluster>, u32)>,
}

struct Listed {
    senses: Shared<NameSenses>,
    postings: isize,
    partners: Vec<u64>,
}

struct Pair {
    likeness: Likeness,
    /// In how many blocks.
    meetings: i32,
    links: SmallVec<[Edge; 1]>,
}

type Emit<'a> = dyn FnMut((Node, GraphUpdate), isize) + 'a;

impl Graph {
    pub fn new(window: usize) -> Self {
        let blocks = Blocks::new(window);
        Self { blocks, names: HashMap::new(), pairs: HashMap::new(), linked: HashMap::new() }
    }

    /// Takes at most one revision for each name, and emits the updates that come and go.
    pub fn update(&mut self, revisions: Vec<Revision>, news: &News, emit: &mut Emit) {
        let (mut postings, mut stale, mut unlisted) = (Vec::new(), Vec::new(), Vec::new());
        for Revision { senses, postings: changes } in revisions {
            let id = senses.analysed.id;
            let new = || Listed { senses: senses.clone(), postings: 0, partners: Vec::new() };
            let name = self.names.entry(id).or_insert_with(new);
            name.senses = senses;
            name.postings += changes.iter().map(|(_, diff)| diff).sum::<isize>();
            unlisted.extend((name.postings == 0).then_some(id));
            stale.extend(name.partners.iter().map(|&other| (id.min(other), id.max(other))));
            postings.extend(changes);
        }

        // In order, a crowded block that is filled at once pushes no pair out of its window.
        postings.sort_unstable_by_key(|&(posting, diff)| (diff, posting));
        let mut candidates = Vec::new();
        for (posting, diff) in postings {
            self.blocks.update(posting, diff, &mut candidates);
        }
        candidates.sort_unstable_by_key(|&(candidate, _)| candidate);
        for changes in candidates.chunk_by(|one, other| one.0 == other.0) {
            let (candidate, diff) = (changes[0].0, changes.iter().map(|it| it.1).sum::<isize>());
            if diff != 0 && self.meet(candidate, diff as i32, news) {
                stale.push(candidate.names);
            }
        }

        stale.sort_unstable();
        stale.dedup();
        for names in stale {
            self.weigh(names, news, emit);
        }
        for name in unlisted {
            self.names.remove(&name);
        }
    }

    /// Counts a pair's meetings, and says whether it has come or gone. A name never changes, so a
    /// pair with some likeness is compared only once.
    fn meet(&mut self, candidate: Candidate, diff: i32, news: &News) -> bool {
        let (left, right) = candidate.names;
        match self.pairs.entry(candidate.names) {
            Entry::Occupied(pair)
                if !candidate.by_alias && news.needs_alias(pair.get().likeness) =>
            {
                false
            }
            Entry::Occupied(pair) => {
                let pair = pair.into_mut();
                pair.meetings += diff;
                pair.meetings == 0
            }
            Entry::Vacant(_) if diff < 0 => false,
            Entry::Vacant(vacancy) => {
                let [Some(one), Some(other)] = self.names.get_disjoint_mut([&left, &right]) else {
                    unreachable!("candidates are of listed names");
                };
                let (analysed, other_analysed) = (&one.senses.analysed, &other.senses.analysed);
                let Some(likeness) = news.likeness(analysed, other_analysed, candidate.by_alias)
                else {
                    return false;
                };
                vacancy.insert(Pair { likeness, meetings: diff, links: SmallVec::new() });
                one.partners.push(right);
                other.partners.push(left);
                true
            }
        }
    }

    fn weigh(&mut self, (left, right): (u64, u64), news: &News, emit: &mut Emit) {
        let Entry::Occupied(mut pair) = self.pairs.entry((left, right)) else { return };
        let mut old = std::mem::take(&mut pair.get_mut().links);
        if pair.get().meetings == 0 {
            pair.remove();
            for (name, partner) in [(left, right), (right, left)] {
                self.names.entry(name).and_modify(|name| name.partners.retain(|it| *it != partner));
            }
        } else {
            let pair = pair.into_mut();
            let (left, right) = (&self.names[&left].senses, &self.names[&right].senses);
            for (one, other, weight) in news.weights(left, right, pair.likeness) {
                let link = Edge { from: one.node(), to: other.node(), weight };
                pair.links.push(link);
                if let Some(kept) = old.iter().position(|before| *before == link) {
                    old.swap_remove(kept);
                    continue;
                }
                rounds::file(link.from, link.to, link)
                    .into_iter()
                    .for_each(|update| emit(update, 1));
                for end in [one, other] {
                    let new = || {
                        emit((end.node(), GraphUpdate::Cluster(end.alone.clone())), 1);
                        (end.alone.clone(), 0)
                    };
                    self.linked.entry(end.node()).or_insert_with(new).1 += 1;
                }
            }
        }
        for link in old {
            self.unlink(link, emit);
        }
    }

    fn unlink(&mut self, link: Edge, emit: &mut Emit) {
        rounds::file(link.from, link.to, link).into_iter().for_each(|update| emit(update, -1));
        for node in [link.from, link.to] {
            let Entry::Occupied(mut linked) = self.linked.entry(node) else { continue };
            linked.get_mut().1 -= 1;
            if linked.get().1 == 0 {
                emit((node, GraphUpdate::Cluster(linked.remove().0)), -1);
            }
        }
    }
}
