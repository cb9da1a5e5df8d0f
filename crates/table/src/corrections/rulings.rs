//! Where `same` and `different` rulings put their chains.
//!
//! `same` unites the whole entities of its chains; where they differ in type, or hold chains that
//! are ruled different, it moves only the chains that it names. `different` takes the doubted
//! chain, or else the one with the weaker name, out of the entity.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use coreflow_core::correction::{Correction, Reference};
use hashbrown::HashMap;

use super::must_link;
use super::parts::{Part, Parts};
use crate::ids::At;

/// Chains that must be one entity, the strongest first, with the `different` rulings on them.
pub struct Group<'a> {
    chains: Vec<At>,
    differences: BTreeSet<&'a str>,
}

impl<'a> Parts<'a> {
    /// Gives the groups of chains that the rulings name, the strongest first.
    pub(super) fn unite_same(
        &mut self,
        lines: impl Iterator<Item = &'a Arc<Correction>>,
    ) -> Vec<Group<'a>> {
        let (table, snapshot) = (self.table, &self.table.snapshot);
        // A chain goes by its document's id and its own, then by the name that was not found.
        let resolve = |reference: &'a Reference| match snapshot.locate(reference) {
            None => ((&*reference.doc, &*reference.chain, reference.name.as_deref(), None), None),
            Some(chain) => {
                let id = snapshot.record(chain).chain_id(chain.index());
                (
                    (&*reference.doc, id, None, Some(chain)),
                    self.known(self.of(chain)).map(|it| &*it.id),
                )
            }
        };
        let rulings = lines.map(|line| &**line).filter(|line| line.is_ruling());
        let (groups, set_aside) = must_link::groups(rulings, resolve);
        set_aside
            .into_iter()
            .for_each(|(line, contradiction)| self.contradict(line, contradiction));
        let strength = |chain: At| {
            let is_known = self.known(self.of(chain)).is_some();
            (self.pinned.contains(&chain), is_known, table.nodes[self.node_of(chain)].rank())
        };
        let live = groups.into_iter().filter_map(|group| {
            let mut chains: Vec<_> = group.chains.iter().filter_map(|named| named.3).collect();
            chains.sort_by_key(|&chain| Reverse(strength(chain)));
            let strongest = strength(*chains.first()?);
            let merit = Reverse((strongest.0, !group.is_doubted, strongest));
            Some((merit, Group { chains, differences: group.differences }))
        });
        let mut live: Vec<_> = live.collect();
        live.sort_by_key(|(merit, _)| *merit);
        let groups: Vec<_> = live.into_iter().map(|(_, group)| group).collect();
        self.unite_groups(&groups);
        groups
    }

    fn unite_groups(&mut self, groups: &[Group<'a>]) {
        let entity_type = |chain: At| self.table.snapshot.name(chain).entity_type();
        let mut differences = HashMap::<Part, BTreeSet<&str>>::new();
        for group in groups {
            for &chain in &group.chains {
                differences.entry(self.of(chain)).or_default().extend(&group.differences);
            }
        }
        for Group { chains, .. } in groups {
            for &other in
                chains[1..].iter().filter(|&&it| entity_type(it) == entity_type(chains[0]))
            {
                let sides = [chains[0], other].map(|chain| self.of(chain));
                let may_unite = sides[0] != sides[1]
                    && differences[&sides[0]].is_disjoint(&differences[&sides[1]]);
                if let Some(united) = may_unite.then(|| self.unite(sides[0], sides[1])).flatten() {
                    let [mut one, mut other] =
                        sides.map(|it| differences.remove(&it).unwrap_or_default());
                    one.append(&mut other);
                    differences.insert(united, one);
                }
            }
        }
        for Group { chains, .. } in groups {
            let part = self.of(chains[0]);
            for &chain in chains {
                if self.of(chain) != part {
                    self.put_chain(chain, part);
                }
            }
        }
    }

    pub(super) fn keep_different(&mut self, groups: &[Group<'a>]) {
        // By a part and a ruling: the group that may stay there.
        let mut holders = HashMap::<(Part, &str), usize>::new();
        for (number, group) in groups.iter().enumerate().filter(|it| !it.1.differences.is_empty()) {
            let mut own = None;
            for &chain in &group.chains {
                let part = self.of(chain);
                let places = group.differences.iter().map(|&ruling| (part, ruling));
                if places.clone().all(|place| holders.get(&place).is_none_or(|it| *it == number)) {
                    holders.extend(places.map(|place| (place, number)));
                } else {
                    let own = *own.get_or_insert_with(|| self.add(None));
                    self.put_chain(chain, own);
                }
            }
        }
    }
}
