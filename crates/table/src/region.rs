//! The part of the table that an epoch's changes can bear on.
//!
//! Clusters bear on each other only through an entity, a correction or a known entity that they
//! share. So the region is what the changes reach by those, and nothing outside it is looked at.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::ids::EntityId;
use crate::snapshot::NodeSlot;
use crate::state::{Dirty, Table};

#[derive(Default)]
pub struct Region {
    /// The nodes of each, its representative last.
    pub clusters: Vec<SmallVec<[NodeSlot; 4]>>,
    /// Those that lived before the epoch.
    pub entities: Vec<EntityId>,
    /// Those that refer to chains, in the order of their ids.
    pub lines: Vec<Arc<Correction>>,
}

impl Table {
    pub(crate) fn region(&self, dirty: &mut Dirty) -> Region {
        let mut region = Region::default();
        let (mut nodes, mut entities, mut lines, mut listed) =
            <(HashSet<NodeSlot>, HashSet<EntityId>, HashSet<DocKey>, HashSet<u64>)>::default();
        loop {
            if let Some(slot) = dirty.nodes.pop() {
                if nodes.contains(&slot) {
                    continue;
                }
                let cluster = self.nodes.cluster_of(slot);
                nodes.extend(&cluster);
                for node in cluster.iter().map(|&slot| &self.nodes[slot]) {
                    dirty.entities.extend(node.entity.some());
                    let loose = node.loose.iter();
                    dirty.entities.extend(loose.filter_map(|&it| self.snapshot.row(it).entity()));
                    dirty.lines.extend(&node.lines);
                    let fits = self.fits(&node.spelling).iter();
                    let fits = fits.filter(|fit| listed.insert(fit.listed.spelling_id()));
                    let holders = fits.flat_map(|fit| self.holders(&fit.listed));
                    let known = holders.filter(|holder| holder.line.known().is_some());
                    dirty.lines.extend(known.map(|holder| DocKey::of(&holder.line.id)));
                }
                region.clusters.push(cluster);
            } else if let Some(id) = dirty.entities.pop() {
                let Some(entity) = self.snapshot.entity(id).filter(|_| entities.insert(id)) else {
                    continue;
                };
                dirty.nodes.extend(&entity.nodes);
                region.entities.push(id);
            } else if let Some(key) = dirty.lines.pop() {
                let Some(line) = self.definition(key).filter(|_| lines.insert(key)) else {
                    continue;
                };
                dirty.entities.extend(self.snapshot.known.get(&key));
                dirty.lines.extend(self.linked_through_absent(line));
                let chains = line.references().filter_map(|it| self.snapshot.locate(it));
                dirty.nodes.extend(chains.map(|chain| self.snapshot.row(chain).node));
                region.lines.extend(line.references().next().map(|_| line.clone()));
            } else {
                region.lines.sort_unstable_by(|one, other| one.id.cmp(&other.id));
                return region;
            }
        }
    }
}
