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

use super::bonds::{self, Bond, Contradiction};
use super::{At, Group, Ledger, Slot, Work};
use crate::document::{ChainRef, Ruling};
use crate::record::{DocKey, Entry};

#[derive(Default)]
pub struct Rulings {
    live: HashMap<DocKey, Arc<Ruling>>,
    bonds: Vec<Bond>,
    contradictions: BTreeSet<Contradiction>,
    /// The documents that rulings name, live or not.
    documents: HashSet<DocKey>,
    rewritten: bool,
    stale: bool,
    /// Where the live ruled chains must sit.
    pub(super) seats: HashMap<At, Home>,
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
        if let Entry::Ruling(ruling) = entry {
            self.live.insert(key, ruling.clone());
            self.rewritten = true;
        }
    }

    pub(super) fn notice(&mut self, doc: DocKey) {
        self.stale |= !self.documents.is_empty() && self.documents.contains(&doc);
    }

    /// Gives the contradictions that are new.
    fn reread(&mut self) -> Vec<Contradiction> {
        let (bonds, contradictions) = bonds::bonds(self.live.values().map(|ruling| &**ruling));
        let new = contradictions.difference(&self.contradictions).cloned().collect();
        let chains = bonds.iter().flat_map(|bond| &bond.chains);
        self.documents = chains.map(|chain| DocKey::of(&chain.doc)).collect();
        (self.bonds, self.contradictions) = (bonds, contradictions);
        new
    }
}

/// Clusters, each named by its leader's slot, as `same` rulings unite them.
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

impl Ledger {
    pub(super) fn apply_rulings(&mut self, work: &mut Work) -> Vec<Contradiction> {
        let rulings = &mut self.rulings;
        let rewritten = std::mem::take(&mut rulings.rewritten);
        let contradictions = if rewritten { rulings.reread() } else { Vec::new() };
        let moved = !rulings.allies.is_empty()
            && work.unsettled_nodes.iter().any(|node| rulings.allies.contains_key(node));
        if std::mem::take(&mut rulings.stale) || rewritten || moved {
            self.unsettle_ruled(work);
            let bonds = std::mem::take(&mut self.rulings.bonds);
            self.seat_bonds(&bonds);
            self.rulings.bonds = bonds;
            self.unsettle_ruled(work);
        }
        contradictions
    }

    fn unsettle_ruled(&self, work: &mut Work) {
        let docs = self.rulings.seats.keys().map(|&(doc, _)| doc);
        work.unsettled_docs.extend(docs.filter(|&doc| self.docs.contains(doc as usize)));
        work.unsettled_nodes.extend(self.rulings.allies.keys());
    }

    fn seat_bonds(&mut self, bonds: &[Bond]) {
        // In a bond, and among bonds, the strongest name comes first and decides.
        let mut live: Vec<(&Bond, Vec<At>)> = Vec::new();
        for bond in bonds {
            let mut chains: Vec<_> =
                bond.chains.iter().filter_map(|chain| self.locate(chain)).collect();
            chains.sort_by_key(|&chain| Reverse(self.seat(chain).rank));
            live.extend((!chains.is_empty()).then_some((bond, chains)));
        }
        live.sort_by_key(|(_, chains)| Reverse(self.seat(chains[0]).rank));
        let alliances = self.ally(&live);

        self.rulings.seats.clear();
        let mut seated = HashMap::<Slot, BTreeSet<DocKey>>::new();
        for (bond, chains) in live {
            // Like a ruling, a document that two bonds share keeps them apart.
            let mut marks = bond.differences.clone();
            marks.extend(
                chains.iter().map(|&(doc, _)| DocKey::of(&self.docs[doc as usize].record.id)),
            );
            let present = seated.entry(alliances.find(self.leader_of(chains[0]))).or_default();
            let home = if present.is_disjoint(&marks) {
                present.extend(marks);
                Home::WithNode(self.seat(chains[0]).node)
            } else {
                Home::Group(self.groups.insert(Group::default()) as Slot)
            };
            self.rulings.seats.extend(chains.into_iter().map(|chain| (chain, home)));
        }
    }

    fn ally(&mut self, live: &[(&Bond, Vec<At>)]) -> Alliances {
        let mut alliances = Alliances::default();
        let mut allies = HashMap::<Slot, Vec<Slot>>::new();
        for (bond, chains) in live {
            for &chain in chains {
                alliances
                    .differences
                    .entry(self.leader_of(chain))
                    .or_default()
                    .extend(&bond.differences);
                allies.entry(self.seat(chain).node).or_default();
            }
        }
        for (_, chains) in live {
            let host = chains[0];
            for &guest in &chains[1..] {
                if self.label(host).entity_type == self.label(guest).entity_type
                    && alliances.unite(self.leader_of(host), self.leader_of(guest))
                {
                    let (host, guest) = (self.seat(host).node, self.seat(guest).node);
                    allies.entry(host).or_default().push(guest);
                    allies.entry(guest).or_default().push(host);
                }
            }
        }
        self.rulings.allies = allies;
        alliances
    }

    fn locate(&self, chain: &ChainRef) -> Option<At> {
        let doc = *self.doc_slots.get(&DocKey::of(&chain.doc))?;
        let labels = &self.docs[doc as usize].record.chains;
        Some((doc, labels.iter().position(|label| *label.id == chain.chain)? as u32))
    }

    fn leader_of(&self, chain: At) -> Slot {
        let node = self.seat(chain).node;
        let cluster = self.nodes[node as usize].cluster.as_ref();
        cluster.map_or(node, |cluster| self.node_slots[&cluster.leader().key()])
    }
}
