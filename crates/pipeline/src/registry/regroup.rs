//! Giving each changed cluster a group: as far as possible the one that its chains are in already.

use hashbrown::HashSet;

use super::inherit::{self, Overlap};
use super::state::Registry;
use super::table::{Group, NOWHERE, Slot, Work};
use coreflow_cluster::{CERTAIN, Cluster};
use coreflow_core::shared::Shared;

impl Registry {
    pub(super) fn recluster(
        &mut self,
        mut clusters: Vec<(Shared<Cluster>, isize)>,
        work: &mut Work,
    ) {
        clusters.sort_unstable();
        clusters.dedup_by(|repeat, first| {
            first.1 += if repeat.0 == first.0 { repeat.1 } else { 0 };
            repeat.0 == first.0
        });
        clusters.retain(|(_, diff)| *diff != 0);
        clusters.sort_by_key(|(_, diff)| *diff);
        for (cluster, diff) in clusters {
            for member in &cluster.members {
                let slot = self.table.node_slots[&member.node.key()];
                let node = &mut self.table.nodes[slot as usize];
                node.cluster = (diff > 0).then(|| cluster.clone());
                node.confidence = if diff > 0 { member.confidence } else { CERTAIN };
                work.unsettled_nodes.push(slot);
            }
        }
    }

    pub(super) fn regroup(&mut self, work: &mut Work) {
        let parts = self.unsettled_parts(work);
        let mut overlaps = Vec::new();
        for (new, part) in parts.iter().enumerate() {
            let nodes = part.iter().map(|&slot| &self.table.nodes[slot as usize]);
            overlaps.extend(nodes.filter(|node| node.group != NOWHERE).map(|node| Overlap {
                old: node.group,
                new,
                chains: node.chains.len(),
            }));
        }
        inherit::rank(&mut overlaps);
        let mut inherited = vec![None; parts.len()];
        for heir in inherit::heirs(&overlaps) {
            inherited[heir.new] = Some(heir.old);
        }

        for (part, group) in parts.into_iter().zip(inherited) {
            let group = group.unwrap_or_else(|| self.table.groups.insert(Group::default()) as Slot);
            for &slot in &part {
                let node = &mut self.table.nodes[slot as usize];
                if std::mem::replace(&mut node.group, group) != group {
                    work.unsettled_docs.extend(node.chains.iter().map(|&(doc, _)| doc));
                }
            }
            self.table.groups[group as usize].nodes = part;
            work.touched_groups.push(group);
        }
    }

    /// Dissolves the groups of the unsettled nodes, drops nodes without chains, and lists the
    /// rest by what they now belong with.
    fn unsettled_parts(&mut self, work: &mut Work) -> Vec<Vec<Slot>> {
        let mut pending = std::mem::take(&mut work.unsettled_nodes);
        pending.sort_unstable_by_key(|&slot| std::cmp::Reverse(slot));
        let mut seen = HashSet::with_capacity(pending.len());
        let mut parts = Vec::new();
        while let Some(slot) = pending.pop() {
            if seen.contains(&slot) {
                continue;
            }
            let part = self.union_of(slot);
            for &slot in &part {
                seen.insert(slot);
                let group = self.table.nodes[slot as usize].group;
                if group != NOWHERE {
                    pending.append(&mut self.table.groups[group as usize].nodes);
                    work.touched_groups.push(group);
                }
            }
            if self.table.nodes[slot as usize].chains.is_empty() {
                self.table.node_slots.remove(&self.table.nodes.remove(slot as usize).key);
            } else {
                parts.push(part);
            }
        }
        parts
    }

    /// The nodes of a node's cluster, and of those that rulings have united with it.
    fn union_of(&self, slot: Slot) -> Vec<Slot> {
        let mut nodes = self.table.cluster_of(slot);
        if nodes.iter().all(|&node| self.rulings.united_with(node).is_empty()) {
            return nodes;
        }
        let mut seen: HashSet<_> = nodes.iter().copied().collect();
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            for other in self.rulings.united_with(node) {
                if !seen.contains(other) {
                    let cluster = self.table.cluster_of(*other);
                    seen.extend(&cluster);
                    nodes.extend(cluster);
                }
            }
            next += 1;
        }
        nodes
    }
}
