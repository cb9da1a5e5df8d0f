//! Passing entity ids on by overlap of chains, and saying what changed.

use hashbrown::{HashMap, HashSet};

use super::inherit::{self, Overlap};
use super::{At, Doc, EntityId, Event, Identity, Ledger, Slot, Work};
use crate::cluster::CERTAIN;

/// The confidence of a chain that its name would have put elsewhere.
const SET_APART: f32 = 0.3;

impl Ledger {
    pub(super) fn identify(&mut self, mut work: Work, emit: &mut dyn FnMut(Event)) {
        let epoch = self.epoch;
        for (record, index) in &work.retracted {
            emit(Event::Retract {
                epoch,
                doc: &record.id,
                chain: &record.chains[*index as usize].id,
            });
        }

        work.touched_groups.sort_unstable();
        work.touched_groups.dedup();
        let overlaps = self.overlaps(&work);
        let renamed = self.pass_ids_on(&work.touched_groups, &overlaps);
        for &slot in &work.touched_groups {
            self.announce(slot, emit);
        }
        self.explain(&overlaps, emit);

        let mut assigned: Vec<At> = Vec::new();
        for step in &work.moves {
            if step.relabelled || step.from != self.entity_of(step.to) {
                assigned.push(step.chain);
            }
        }
        if !renamed.is_empty() {
            let moved: HashSet<At> = work.moves.iter().map(|step| step.chain).collect();
            let stayed = renamed.iter().flat_map(|&group| self.chains_of(group));
            assigned.extend(stayed.filter(|chain| !moved.contains(chain)));
        }
        assigned.sort_unstable();
        assigned.dedup();
        for chain in assigned {
            emit(self.assignment(chain));
        }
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
            let group = &self.groups[slot as usize];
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

    /// Drops empty groups and gives the others their ids. Returns those whose id changed.
    fn pass_ids_on(&mut self, touched: &[Slot], overlaps: &[Overlap<EntityId>]) -> Vec<Slot> {
        let identities = touched.iter().filter_map(|&slot| self.groups[slot as usize].entity);
        let old: HashMap<_, _> = identities.map(|identity| (identity.id, identity)).collect();
        let heirs: HashMap<_, _> =
            inherit::heirs(overlaps).map(|heir| (heir.new as Slot, old[&heir.old])).collect();
        let mut renamed = Vec::new();
        for &slot in touched {
            let group = &mut self.groups[slot as usize];
            self.entities =
                self.entities + usize::from(group.chains > 0) - usize::from(group.entity.is_some());
            if group.chains == 0 {
                // Rulings may have taken away all the chains of nodes that live on.
                group.entity = None;
                if group.nodes.is_empty() {
                    self.groups.remove(slot as usize);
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
        renamed
    }

    fn announce(&mut self, slot: Slot, emit: &mut dyn FnMut(Event)) {
        let Some(group) = self.groups.get_mut(slot as usize) else { return };
        let (Some(identity), Some(shown)) = (&mut group.entity, group.variants.best()) else {
            return;
        };
        if std::mem::replace(&mut identity.announced, shown.hash) != shown.hash {
            emit(Event::Entity {
                epoch: self.epoch,
                entity: identity.id,
                entity_type: shown.entity_type.as_str(),
                name: &shown.name,
                watch: None,
            });
        }
    }

    /// A new entity split from where most of its chains were; one that ended merged into where
    /// most of its chains went.
    fn explain(&self, overlaps: &[Overlap<EntityId>], emit: &mut dyn FnMut(Event)) {
        let epoch = self.epoch;
        let mut accounted: HashSet<EntityId> =
            inherit::heirs(overlaps).map(|heir| heir.old).collect();
        let flows = overlaps.iter().filter(|overlap| overlap.chains > 0);
        let flows = flows.filter_map(|flow| Some((flow.old, self.entity_of(flow.new as Slot)?)));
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

    fn chains_of(&self, group: Slot) -> impl Iterator<Item = At> {
        let nodes = self.groups[group as usize].nodes.iter();
        let chains = nodes.flat_map(|&node| &self.nodes[node as usize].chains).copied();
        let guests = self.rulings.seats.keys().copied();
        chains.chain(guests).filter(move |&chain| self.seat(chain).group == group)
    }

    fn assignment(&self, (doc, index): At) -> Event<'_> {
        let Doc { record, seats } = &self.docs[doc as usize];
        let (label, seat) = (&record.chains[index as usize], seats[index as usize]);
        let group = &self.groups[seat.group as usize];
        let by_link = i32::from(self.nodes[seat.node as usize].confidence);
        let thousandths = by_link * i32::from(seat.confidence) / i32::from(CERTAIN);
        Event::Assign {
            epoch: self.epoch,
            doc: &record.id,
            chain: &label.id,
            entity: group.entity.expect("a group with chains has been given an id").id,
            entity_type: label.entity_type.as_str(),
            name: &label.name,
            confidence: if group.apart {
                SET_APART
            } else {
                thousandths as f32 / f32::from(CERTAIN)
            },
            watch: None,
            mentions: &label.mentions,
        }
    }
}
