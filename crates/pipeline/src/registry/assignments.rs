//! Keeping each chain in its node and its group.

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashMap;

use super::event::EntityId;
use super::state::Registry;
use super::table::{Assignment, At, Doc, Group, Move, NOWHERE, NodeState, Slot, Work};
use super::verdict::Home;
use crate::record::{Entry, Label, Record, Update};
use coreflow_cluster::{CERTAIN, Node, Placement, Rank};
use coreflow_core::keys::ChainKey;

impl Registry {
    /// Replaces documents, and puts chains in their nodes.
    pub(super) fn enter(
        &mut self,
        mut updates: Vec<Update>,
        placements: Vec<Placement>,
        work: &mut Work,
    ) {
        // Slots are given out in a fixed order, so that ids do not depend on the workers' pace.
        updates.sort_unstable_by_key(|update| (update.sequence, update.key));
        let mut entered = Vec::new();
        for Update { key, entry, .. } in updates {
            self.rulings.update(key, &entry);
            self.anchors.update(key, &entry);
            let old = self.table.doc_slots.remove(&key).map(|slot| self.remove(slot, work));
            let mut slot = None;
            if let Entry::Document(record) = entry {
                slot = Some(self.insert(record));
                self.table.doc_slots.extend(slot.map(|slot| (key, slot)));
                entered.extend(slot.map(|slot| (key, slot)));
            }
            if let Some(old) = old {
                let entities =
                    old.assignments.iter().map(|assignment| self.table.entity_of(assignment.group));
                self.succeed(&old.record.id, old.record.chains.iter().zip(entities), slot, work);
            } else if let Some(old) =
                self.memory.as_mut().and_then(|old| old.documents.remove(&key))
            {
                let entities = old.entities.iter().copied().map(Some);
                if let Some(labels) = &old.labels {
                    self.succeed(&old.id, labels.iter().zip(entities), slot, work);
                } else if let Some(slot) = slot {
                    let unchanged =
                        (0..).zip(entities).map(|(index, entity)| ((slot, index), (entity, true)));
                    work.successors.extend(unchanged);
                }
            }
        }

        let at = |chain: ChainKey| (self.table.doc_slots[&chain.doc], chain.index);
        let mut placements: Vec<_> = placements.iter().map(|to| (at(to.chain), to)).collect();
        placements.sort_unstable_by_key(|(at, _)| *at);
        for (at, placement) in placements {
            self.place(at, placement.node, placement.confidence, work);
        }
        work.entered = entered.iter().map(|&(_, slot)| slot).collect();
        work.entered.sort_unstable();
        for (doc, slot) in entered {
            for index in 0..self.table.docs[slot as usize].assignments.len() as u32 {
                if self.table.assignment((slot, index)).node == NOWHERE {
                    self.place(
                        (slot, index),
                        Node::of_chain(ChainKey { doc, index }),
                        CERTAIN,
                        work,
                    );
                }
            }
        }
    }

    fn insert(&mut self, record: Arc<Record>) -> Slot {
        let rank = Rank::default();
        let assignment = Assignment {
            node: NOWHERE,
            position: 0,
            group: NOWHERE,
            is_guest: false,
            rank,
            confidence: 0,
        };
        self.chains += record.chains.len();
        self.table
            .docs
            .insert(Doc { assignments: vec![assignment; record.chains.len()].into(), record })
            as Slot
    }

    fn remove(&mut self, slot: Slot, work: &mut Work) -> Doc {
        for index in 0..self.table.docs[slot as usize].assignments.len() as u32 {
            self.anchors.forget((slot, index), &self.table);
            self.set_guest((slot, index), false);
            self.leave_node((slot, index), work);
            self.leave_group((slot, index), work);
        }
        let doc = self.table.docs.remove(slot as usize);
        self.chains -= doc.assignments.len();
        doc
    }

    /// Pairs the chains of a document's old version with those of the same id in its new one.
    fn succeed<'a>(
        &self,
        id: &str,
        old: impl Iterator<Item = (&'a Label, Option<EntityId>)>,
        new: Option<Slot>,
        work: &mut Work,
    ) {
        let labels = new.map_or(&[][..], |slot| &self.table.docs[slot as usize].record.chains);
        let by_id: HashMap<_, _> = labels.iter().map(Label::id).zip(0..).collect();
        let id = Arc::<str>::from(id);
        for (label, entity) in old {
            if let Some((slot, &successor)) = new.zip(by_id.get(label.id())) {
                let next = &labels[successor as usize];
                let entity = entity.filter(|_| is_revision(label, next));
                work.successors.insert((slot, successor), (entity, label == next));
            } else {
                work.retracted.push((id.clone(), label.id().into()));
            }
        }
    }

    fn place(&mut self, at: At, node: Node, confidence: i16, work: &mut Work) {
        let key = node.key();
        let slot = *self.table.node_slots.entry(key).or_insert_with(|| {
            let chains = Vec::with_capacity(1);
            let state =
                NodeState { key, cluster: None, group: NOWHERE, confidence: CERTAIN, chains };
            let slot = self.table.nodes.insert(state) as Slot;
            work.unsettled_nodes.push(slot);
            slot
        });
        if self.table.assignment(at).node != slot {
            self.leave_node(at, work);
            let chains = &mut self.table.nodes[slot as usize].chains;
            let position = chains.len() as u32;
            chains.push(at);
            let assignment = self.table.assignment_mut(at);
            (assignment.node, assignment.position) = (slot, position);
        }
        let assignment = self.table.assignment_mut(at);
        (assignment.rank, assignment.confidence) = (node.rank, confidence);
        work.unsettled_docs.push(at.0);
        work.placed.push(at);
    }

    fn leave_node(&mut self, at: At, work: &mut Work) {
        let Assignment { node, position, .. } = self.table.assignment(at);
        let Some(state) = self.table.nodes.get_mut(node as usize) else { return };
        state.chains.swap_remove(position as usize);
        if state.chains.is_empty() {
            work.unsettled_nodes.push(node);
        } else if let Some(&moved) = state.chains.get(position as usize) {
            self.table.assignment_mut(moved).position = position;
        }
    }

    fn leave_group(&mut self, (doc, index): At, work: &mut Work) {
        let Doc { record, assignments } = &self.table.docs[doc as usize];
        let slot = assignments[index as usize].group;
        if let Some(group) = self.table.groups.get_mut(slot as usize) {
            group.chains -= 1;
            group.variants.remove(&record.chains[index as usize], record.lang);
            work.touched_groups.push(slot);
        }
    }

    /// Moves the chains of unsettled documents to their homes. Where two chains of a document would
    /// meet without the user's word, the one with the stronger name stays and the other is set apart.
    pub(super) fn reassign(&mut self, work: &mut Work) {
        let mut docs = std::mem::take(&mut work.unsettled_docs);
        docs.sort_unstable();
        docs.dedup();
        let mut wishes = Vec::new();
        for doc in docs {
            wishes.clear();
            for chain in self.table.chains_in(doc) {
                let (home, is_ruled) = self.home(chain);
                let Assignment { node, rank, .. } = self.table.assignment(chain);
                let group = self.group_of(home, work);
                let is_guest = group != self.table.nodes[node as usize].group;
                let fit = self.anchors.of(chain).map(|anchor| anchor.score);
                wishes.push((group, !is_ruled, Reverse((fit, rank)), chain, is_guest));
            }
            wishes.sort_unstable();
            let mut taken = NOWHERE;
            for &(wish, is_free, _, chain, is_guest) in &wishes {
                let group = if wish == taken && is_free { self.group_apart(chain) } else { wish };
                self.set_guest(chain, false);
                self.move_to(chain, group, work);
                self.set_guest(chain, is_guest || group != wish);
                taken = wish;
            }
        }
    }

    /// Also says whether the user put the chain there, by a pin or a ruling.
    fn home(&self, chain: At) -> (Home, bool) {
        match (self.anchors.of(chain), self.rulings.home(chain)) {
            (Some(anchor), _) if anchor.is_pinned => (Home::Known(anchor.known), true),
            (_, Some(home)) => (home, true),
            (Some(anchor), None) => (Home::Known(anchor.known), false),
            (None, None) => (Home::WithNode(self.table.assignment(chain).node), false),
        }
    }

    fn group_of(&mut self, home: Home, work: &mut Work) -> Slot {
        let known = match home {
            Home::Group(group) => return group,
            Home::Known(known) => known,
            Home::WithNode(node) => match self.rulings.adopter(node) {
                Some(known) => known,
                None => return self.table.nodes[node as usize].group,
            },
        };
        *self.table.known_groups.entry(known).or_insert_with(|| {
            let known = Some(self.anchors.entity(known).clone());
            let group = self.table.groups.insert(Group { known, ..Group::default() }) as Slot;
            work.touched_groups.push(group);
            group
        })
    }

    fn set_guest(&mut self, chain: At, is_guest: bool) {
        let assignment = self.table.assignment_mut(chain);
        let entry = (assignment.group, chain);
        match (std::mem::replace(&mut assignment.is_guest, is_guest), is_guest) {
            (false, true) => _ = self.table.guests.insert(entry),
            (true, false) => _ = self.table.guests.remove(&entry),
            _ => {}
        }
    }

    fn group_apart(&mut self, at: At) -> Slot {
        let slot = self.table.assignment(at).group;
        if self.table.groups.get(slot as usize).is_some_and(|group| group.apart) {
            return slot;
        }
        self.table.groups.insert(Group { apart: true, ..Group::default() }) as Slot
    }

    fn move_to(&mut self, at: At, to: Slot, work: &mut Work) {
        let old = self.table.assignment(at).group;
        if old == to {
            return;
        }
        let (from, alike) = match old {
            NOWHERE => work.successors.get(&at).copied().unwrap_or((None, false)),
            _ => (self.table.entity_of(old), true),
        };
        self.leave_group(at, work);
        self.table.assignment_mut(at).group = to;
        let record = &self.table.docs[at.0 as usize].record;
        let group = &mut self.table.groups[to as usize];
        group.chains += 1;
        group.variants.add(&record.chains[at.1 as usize], record.lang, &self.knowledge);
        work.touched_groups.push(to);
        work.moves.push(Move { chain: at, from, to, relabelled: !alike });
    }
}

/// A corrected spelling may carry its entity's id along; another name under an old chain id may not.
fn is_revision(old: &Label, new: &Label) -> bool {
    old.entity_type == new.entity_type
        && (old.name.contains(&*new.name)
            || new.name.contains(&*old.name)
            || strsim::normalized_levenshtein(&old.name, &new.name) >= 0.6)
}
