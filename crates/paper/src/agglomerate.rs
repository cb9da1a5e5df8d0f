//! Greedy group-average clustering under the paper's three constraints (§3.4), which reuses the
//! merges of an earlier run.
//!
//! It equals this: while two clusters may merge and are closer than δ, merge the closest two and
//! estimate their language model anew.
//!
//! Call a cluster *known* if the earlier run held just that cluster at the point which its replay
//! has reached. No two known clusters can be closer than that run's next merge, or it would have
//! taken them instead. So only pairs with a cluster that is not known need a distance, and the next
//! merge is the closest of those or the earlier run's next. With no earlier run nothing is known,
//! and this is the plain algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;
use std::rc::Rc;

use coreflow_core::disjoint_sets::DisjointSets;
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::elm::Elm;
use super::leaves::{Leaf, NameMatches};
use super::settings::{MergeRules, Transitivity};

/// How many of a cluster's nearest neighbours are queued at a time, to keep memory linear.
const SHORTLIST: usize = 12;

/// Two clusters, each named by its lowest chain id. Closer merges sort first; ids settle ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Merge {
    distance_bits: u64,
    pub low: u64,
    pub high: u64,
}

impl Merge {
    pub fn distance(&self) -> f64 {
        f64::from_bits(self.distance_bits)
    }
}

/// Gives the merges in order. `leaves` come by rising id, each with whether it is new since the
/// run that made `earlier`.
pub fn agglomerate<'a>(
    leaves: impl Iterator<Item = (u64, &'a Leaf, bool)>,
    matches: &'a NameMatches,
    rules: MergeRules,
    earlier: &[Merge],
) -> Vec<Merge> {
    let mut run = Agglomeration::new(leaves, matches, rules);
    for cluster in 0..run.clusters.len() {
        if !run.clusters[cluster].known {
            run.queue_neighbours(cluster, |other, state| state.known || other < cluster);
        }
    }
    let mut earlier = earlier.iter().peekable();
    loop {
        let closest = run.closest();
        if let Some(merge) = earlier.next_if(|old| closest.is_none_or(|(new, ..)| **old < new)) {
            run.replay(*merge);
        } else if let Some((merge, first, second)) = closest {
            let merged = run.merge(merge, first, second, false);
            run.queue_neighbours(merged, |_, _| true);
        } else {
            return run.merges;
        }
    }
}

#[derive(Default)]
struct Subtree<'a> {
    label: u64,
    /// Empty once the cluster is part of another.
    members: SmallVec<[&'a Leaf; 1]>,
    /// Models that add up to the cluster's; pooled only when a distance is needed.
    contexts: SmallVec<[Rc<Elm>; 1]>,
    known: bool,
    /// Whether a cluster that is not known might merge with this one.
    near_unknown: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedMerge {
    merge: Merge,
    cluster: usize,
    /// `None` marks the end of a shortlist: from here on, look at the neighbours again.
    neighbour: Option<usize>,
}

struct Agglomeration<'a> {
    matches: &'a NameMatches,
    rules: MergeRules,
    /// The leaves by rising id, then one more for each merge.
    clusters: Vec<Subtree<'a>>,
    /// The root of a set is the cluster that the others have merged into.
    sets: DisjointSets,
    leaf_with_id: HashMap<u64, usize>,
    leaves_with_name: HashMap<u64, SmallVec<[usize; 2]>>,
    queue: BinaryHeap<Reverse<QueuedMerge>>,
    merges: Vec<Merge>,
}

impl<'a> Agglomeration<'a> {
    fn new(
        leaves: impl Iterator<Item = (u64, &'a Leaf, bool)>,
        matches: &'a NameMatches,
        rules: MergeRules,
    ) -> Self {
        let count = leaves.size_hint().0;
        let mut run = Self {
            matches,
            rules,
            clusters: Vec::with_capacity(2 * count),
            sets: DisjointSets::default(),
            leaf_with_id: HashMap::with_capacity(count),
            leaves_with_name: HashMap::with_capacity(count),
            queue: BinaryHeap::new(),
            merges: Vec::new(),
        };
        for (index, (id, leaf, is_new)) in leaves.enumerate() {
            run.leaf_with_id.insert(id, index);
            run.leaves_with_name.entry(leaf.name).or_default().push(index);
            run.sets.push();
            run.clusters.push(Subtree {
                label: id,
                members: smallvec![leaf],
                contexts: leaf.context.iter().cloned().collect(),
                known: !is_new,
                near_unknown: false,
            });
        }
        run
    }

    /// The closest queued pair of clusters that are both still unmerged.
    fn closest(&mut self) -> Option<(Merge, usize, usize)> {
        loop {
            let Reverse(QueuedMerge { merge, cluster, neighbour }) = *self.queue.peek()?;
            let is_unmerged = |cluster: usize| self.sets.is_root(cluster);
            if let Some(neighbour) =
                neighbour.filter(|&other| is_unmerged(cluster) && is_unmerged(other))
            {
                return Some((merge, cluster, neighbour));
            }
            let look_again = neighbour.is_none() && is_unmerged(cluster);
            self.queue.pop();
            if look_again {
                let known = self.clusters[cluster].known;
                self.queue_neighbours(cluster, |_, other| !(known && other.known));
            }
        }
    }

    /// Repeats a merge of the earlier run. If one side is gone, the other stops being known.
    fn replay(&mut self, merge: Merge) {
        let sides = [merge.low, merge.high].map(|label| {
            let cluster = self.sets.root(*self.leaf_with_id.get(&label)?);
            self.clusters[cluster].known.then_some(cluster)
        });
        match sides {
            [Some(first), Some(second)] => {
                let near = self.clusters[first].near_unknown || self.clusters[second].near_unknown;
                let merged = self.merge(merge, first, second, true);
                if near {
                    self.queue_neighbours(merged, |_, other| !other.known);
                }
            }
            [Some(left_over), None] | [None, Some(left_over)] => {
                self.clusters[left_over].known = false;
                self.queue_neighbours(left_over, |_, _| true);
            }
            [None, None] => {}
        }
    }

    fn merge(&mut self, merge: Merge, first: usize, second: usize, known: bool) -> usize {
        let mut sides = [first, second].map(|side| take(&mut self.clusters[side]));
        sides.sort_by_key(|side| side.members.len());
        let [smaller, mut larger] = sides;
        larger.members.extend(smaller.members);
        larger.contexts.extend(smaller.contexts);
        let merged = self.sets.push();
        self.clusters.push(Subtree { label: merge.low, known, near_unknown: false, ..larger });
        self.sets.merge_into(merged, first);
        self.sets.merge_into(merged, second);
        self.merges.push(merge);
        merged
    }

    /// Measures the distance to each `wanted` cluster that `cluster` may merge with.
    fn queue_neighbours(&mut self, cluster: usize, wanted: impl Fn(usize, &Subtree) -> bool) {
        let mut candidates = Vec::new();
        for neighbour in self.neighbours(cluster, &wanted) {
            self.clusters[neighbour].near_unknown |= !self.clusters[cluster].known;
            self.clusters[cluster].near_unknown |= !self.clusters[neighbour].known;
            let merge = self.measure(cluster, neighbour);
            if merge.distance() < self.rules.delta {
                candidates.push(QueuedMerge { merge, cluster, neighbour: Some(neighbour) });
            }
        }
        if candidates.len() > SHORTLIST {
            candidates.select_nth_unstable(SHORTLIST).1.neighbour = None;
            candidates.truncate(SHORTLIST + 1);
        }
        self.queue.extend(candidates.into_iter().map(Reverse));
    }

    /// The `wanted` clusters that share no document with `cluster`, and whose names match its own.
    fn neighbours(
        &mut self,
        cluster: usize,
        wanted: &dyn Fn(usize, &Subtree) -> bool,
    ) -> Vec<usize> {
        let names = self.matching_names(cluster);
        let leaves = names.iter().filter_map(|name| self.leaves_with_name.get(name)).flatten();
        let mut found: Vec<usize> = leaves
            .map(|&leaf| self.sets.root(leaf))
            .filter(|&other| other != cluster && wanted(other, &self.clusters[other]))
            .collect();
        found.sort_unstable();
        let documents: HashSet<u64> =
            self.clusters[cluster].members.iter().map(|leaf| leaf.document).collect();
        // A cluster was found once for each of its chains that has a matching name.
        let allowed = found.chunk_by(usize::eq).filter(|finds| {
            let members = &self.clusters[finds[0]].members;
            (self.rules.transitivity == Transitivity::AdHoc || finds.len() == members.len())
                && members.iter().all(|leaf| !documents.contains(&leaf.document))
        });
        allowed.map(|finds| finds[0]).collect()
    }

    /// The names that match all of the cluster's names or, with ad-hoc transitivity, any.
    fn matching_names(&self, cluster: usize) -> Vec<u64> {
        let mut own: Vec<u64> =
            self.clusters[cluster].members.iter().map(|leaf| leaf.name).collect();
        own.sort_unstable();
        own.dedup();
        let mut names = own.clone();
        match self.rules.transitivity {
            Transitivity::Cliques => {
                let mut common = self.matches.of(own[0]).to_vec();
                // No name is listed as its own match, so this drops the cluster's own names too.
                for &name in &own[1..] {
                    let matches = self.matches.of(name);
                    common.retain(|other| matches.binary_search(other).is_ok());
                }
                names.extend(common);
            }
            Transitivity::AdHoc => {
                names.extend(own.iter().flat_map(|&name| self.matches.of(name)));
                names.sort_unstable();
                names.dedup();
            }
        }
        names
    }

    fn measure(&mut self, first: usize, second: usize) -> Merge {
        for side in [first, second] {
            let contexts = &mut self.clusters[side].contexts;
            if contexts.len() > 1 {
                *contexts = smallvec![Rc::new(Elm::pooled(contexts))];
            }
        }
        // The same order whichever side asks, so that the bits are the same.
        let mut sides = [&self.clusters[first], &self.clusters[second]];
        sides.sort_by_key(|side| side.label);
        let [low, high] = sides;
        let contexts = low.contexts.first().zip(high.contexts.first());
        let distance = contexts.map_or(0.0, |(low, high)| low.distance(high));
        Merge { distance_bits: distance.to_bits(), low: low.label, high: high.label }
    }
}
