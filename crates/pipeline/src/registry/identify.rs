//! Passing entity ids on by overlap of chains, and saying what changed.

use std::mem::{replace, take};

use coreflow_core::keys::DocKey;
use hashbrown::{HashMap, HashSet};

use super::event::{EntityId, Event};
use super::inherit::{self, Overlap};
use super::state::Registry;
use super::table::{At, Identity, Slot, Work};

impl Registry {
    /// Gives the entities that ended.
    pub(super) fn identify(
        &mut self,
        work: &mut Work,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<EntityId> {
        let epoch = self.epoch;
        for (doc, chain) in &work.retracted {
            emit(Event::Retract { epoch, doc, chain });
        }

        work.touched_groups.sort_unstable();
        work.touched_groups.dedup();
        let overlaps = self.overlaps(work);
        let (renamed, ended) = self.pass_ids_on(&work.touched_groups, &overlaps);
        for &slot in &work.touched_groups {
            work.rewatched_groups.extend(self.announce(slot, emit).then_some(slot));
        }
        self.explain(&overlaps, emit);

        let mut assigned: Vec<At> = Vec::new();
        for step in &work.moves {
            if step.relabelled || step.from != self.table.entity_of(step.to) {
                assigned.push(step.chain);
            }
        }
        if !renamed.is_empty() {
            let moved: HashSet<At> = work.moves.iter().map(|step| step.chain).collect();
            let stayed = renamed.iter().flat_map(|&group| self.table.chains_of(group));
            assigned.extend(stayed.filter(|chain| !moved.contains(chain)));
        }
        assigned.sort_unstable();
        assigned.dedup();
        for chain in assigned {
            emit(self.assign_event(chain));
        }
        ended
    }

    /// What each old entity has in common with each touched group, largest first.
    fn overlaps(&self, work: &Work) -> Vec<Overlap<EntityId>> {
        let mut arrivals: HashMap<Slot, u32> = HashMap::new();
        let mut overlaps = Vec::new();
        for step in &work.moves {
            *arrivals.entry(step.to).or_default() += 1;
            overlaps.extend(step.from.map(|old| Overlap { old, new: step.to as usize, chains: 1 }));
        }
        let travelled: HashSet<EntityId> = overlaps.iter().map(|overlap| overlap.old).collect();
        for &slot in &work.touched_groups {
            let group = &self.table.groups[slot as usize];
            let Some(Identity { id: old, .. }) = group.entity else { continue };
            let stayed = group.chains - arrivals.get(&slot).copied().unwrap_or(0);
            // A name whose documents were all replaced in one epoch keeps its entity too.
            if stayed > 0 || group.chains > 0 && !travelled.contains(&old) {
                overlaps.push(Overlap { old, new: slot as usize, chains: stayed as usize });
            }
        }
        inherit::rank(&mut overlaps);
        overlaps
    }

    /// Drops empty groups and gives the others their ids. Returns those whose id changed, and
    /// the ids that no group has any more.
    fn pass_ids_on(
        &mut self,
        touched: &[Slot],
        overlaps: &[Overlap<EntityId>],
    ) -> (Vec<Slot>, Vec<EntityId>) {
        let identities = touched.iter().filter_map(|&slot| self.table.groups[slot as usize].entity);
        let mut old = self.memory.as_mut().map(|old| take(&mut old.identities)).unwrap_or_default();
        old.extend(identities.map(|identity| (identity.id, identity)));
        let heirs: HashMap<_, _> = inherit::heirs(overlaps)
            .filter_map(|heir| Some((heir.new as Slot, old.remove(&heir.old)?)))
            .collect();
        let mut renamed = Vec::new();
        for &slot in touched {
            let group = &mut self.table.groups[slot as usize];
            self.entities =
                self.entities + usize::from(group.chains > 0) - usize::from(group.entity.is_some());
            if group.chains == 0 {
                // Rulings may have taken away all the chains of nodes that live on.
                group.entity = None;
                if group.nodes.is_empty() {
                    let known = self.table.groups.remove(slot as usize).known;
                    known.and_then(|known| self.table.known_groups.remove(&DocKey::of(&known.id)));
                }
                continue;
            }
            let identity = heirs.get(&slot).copied().unwrap_or_else(|| {
                self.last_entity += 1;
                Identity { id: EntityId(self.last_entity), announced: 0 }
            });
            if group.entity.replace(identity).is_some_and(|before| before.id != identity.id) {
                renamed.push(slot);
            }
        }
        (renamed, old.into_keys().collect())
    }

    /// Emits an `entity` event if one is due, and says whether the group's watchlist id changed.
    fn announce(&mut self, slot: Slot, emit: &mut dyn FnMut(Event)) -> bool {
        let Some(group) = self.table.groups.get_mut(slot as usize) else { return false };
        let watch = group.variants.watch();
        let is_rewatched = replace(&mut group.watch, watch) != group.watch;
        let group = &self.table.groups[slot as usize];
        let Some((entity, before)) = self.describe(group).zip(group.entity) else { return false };
        let heading = entity.heading();
        let announced = heading.digest();
        if announced != before.announced {
            emit(heading.event(self.epoch, entity.id));
            self.table.groups[slot as usize].entity = Some(Identity { announced, ..before });
        }
        is_rewatched
    }

    /// A new entity split from where most of its chains were; one that ended merged into where
    /// most of its chains went.
    fn explain(&self, overlaps: &[Overlap<EntityId>], emit: &mut dyn FnMut(Event)) {
        let epoch = self.epoch;
        let mut accounted: HashSet<EntityId> =
            inherit::heirs(overlaps).map(|heir| heir.old).collect();
        let flows = overlaps.iter().filter(|overlap| overlap.chains > 0);
        let flows =
            flows.filter_map(|flow| Some((flow.old, self.table.entity_of(flow.new as Slot)?)));
        for (from, entity) in flows.clone() {
            if accounted.insert(entity) {
                emit(Event::Split { epoch, entity, from });
            }
        }
        for (entity, into) in flows {
            if accounted.insert(entity) {
                emit(Event::Merge { epoch, entity, into });
            }
        }
    }

    fn assign_event(&self, chain: At) -> Event<'_> {
        let label = self.table.label(chain);
        let group = &self.table.groups[self.table.assignment(chain).group as usize];
        Event::Assign {
            epoch: self.epoch,
            doc: &self.table.record(chain.0).id,
            chain: label.id(),
            position: chain.1,
            entity: group.entity.expect("a group with chains has been given an id").id,
            entity_type: label.entity_type.as_str(),
            name: &label.name,
            confidence: self.confidence(chain),
            watch: group.watch_id(),
            known: group.known_id(),
            mentions: &label.mentions,
        }
    }
}
