//! Keeping users' rulings applied.
//!
//! Rulings bear on each other only through a document, a cluster or a known entity that they both
//! touch. So a change has only the rulings that it reaches in that way judged anew. A ruling
//! within one entity, on documents that no other ruling names, bears on none.

use std::collections::BTreeSet;

use coreflow_core::correction::{Correction, Ruling};
use coreflow_core::keys::DocKey;
use hashbrown::{HashMap, HashSet};

use super::anchors::Anchors;
use super::must_link::Contradiction;
use super::table::{At, Slot, Table, Work};
use super::verdict::{self, Home, Origin};
use crate::record::Entry;

/// Something that a ruling touches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    Doc(DocKey),
    Node(Slot),
    Known(DocKey),
    /// The node of a ruling that bears on no other, but must notice if its cluster changes.
    Within(Slot),
}

/// A ruling as it was last judged.
#[derive(Default)]
struct Applied {
    sites: Vec<Site>,
    chains: Vec<At>,
    contradictions: Vec<Contradiction>,
}

#[derive(Default)]
pub struct Rulings {
    live: HashMap<DocKey, Ruling>,
    applied: HashMap<DocKey, Applied>,
    by_site: HashMap<Site, HashSet<DocKey>>,
    stale: Vec<DocKey>,
    homes: HashMap<At, Home>,
    /// By node: the nodes whose clusters a `same` has united with its own.
    unions: HashMap<Slot, Vec<Slot>>,
    /// By node: the known entity that a `same` has put its cluster in.
    adoptions: HashMap<Slot, DocKey>,
}

impl Rulings {
    pub fn home(&self, chain: At) -> Option<Home> {
        self.homes.get(&chain).copied()
    }

    pub fn united_with(&self, node: Slot) -> &[Slot] {
        self.unions.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn adopter(&self, node: Slot) -> Option<DocKey> {
        self.adoptions.get(&node).copied()
    }

    /// Takes what an id now stands for.
    pub fn update(&mut self, key: DocKey, entry: &Entry) {
        self.stale.extend(self.by_site.get(&Site::Doc(key)).into_iter().flatten());
        if self.live.remove(&key).is_some() {
            self.stale.push(key);
        }
        if let Some(Correction::Ruling(ruling)) = entry.correction() {
            for reference in &ruling.chains {
                self.by_site.entry(Site::Doc(DocKey::of(&reference.doc))).or_default().insert(key);
            }
            self.live.insert(key, ruling.clone());
            self.stale.push(key);
        }
    }

    /// Takes in an epoch's changes, and gives the contradictions that are new.
    pub fn apply(
        &mut self,
        table: &mut Table,
        anchors: &Anchors,
        work: &mut Work,
    ) -> Vec<Contradiction> {
        if self.stale.is_empty() && self.applied.is_empty() {
            return Vec::new();
        }
        let (keys, sites) = self.reach(table, anchors, work);
        let rulings = keys.iter().filter_map(|key| self.live.get(key));
        let new_sites: Vec<_> = rulings.map(|it| self.sites_of(it, table, anchors)).collect();
        let mut told = BTreeSet::new();
        for key in &keys {
            told.extend(self.unapply(*key, table, work));
        }
        for site in sites {
            let Site::Node(node) = site else { continue };
            if self.unions.remove(&node).is_some() {
                work.unsettled_nodes.push(node);
            }
            if self.adoptions.remove(&node).is_some() {
                unsettle_chains(node, table, work);
            }
        }

        let rulings: Vec<_> = keys.iter().filter_map(|key| self.live.get(key)).collect();
        let verdict = verdict::judge(&rulings, table, anchors);
        for (ruling, sites) in rulings.into_iter().zip(new_sites) {
            let key = DocKey::of(&ruling.id);
            let chains = ruling.chains.iter().filter_map(|it| table.locate(it)).collect();
            sites.iter().for_each(|&site| _ = self.by_site.entry(site).or_default().insert(key));
            self.applied.insert(key, Applied { sites, chains, contradictions: Vec::new() });
        }
        work.unsettled_docs.extend(verdict.homes.iter().map(|((doc, _), _)| doc));
        self.homes.extend(verdict.homes);
        for (one, other) in verdict.unions {
            self.unions.entry(one).or_default().push(other);
            self.unions.entry(other).or_default().push(one);
            work.unsettled_nodes.extend([one, other]);
        }
        for (node, known) in verdict.adoptions {
            if !self.adoptions.contains_key(&node) {
                for member in table.cluster_of(node) {
                    self.adoptions.insert(member, known);
                    unsettle_chains(member, table, work);
                }
            }
        }
        let mut new = Vec::new();
        for (key, contradiction) in verdict.contradictions {
            new.extend((!told.contains(&contradiction)).then(|| contradiction.clone()));
            self.applied.entry(key).or_default().contradictions.push(contradiction);
        }
        new.sort_unstable();
        new
    }

    /// The rulings that the epoch's changes bear on, and the sites that they touch or touched.
    fn reach(&mut self, table: &Table, anchors: &Anchors, work: &Work) -> (Vec<DocKey>, Vec<Site>) {
        let docs = work.unsettled_docs.iter().filter(|&&doc| table.docs.contains(doc as usize));
        let mut pending: Vec<_> = docs.map(|&doc| Site::Doc(table.doc_key(doc))).collect();
        pending.retain(|site| self.by_site.contains_key(site));
        let nodes = work.unsettled_nodes.iter();
        pending.extend(nodes.flat_map(|&node| [Site::Node(node), Site::Within(node)]));
        let mut queue = std::mem::take(&mut self.stale);
        let (mut keys, mut sites, mut clusters) = (HashSet::new(), HashSet::new(), HashSet::new());
        loop {
            if let Some(key) = queue.pop() {
                if keys.insert(key) {
                    let old = self.applied.get(&key).into_iter().flat_map(|old| old.sites.clone());
                    let new = self.live.get(&key).into_iter();
                    let all = old.chain(new.flat_map(|it| self.sites_of(it, table, anchors)));
                    pending.extend(all.filter(|site| !matches!(site, Site::Within(_))));
                }
            } else if let Some(site) = pending.pop() {
                if !sites.insert(site) {
                    continue;
                }
                queue.extend(self.by_site.get(&site).into_iter().flatten());
                if let Site::Node(node) = site
                    && clusters.insert(table.representative_of(node))
                {
                    pending.extend(table.cluster_of(node).into_iter().map(Site::Node));
                }
            } else {
                return (keys.into_iter().collect(), sites.into_iter().collect());
            }
        }
    }

    /// Gives the contradictions that the ruling had.
    fn unapply(&mut self, key: DocKey, table: &Table, work: &mut Work) -> Vec<Contradiction> {
        let Applied { sites, chains, contradictions } =
            self.applied.remove(&key).unwrap_or_default();
        for site in sites {
            let rulings = self.by_site.entry(site).or_default();
            rulings.remove(&key);
            if rulings.is_empty() {
                self.by_site.remove(&site);
            }
        }
        for chain in chains {
            self.homes.remove(&chain);
            work.unsettled_docs.extend(table.docs.contains(chain.0 as usize).then_some(chain.0));
        }
        contradictions
    }

    fn sites_of(&self, ruling: &Ruling, table: &Table, anchors: &Anchors) -> Vec<Site> {
        let docs = ruling.chains.iter().map(|reference| Site::Doc(DocKey::of(&reference.doc)));
        let chains = ruling.chains.iter().filter_map(|reference| table.locate(reference));
        let chains: Vec<_> = chains.collect();
        let is_alone =
            docs.clone().all(|doc| self.by_site.get(&doc).is_none_or(|all| all.len() == 1))
                && chains.is_sorted_by(|&one, &next| {
                    Origin::of(one, table, anchors) == Origin::of(next, table, anchors)
                });
        let entities = chains.into_iter().filter_map(|chain| {
            let node = table.assignment(chain).node;
            match anchors.of(chain) {
                // A chain that changes its anchor unsettles its document.
                Some(_) if is_alone => None,
                Some(anchor) => Some(Site::Known(anchor.known)),
                None if is_alone => Some(Site::Within(node)),
                None => Some(Site::Node(node)),
            }
        });
        docs.chain(entities).collect()
    }
}

fn unsettle_chains(node: Slot, table: &Table, work: &mut Work) {
    work.unsettled_docs.extend(table.nodes[node as usize].chains.iter().map(|&(doc, _)| doc));
}
