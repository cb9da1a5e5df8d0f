//! Where a set of rulings puts its chains.
//!
//! `same` unites the whole entities of its chains; where they differ in type, or hold chains that
//! are ruled different, it moves only the chains that it names. `different` takes the doubted
//! chain, or else the one with the weaker name, out of the entity. A pinned chain never moves.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use coreflow_core::correction::{Reference, Ruling};
use coreflow_core::disjoint_sets::DisjointSets;
use coreflow_core::keys::DocKey;
use hashbrown::{HashMap, HashSet};

use super::anchors::Anchors;
use super::must_link::{self, Contradiction, MustLinkGroup};
use super::table::{At, Group, Slot, Table};

/// Where a chain is to be.
#[derive(Clone, Copy)]
pub enum Home {
    WithNode(Slot),
    Known(DocKey),
    Group(Slot),
}

/// The entity that a chain would be in without rulings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// By its representative.
    Cluster(Slot),
    Known(DocKey),
}

#[derive(Default)]
pub struct Verdict {
    pub homes: Vec<(At, Home)>,
    /// Pairs of nodes whose clusters become one entity.
    pub unions: Vec<(Slot, Slot)>,
    /// Nodes whose clusters join a known entity.
    pub adoptions: Vec<(Slot, DocKey)>,
    /// Each with its ruling's key.
    pub contradictions: Vec<(DocKey, Contradiction)>,
}

/// A chain by its document's id and its own, then by the name that was not found, if it is stale.
type Named<'a> = (&'a str, &'a str, Option<&'a str>, Option<At>);

/// The origins as `same` rulings unite them.
struct Unions<'a> {
    numbers: HashMap<Origin, usize>,
    sets: DisjointSets,
    /// By set: the `different` rulings on its chains, and its known entity.
    marks: Vec<(BTreeSet<&'a str>, Option<DocKey>)>,
}

pub fn judge(rulings: &[&Ruling], table: &mut Table, anchors: &Anchors) -> Verdict {
    let mut verdict = Verdict::default();
    let mut own_groups = Vec::new();
    place(rulings, table, anchors, &mut verdict, &mut own_groups);
    for chains in own_groups {
        let group = Home::Group(table.groups.insert(Group::default()) as Slot);
        verdict.homes.extend(chains.into_iter().map(|chain| (chain, group)));
    }
    verdict
}

/// Leaves the chains that cannot stay in any entity in `own_groups`.
fn place<'a>(
    rulings: &[&'a Ruling],
    table: &'a Table,
    anchors: &'a Anchors,
    verdict: &mut Verdict,
    own_groups: &mut Vec<Vec<At>>,
) {
    let mut found = Vec::new();
    let resolve = |ruling: &'a Ruling, reference: &'a Reference| -> (Named<'a>, _) {
        let Some(chain) = table.locate(reference) else {
            if table.doc_slots.contains_key(&DocKey::of(&reference.doc)) && reference.name.is_some()
            {
                found.push((ruling, Contradiction::stale(&ruling.id, reference)));
            }
            return ((&reference.doc, &reference.chain, reference.name.as_deref(), None), None);
        };
        let known = anchors.of(chain).map(|anchor| &*anchors.entity(anchor.known).id);
        ((&reference.doc, table.label(chain).id(), None, Some(chain)), known)
    };
    let (groups, set_aside) = must_link::groups(rulings.iter().copied(), resolve);
    let found = found.into_iter().chain(set_aside);
    verdict.contradictions.extend(found.map(|(ruling, it)| (DocKey::of(&ruling.id), it)));

    // In a group, and among groups, the strongest chain comes first and decides.
    let is_pinned = |chain: At| anchors.of(chain).is_some_and(|anchor| anchor.is_pinned);
    let strength =
        |chain: At| (is_pinned(chain), anchors.of(chain).is_some(), table.assignment(chain).rank);
    let mut live: Vec<(&MustLinkGroup<Named>, Vec<At>)> = Vec::new();
    for group in &groups {
        let mut chains: Vec<_> = group.chains.iter().filter_map(|named| named.3).collect();
        chains.sort_by_key(|&chain| Reverse(strength(chain)));
        live.extend((!chains.is_empty()).then_some((group, chains)));
    }
    live.sort_by_key(|(group, chains)| {
        Reverse((is_pinned(chains[0]), !group.is_doubted, strength(chains[0])))
    });

    let node = |chain: At| table.assignment(chain).node;
    let origin = |chain: At| Origin::of(chain, table, anchors);
    let mut unions =
        Unions { numbers: HashMap::new(), sets: DisjointSets::new(0), marks: Vec::new() };
    for (group, chains) in &live {
        for &chain in chains {
            let set = unions.set_of(origin(chain));
            unions.marks[set].0.extend(&group.differences);
        }
    }
    for (_, chains) in &live {
        let host = chains[0];
        for &guest in &chains[1..] {
            if table.label(host).entity_type == table.label(guest).entity_type
                && unions.unite(origin(host), origin(guest))
                && anchors.of(host).is_none()
            {
                verdict.unions.push((node(host), node(guest)));
            }
        }
    }

    let mut present = HashMap::<usize, HashSet<DocKey>>::new();
    for (group, chains) in live {
        for &chain in chains.iter().filter(|&&chain| anchors.of(chain).is_none()) {
            let set = unions.set_of(origin(chain));
            verdict.adoptions.extend(unions.marks[set].1.map(|known| (node(chain), known)));
        }
        // Like a ruling, a document that two groups share keeps them apart.
        let rulings = group.differences.iter().map(|id| DocKey::of(id));
        let marks: Vec<_> =
            rulings.chain(chains.iter().map(|&(doc, _)| table.doc_key(doc))).collect();
        let present = present.entry(unions.set_of(origin(chains[0]))).or_default();
        if is_pinned(chains[0]) || !marks.iter().any(|mark| present.contains(mark)) {
            present.extend(marks);
            let home = match origin(chains[0]) {
                Origin::Known(known) => Home::Known(known),
                Origin::Cluster(_) => Home::WithNode(node(chains[0])),
            };
            verdict.homes.extend(chains.into_iter().map(|chain| (chain, home)));
        } else {
            own_groups.push(chains);
        }
    }
}

impl Origin {
    pub fn of(chain: At, table: &Table, anchors: &Anchors) -> Self {
        match anchors.of(chain) {
            Some(anchor) => Self::Known(anchor.known),
            None => Self::Cluster(table.representative_of(table.assignment(chain).node)),
        }
    }
}

impl Unions<'_> {
    fn set_of(&mut self, origin: Origin) -> usize {
        let number = *self.numbers.entry(origin).or_insert_with(|| {
            let known = if let Origin::Known(known) = origin { Some(known) } else { None };
            self.marks.push((BTreeSet::new(), known));
            self.sets.push()
        });
        self.sets.root(number)
    }

    fn unite(&mut self, one: Origin, other: Origin) -> bool {
        let mut sets = [self.set_of(one), self.set_of(other)];
        sets.sort_by_key(|&set| Reverse(self.marks[set].0.len()));
        let Ok([larger, smaller]) = self.marks.get_disjoint_mut(sets) else { return false };
        if larger.1.and(smaller.1).is_some() || !larger.0.is_disjoint(&smaller.0) {
            return false;
        }
        larger.0.extend(std::mem::take(&mut smaller.0));
        larger.1 = larger.1.or(smaller.1);
        self.sets.merge_into(sets[0], sets[1])
    }
}
