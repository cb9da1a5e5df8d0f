//! Making the table obey users' rulings.
//!
//! `same` unites the whole clusters of its chains; where they differ in type, or hold chains that
//! are ruled different, it moves only the chains that it names. `different` takes the chain with
//! the weaker name out of the entity. All rulings are applied anew when one of them, or a cluster
//! or document that one touches, has changed.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::must_link::{self, Contradiction, MustLinkGroup};
use super::{At, Group, Registry, Slot, Work};
use crate::record::Entry;
use coreflow_core::correction::{Correction, Reference, Ruling};
use coreflow_core::keys::DocKey;

#[derive(Default)]
pub struct Rulings {
    live: HashMap<DocKey, Arc<Ruling>>,
    must_link_groups: Vec<MustLinkGroup>,
    contradictions: BTreeSet<Contradiction>,
    /// The documents that rulings name, live or not.
    documents: HashSet<DocKey>,
    rewritten: bool,
    stale: bool,
    /// Where the live ruled chains must sit.
    pub(super) assignments: HashMap<At, Home>,
    /// The nodes of those chains, with the nodes whose clusters a `same` has united with theirs.
    pub(super) allies: HashMap<Slot, Vec<Slot>>,
}

#[derive(Clone, Copy)]
pub enum Home {
    WithNode(Slot),
    Group(Slot),
}

impl Rulings {
    pub(super) fn update(&mut self, key: DocKey, entry: &Entry) {
        self.stale |= self.documents.contains(&key);
        self.rewritten |= self.live.remove(&key).is_some();
        if let Entry::Correction(correction) = entry
            && let Correction::Ruling(ruling) = &**correction
        {
            self.live.insert(key, Arc::new(ruling.clone()));
            self.rewritten = true;
        }
    }

    pub(super) fn notice(&mut self, doc: DocKey) {
        self.stale |= !self.documents.is_empty() && self.documents.contains(&doc);
    }

    /// Gives the contradictions that are new.
    fn reread(&mut self) -> Vec<Contradiction> {
        let (must_link_groups, contradictions) =
            must_link::groups(self.live.values().map(|ruling| &**ruling));
        let new = contradictions.difference(&self.contradictions).cloned().collect();
        let chains = must_link_groups.iter().flat_map(|group| &group.chains);
        self.documents = chains.map(|chain| DocKey::of(&chain.doc)).collect();
        (self.must_link_groups, self.contradictions) = (must_link_groups, contradictions);
        new
    }
}

/// Clusters, each named by its representative's slot, as `same` rulings unite them.
#[derive(Default)]
struct Alliances {
    parent: HashMap<Slot, Slot>,
    /// By alliance: the `different` rulings on the chains in it.
    differences: HashMap<Slot, BTreeSet<DocKey>>,
}

impl Alliances {
    fn find(&self, mut cluster: Slot) -> Slot {
        while let Some(&parent) = self.parent.get(&cluster) {
            cluster = parent;
        }
        cluster
    }

    fn unite(&mut self, host: Slot, guest: Slot) -> bool {
        let (host, guest) = (self.find(host), self.find(guest));
        if host == guest || !self.differences[&host].is_disjoint(&self.differences[&guest]) {
            return false;
        }
        self.parent.insert(guest, host);
        let differences = self.differences.remove(&guest).unwrap_or_default();
        self.differences.entry(host).or_default().extend(differences);
        true
    }
}

impl Registry {
    pub(super) fn apply_rulings(&mut self, work: &mut Work) -> Vec<Contradiction> {
        let rulings = &mut self.rulings;
        let rewritten = std::mem::take(&mut rulings.rewritten);
        let contradictions = if rewritten { rulings.reread() } else { Vec::new() };
        let moved = !rulings.allies.is_empty()
            && work.unsettled_nodes.iter().any(|node| rulings.allies.contains_key(node));
        if std::mem::take(&mut rulings.stale) || rewritten || moved {
            self.unsettle_ruled(work);
            let must_link_groups = std::mem::take(&mut self.rulings.must_link_groups);
            self.place_groups(&must_link_groups);
            self.rulings.must_link_groups = must_link_groups;
            self.unsettle_ruled(work);
        }
        contradictions
    }

    fn unsettle_ruled(&self, work: &mut Work) {
        let docs = self.rulings.assignments.keys().map(|&(doc, _)| doc);
        work.unsettled_docs.extend(docs.filter(|&doc| self.docs.contains(doc as usize)));
        work.unsettled_nodes.extend(self.rulings.allies.keys());
    }

    fn place_groups(&mut self, must_link_groups: &[MustLinkGroup]) {
        // In a group, and among must_link_groups, the strongest name comes first and decides.
        let mut live: Vec<(&MustLinkGroup, Vec<At>)> = Vec::new();
        for group in must_link_groups {
            let mut chains: Vec<_> =
                group.chains.iter().filter_map(|chain| self.locate(chain)).collect();
            chains.sort_by_key(|&chain| Reverse(self.assignment(chain).rank));
            live.extend((!chains.is_empty()).then_some((group, chains)));
        }
        live.sort_by_key(|(_, chains)| Reverse(self.assignment(chains[0]).rank));
        let alliances = self.ally(&live);

        self.rulings.assignments.clear();
        let mut placed = HashMap::<Slot, BTreeSet<DocKey>>::new();
        for (group, chains) in live {
            // Like a ruling, a document that two must_link_groups share keeps them apart.
            let mut marks = group.differences.clone();
            marks.extend(
                chains.iter().map(|&(doc, _)| DocKey::of(&self.docs[doc as usize].record.id)),
            );
            let present =
                placed.entry(alliances.find(self.representative_of(chains[0]))).or_default();
            let home = if present.is_disjoint(&marks) {
                present.extend(marks);
                Home::WithNode(self.assignment(chains[0]).node)
            } else {
                Home::Group(self.groups.insert(Group::default()) as Slot)
            };
            self.rulings.assignments.extend(chains.into_iter().map(|chain| (chain, home)));
        }
    }

    fn ally(&mut self, live: &[(&MustLinkGroup, Vec<At>)]) -> Alliances {
        let mut alliances = Alliances::default();
        let mut allies = HashMap::<Slot, Vec<Slot>>::new();
        for (group, chains) in live {
            for &chain in chains {
                alliances
                    .differences
                    .entry(self.representative_of(chain))
                    .or_default()
                    .extend(&group.differences);
                allies.entry(self.assignment(chain).node).or_default();
            }
        }
        for (_, chains) in live {
            let host = chains[0];
            for &guest in &chains[1..] {
                if self.label(host).entity_type == self.label(guest).entity_type
                    && alliances.unite(self.representative_of(host), self.representative_of(guest))
                {
                    let (host, guest) = (self.assignment(host).node, self.assignment(guest).node);
                    allies.entry(host).or_default().push(guest);
                    allies.entry(guest).or_default().push(host);
                }
            }
        }
        self.rulings.allies = allies;
        alliances
    }

    fn locate(&self, chain: &Reference) -> Option<At> {
        let doc = *self.doc_slots.get(&DocKey::of(&chain.doc))?;
        let labels = &self.docs[doc as usize].record.chains;
        Some((doc, chain.find(labels.iter().map(|label| (&*label.id, &*label.name)))? as u32))
    }

    fn representative_of(&self, chain: At) -> Slot {
        let node = self.assignment(chain).node;
        let cluster = self.nodes[node as usize].cluster.as_ref();
        cluster.map_or(node, |cluster| self.node_slots[&cluster.representative().key()])
    }
}
