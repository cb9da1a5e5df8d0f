//! Taking in documents, and keeping each chain in its node and each node in its cluster.

use std::sync::Arc;

use coreflow_core::correction::find_by_name;
use coreflow_core::keys::DocKey;
use coreflow_core::shared::Shared;
use coreflow_names::Spelling;
use coreflow_resolve::{CERTAIN, Cluster, Node, Placement, Record};
use hashbrown::HashMap;

use crate::changes::Live;
use crate::delta::{Arrival, Delta};
use crate::ids::{At, EntityId, Slot};
use crate::nodes::{revise, sort_key};
use crate::snapshot::{Doc, NO_NODE, NodeSlot, Row, Standing};
use crate::state::{Dirty, Table};

/// In a longer document, only equal names and ids pair an old chain with a new one.
const MOST_COMPARED: usize = 500;

impl Table {
    /// Takes the document, if any, that an id now stands for.
    pub(crate) fn put_document(
        &mut self,
        key: DocKey,
        new: Option<Live>,
        dirty: &mut Dirty,
        delta: &mut Delta,
    ) {
        let old_slot = self.snapshot.slot_of(key);
        if old_slot.is_none() && new.is_none() {
            return;
        }
        self.disturb_referrers(key, dirty);
        let is_unchanged = |slot: &Slot| {
            let rows = self.snapshot.docs[*slot].rows.iter().zip(0..);
            let ignored = rows.filter(|(row, _)| row.entity().is_none()).map(|(_, index)| index);
            new.as_ref().is_some_and(|new| new.body.is_none() && ignored.eq(new.ignored.clone()))
        };
        if let Some(restored) = old_slot.filter(is_unchanged) {
            return dirty.docs.push(restored);
        }
        let old = old_slot.map(|slot| self.remove(slot, dirty));
        let kept_slot = old_slot.filter(|_| new.as_ref().is_some_and(|new| new.body.is_none()));
        if let Some((slot, old)) = old_slot.zip(old.as_ref()).filter(|_| kept_slot.is_none()) {
            let is_deleted = new.as_ref().is_none_or(|new| new.follows_delete);
            delta.departures.push((slot, old.record.clone(), is_deleted));
        }
        let Some(Live { record, ignored, body, time, .. }) = new else {
            self.snapshot.slots.remove(&key);
            return succeed(old.as_ref(), None, delta);
        };
        let row = |index| {
            let is_ignored = ignored.binary_search(&(index as u32)).is_ok();
            let standing = if is_ignored { Standing::Ignored } else { Standing::Arriving };
            Row { standing, ..Row::new(EntityId::NONE, 0) }
        };
        let mut doc = Doc { rows: (0..record.names.len()).map(row).collect(), record };
        succeed(old.as_ref(), Some(&mut doc), delta);
        self.snapshot.last_slot += Slot::from(kept_slot.is_none());
        let slot = kept_slot.unwrap_or(self.snapshot.last_slot);
        self.snapshot.slots.insert(key, slot);
        self.snapshot.docs.insert(slot, doc);
        dirty.docs.push(slot);
        match body {
            Some(body) => delta.arrivals.push(Arrival { slot, body, time }),
            None => delta.reassigned.push(slot),
        }
    }

    fn remove(&mut self, slot: Slot, dirty: &mut Dirty) -> Doc {
        let doc = self.snapshot.docs.remove(slot).expect("the document lives");
        for (index, entity) in doc.assigned() {
            let (chain, node) = (At::new(slot, index), doc.rows[index].node);
            dirty.node_chains.extend((node != NO_NODE).then_some((node, false, chain)));
            self.leave_entity(chain, &doc.record.names[index], entity, dirty);
            dirty.entities.push(entity);
            self.snapshot.chains -= 1;
        }
        doc
    }

    pub(crate) fn leave_entity(
        &mut self,
        chain: At,
        name: &Spelling,
        id: EntityId,
        dirty: &mut Dirty,
    ) {
        self.snapshot.entity_mut(id).variants.remove(name);
        dirty.entity_chains.push((id, false, chain));
    }

    /// A new chain that has no placement becomes a node of its own.
    pub(crate) fn place_all(&mut self, placements: Vec<Placement>, dirty: &mut Dirty) {
        let entered = dirty.docs.clone();
        // Most chains are of the documents that have just come, which a small map finds sooner.
        let key_of = |&slot: &Slot| (self.snapshot.docs[slot].record.key, slot);
        let slots: HashMap<_, _> = entered.iter().map(key_of).collect();
        for Placement { chains, node, spelling, confidence } in placements {
            let node = self.nodes.put(node, spelling);
            for chain in chains {
                let slot = slots.get(&chain.doc).copied().unwrap_or_else(|| {
                    let slot = self.snapshot.slot_of(chain.doc);
                    *dirty.docs.push_mut(slot.expect("a placed chain's document lives"))
                });
                self.place(At::new(slot, chain.index as usize), node, confidence, dirty);
            }
        }
        for slot in entered {
            let Doc { record, rows } = &self.snapshot.docs[slot];
            let is_unplaced = |row: &Row| row.node == NO_NODE && row.standing != Standing::Ignored;
            let unplaced: Vec<_> = (0..rows.len()).filter(|&at| is_unplaced(&rows[at])).collect();
            let record = record.clone();
            for index in unplaced {
                let node = Node::of_chain(record.chain_key(index));
                let node = self.nodes.put(node, record.names[index].clone());
                self.place(At::new(slot, index), node, CERTAIN, dirty);
            }
        }
        let mut revisions = std::mem::take(&mut dirty.node_chains);
        revisions.sort_unstable_by_key(|&(node, joins, chain)| sort_key(node.into(), joins, chain));
        for revisions in revisions.chunk_by(|one, other| one.0 == other.0) {
            let node = &mut self.nodes[revisions[0].0];
            revise(&mut node.chains, revisions);
            node.loose.retain(|chain| node.chains.binary_search(chain).is_ok());
            node.loose.extend(revisions.iter().filter(|it| it.1).map(|it| it.2));
            dirty.nodes.push(revisions[0].0);
        }
    }

    fn place(&mut self, chain: At, node: NodeSlot, confidence: i16, dirty: &mut Dirty) {
        let row = &mut self.snapshot.rows_mut(chain.slot())[chain.index()];
        let old = row.node;
        (row.node, row.placed) = (node, confidence);
        if old == node {
            // Its rank has changed.
            return dirty.nodes.push(node);
        }
        dirty.node_chains.extend((old != NO_NODE).then_some((old, false, chain)));
        dirty.node_chains.push((node, true, chain));
    }

    pub(crate) fn recluster(
        &mut self,
        mut changes: Vec<(Shared<Cluster>, isize)>,
        dirty: &mut Dirty,
    ) {
        changes.sort_unstable();
        changes.dedup_by(|repeat, first| {
            first.1 += if repeat.0 == first.0 { repeat.1 } else { 0 };
            repeat.0 == first.0
        });
        // Chains can only have come together in the documents of all but a cluster's largest part.
        for (cluster, _) in changes.iter().filter(|(_, diff)| *diff > 0) {
            let members = cluster.members.iter();
            let members = members.map(|member| &self.nodes[self.nodes.slot_of(member.node)]);
            let mut members: Vec<_> = members.map(|node| (node.cluster_key(), node)).collect();
            members.sort_unstable_by_key(|(old, _)| *old);
            let mut parts: Vec<_> = members.chunk_by(|one, other| one.0 == other.0).collect();
            parts.sort_by_cached_key(|part| part.iter().map(|it| it.1.chains.len()).sum::<usize>());
            let smaller = parts.iter().rev().skip(1).copied().flatten();
            dirty.docs.extend(smaller.flat_map(|(_, node)| &node.chains).map(|chain| chain.slot()));
        }
        changes.sort_by_key(|(_, diff)| *diff);
        for (cluster, diff) in changes.into_iter().filter(|(_, diff)| *diff != 0) {
            for member in &cluster.members {
                let slot = self.nodes.slot_of(member.node);
                let node = &mut self.nodes[slot];
                node.cluster = (diff > 0).then(|| cluster.clone());
                node.confidence = if diff > 0 { member.confidence } else { CERTAIN };
                dirty.docs.extend(node.loose.iter().map(|chain| chain.slot()));
                dirty.nodes.push(slot);
            }
        }
    }

    /// Where a cluster holds two chains of one document, the one with the weaker name is set apart.
    pub(crate) fn set_twins_apart(&mut self, dirty: &mut Dirty) {
        let (mut docs, mut chains) = (std::mem::take(&mut dirty.docs), Vec::new());
        docs.sort_unstable();
        docs.dedup();
        for slot in docs {
            let doc = &self.snapshot.docs[slot];
            dirty.lines.extend(self.referrers(doc.record.key));
            let placed = doc.rows.iter().enumerate().filter(|(_, row)| row.node != NO_NODE);
            chains.clear();
            chains.extend(placed.map(|(index, &row)| {
                let node = &self.nodes[row.node];
                (node.cluster_key(), std::cmp::Reverse(node.rank()), index, row.node, row.is_apart)
            }));
            chains.sort_unstable();
            let mut previous = None;
            for &(cluster, _, index, node, was_apart) in &chains {
                if was_apart != (previous.replace(cluster) == Some(cluster)) {
                    self.snapshot.rows_mut(slot)[index].is_apart = !was_apart;
                    self.nodes[node].loose.push(At::new(slot, index));
                    dirty.nodes.push(node);
                }
            }
        }
    }
}

/// Hands the entities of a document's old chains on to the new ones, and retracts those that went.
/// Names go before ids, since another tagger numbers the same chains otherwise.
fn succeed(old: Option<&Doc>, new: Option<&mut Doc>, delta: &mut Delta) {
    let Some(old) = old else { return };
    let retract = |index| (old.record.clone(), index);
    let Some(Doc { record, rows }) = new else {
        return delta.retracted.extend(old.assigned().map(|(index, _)| retract(index)));
    };
    let rows = Arc::make_mut(rows);
    let live = (0..rows.len()).filter(|&index| rows[index].standing != Standing::Ignored);
    let by_id: HashMap<_, _> = live.map(|index| (record.chain_id(index), index)).collect();
    let mut changed = Vec::new();
    for (index, entity) in old.assigned() {
        let same_id = by_id.get(old.record.chain_id(index)).copied();
        delta.retracted.extend(same_id.is_none().then(|| retract(index)));
        let is_alike = |&next: &usize| {
            let [one, other] = [&old.record.names[index], &record.names[next]];
            (one.written(), one.entity_type()) == (other.written(), other.entity_type())
                && old.record.mentions(index) == record.mentions(next)
        };
        match same_id.filter(is_alike) {
            Some(next) => {
                let confidence = old.rows[index].confidence;
                rows[next] = Row { standing: Standing::Succeeding, ..Row::new(entity, confidence) };
            }
            None => changed.push((index, entity, same_id)),
        }
    }
    for (index, entity, same_id) in changed {
        let is_free = |&next: &usize| {
            let has_type =
                record.names[next].entity_type() == old.record.names[index].entity_type();
            has_type && rows[next].standing == Standing::Arriving && rows[next].entity().is_none()
        };
        let by_name = successor(&old.record, index, record).filter(is_free);
        let is_respelt =
            |&next: &usize| is_respelling(&old.record.names[index], &record.names[next]);
        if let Some(next) = by_name.or(same_id.filter(is_free).filter(is_respelt)) {
            rows[next].entity = entity;
        }
    }
}

fn successor(old: &Record, index: usize, new: &Record) -> Option<usize> {
    let wanted = (old.chain_id(index), old.names[index].written());
    (new.names.len() <= MOST_COMPARED).then(|| find_by_name(wanted, new.chains()))?
}

/// A corrected spelling may carry its entity's id along; another name under an old chain id may not.
fn is_respelling(old: &Spelling, new: &Spelling) -> bool {
    let [old, new] = [old, new].map(|name| name.written());
    old.contains(new) || new.contains(old) || strsim::normalized_levenshtein(old, new) >= 0.6
}
