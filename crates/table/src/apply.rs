//! Carrying out a plan.

use std::sync::Arc;

use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_resolve::CERTAIN;
use hashbrown::{HashMap, HashSet};
use thin_vec::ThinVec;

use crate::delta::{Delta, Merge, name_hash};
use crate::ids::{At, EntityId};
use crate::nodes::{revise, sort_key};
use crate::plan::{Plan, Step};
use crate::region::Region;
use crate::snapshot::{Heading, Standing};
use crate::state::{Dirty, Table};

/// The confidence of a chain that its name would have put elsewhere.
const SET_APART: i16 = 300;
/// So many chains of an entity that has merged tell where its id leads.
const MOST_REMEMBERED: usize = 64;

impl Table {
    pub(crate) fn apply(
        &mut self,
        region: &Region,
        plan: &Plan,
        dirty: &mut Dirty,
        delta: &mut Delta,
    ) {
        let mut is_new = HashSet::new();
        for planned in &plan.entities {
            if self.snapshot.entity(planned.id).is_none() {
                is_new.insert(planned.id);
                let (entity_type, name) = (EntityType::Person, Box::default());
                let heading = Heading { entity_type, name, latin: None, watch: None, known: None };
                self.snapshot.restore_entity(planned.id, heading);
            }
            if self.snapshot.entities[planned.id.0].nodes != planned.nodes {
                self.snapshot.entity_mut(planned.id).nodes.clone_from(&planned.nodes);
            }
        }
        self.snapshot.last_entity = plan.last_entity;
        for steps in plan.steps.chunk_by(|one, other| one.chain.slot() == other.chain.slot()) {
            self.take_steps(steps, plan, dirty, delta);
        }
        let mut revisions = std::mem::take(&mut dirty.entity_chains);
        revisions.sort_unstable_by_key(|&(id, joins, chain)| sort_key(id.0, joins, chain));
        for revisions in revisions.chunk_by(|one, other| one.0 == other.0) {
            revise(&mut self.snapshot.entity_mut(revisions[0].0).chains, revisions);
            delta.touched.push(revisions[0].0);
        }
        self.tell_lineage(plan, is_new, delta);
        for &id in &region.entities {
            if self.snapshot.entities[id.0].chains.is_empty() {
                let entity = self.snapshot.entities.remove(id.0);
                let known = entity.and_then(|it| it.heading.known.as_deref().map(DocKey::of));
                known.map(|known| self.snapshot.known.remove(&known));
                delta.ended.push(id);
            }
        }
        self.settle_nodes(region, plan);
    }

    /// Those of one document.
    fn take_steps(&mut self, steps: &[Step], plan: &Plan, dirty: &mut Dirty, delta: &mut Delta) {
        let slot = steps[0].chain.slot();
        let record = Arc::clone(&self.snapshot.docs[slot].record);
        for &Step { chain, from, to } in steps {
            let row = &mut self.snapshot.rows_mut(slot)[chain.index()];
            let standing = std::mem::replace(&mut row.standing, Standing::InEntity);
            row.entity = to;
            if from != to || standing == Standing::Arriving {
                let by_edge = i32::from(self.nodes[row.node].confidence);
                row.confidence = match row.is_apart {
                    _ if plan.pinned.contains(&chain) => CERTAIN,
                    true => SET_APART,
                    false => (by_edge * i32::from(row.placed) / i32::from(CERTAIN)) as i16,
                };
                delta.assigned.push(chain);
            }
            let name = &record.names[chain.index()];
            match standing {
                Standing::InEntity => self.leave_entity(chain, name, from, dirty),
                _ => self.snapshot.chains += 1,
            }
            self.snapshot.entity_mut(to).variants.add(name);
            dirty.entity_chains.push((to, true, chain));
        }
        delta.reassigned.extend((slot < delta.first_slot).then_some(slot));
    }

    /// A new entity split from where most of its chains were; one that ended merged into where
    /// most of its chains went.
    fn tell_lineage(&self, plan: &Plan, mut is_new: HashSet<EntityId>, delta: &mut Delta) {
        let mut merged = HashMap::<EntityId, Vec<At>>::new();
        for &(from, to) in &plan.flows {
            delta.splits.extend(is_new.remove(&to).then_some((to, from)));
            let old = &self.snapshot.entities[from.0];
            if old.chains.is_empty() && merged.try_insert(from, Vec::new()).is_ok() {
                let (name, chains) = (old.heading.name.clone(), Vec::new());
                delta.merges.push(Merge { entity: from, into: to, name, chains });
            }
        }
        for step in plan.steps.iter().filter(|_| !delta.merges.is_empty()) {
            merged.get_mut(&step.from).into_iter().for_each(|chains| chains.push(step.chain));
        }
        for merge in &mut delta.merges {
            let chains = &merged[&merge.entity];
            let sample = chains.iter().step_by(chains.len().div_ceil(MOST_REMEMBERED).max(1));
            let remembered =
                |&it: &At| (self.snapshot.record(it).key, name_hash(self.snapshot.name(it)));
            merge.chains = sample.map(remembered).collect();
        }
    }

    fn settle_nodes(&mut self, region: &Region, plan: &Plan) {
        for &(slot, entity) in &plan.nodes {
            let node = &mut self.nodes[slot];
            (node.entity, node.loose, node.lines) = (entity, ThinVec::new(), ThinVec::new());
            if node.chains.is_empty() {
                self.nodes.remove(slot);
            }
        }
        plan.loose.iter().for_each(|&(node, chain)| self.nodes[node].loose.push(chain));
        for line in &region.lines {
            let key = DocKey::of(&line.id);
            for chain in line.references().filter_map(|it| self.snapshot.locate(it)) {
                let lines = &mut self.nodes[self.snapshot.row(chain).node].lines;
                lines.extend((lines.last() != Some(&key)).then_some(key));
            }
        }
    }
}
