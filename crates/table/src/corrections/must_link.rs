//! What a set of rulings says about chains, whether or not their documents are there.
//!
//! Every `different` stands. Each `same` is then taken in the order of the ids, and is set aside
//! whole if it would join two chains that are ruled different, or two known entities.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use coreflow_core::correction::{Correction, Reference, Statement};

/// Chains that must be one entity. It may be a single chain that only a `different` names.
pub struct MustLinkGroup<'a, Chain> {
    /// Sorted.
    pub chains: Vec<Chain>,
    /// The `different` rulings that name them. Two groups with one in common cannot link.
    pub differences: BTreeSet<&'a str>,
    /// The id of the known entity that holds some of them.
    pub known: Option<&'a str>,
    /// Whether a `different` ruling says that it is the one to move.
    pub is_doubted: bool,
}

/// A correction that cannot be obeyed in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contradiction {
    Different { same: String, different: String },
    AcrossKnown { same: String, known: [String; 2] },
    PinnedTwice { doc: String, chain: String, known: [String; 2] },
    Stale { id: String, doc: String, chain: String },
}

impl Contradiction {
    pub fn stale(id: &str, reference: &Reference) -> Self {
        let chain = reference.name.as_ref().unwrap_or(&reference.chain).clone();
        Self::Stale { id: id.into(), doc: reference.doc.clone(), chain }
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Different { same, different } => write!(
                out,
                "ruling {same:?} (same) contradicts ruling {different:?} (different), which stands"
            ),
            Self::AcrossKnown { same, known: [one, other] } => write!(
                out,
                "ruling {same:?} (same) is set aside: it would join the known entities {one:?} \
                 and {other:?}"
            ),
            Self::PinnedTwice { doc, chain, known: [holder, other] } => write!(
                out,
                "chain {chain:?} of {doc:?} is pinned by both {holder:?} and {other:?}; it goes \
                 to {holder:?}"
            ),
            Self::Stale { id, doc, chain } => {
                write!(out, "{id:?} has a stale reference: {doc:?} has no chain {chain:?}")
            }
        }
    }
}

/// The groups, in the order of their first chains, and the `same` rulings that were set aside.
///
/// `resolve` gives the chain that a reference means, and the id of its known entity.
pub fn groups<'a, Chain: Ord + Clone>(
    rulings: impl Iterator<Item = &'a Correction>,
    mut resolve: impl FnMut(&'a Reference) -> (Chain, Option<&'a str>),
) -> (Vec<MustLinkGroup<'a, Chain>>, Vec<(&'a Correction, Contradiction)>) {
    let is_same = |ruling: &Correction| matches!(ruling.says, Statement::Same(_));
    let mut rulings: Vec<_> = rulings.collect();
    rulings.sort_unstable_by_key(|ruling| (is_same(ruling), &ruling.id));

    let mut group_of = BTreeMap::<Chain, usize>::new();
    let mut groups: Vec<MustLinkGroup<Chain>> = Vec::new();
    let mut set_aside = Vec::new();
    for ruling in rulings {
        let mut named = BTreeSet::new();
        for reference in ruling.references() {
            let (chain, known) = resolve(reference);
            let group = *group_of.entry(chain.clone()).or_insert_with(|| {
                let (chains, differences) = (vec![chain], BTreeSet::new());
                groups.push(MustLinkGroup { chains, differences, known, is_doubted: false });
                groups.len() - 1
            });
            named.insert(group);
            if !is_same(ruling) {
                groups[group].differences.insert(&ruling.id);
                groups[group].is_doubted |= reference.doubt;
            }
        }
        if !is_same(ruling) {
            continue;
        }
        if let Some(obstacle) = obstacle(ruling, named.iter().map(|&group| &groups[group])) {
            set_aside.push((ruling, obstacle));
        } else if let Some(&largest) = named.iter().max_by_key(|&&group| groups[group].chains.len())
        {
            for other in named.into_iter().filter(|&group| group != largest) {
                let Ok([into, from]) = groups.get_disjoint_mut([largest, other]) else { continue };
                group_of.extend(from.chains.iter().map(|chain| (chain.clone(), largest)));
                into.chains.append(&mut from.chains);
                into.differences.extend(std::mem::take(&mut from.differences));
                into.known = into.known.or(from.known);
                into.is_doubted |= from.is_doubted;
            }
        }
    }
    groups.retain(|group| !group.chains.is_empty());
    groups.iter_mut().for_each(|group| group.chains.sort_unstable());
    groups.sort_unstable_by(|one, other| one.chains.cmp(&other.chains));
    (groups, set_aside)
}

fn obstacle<'a, Chain: 'a>(
    same: &Correction,
    groups: impl Iterator<Item = &'a MustLinkGroup<'a, Chain>> + Clone,
) -> Option<Contradiction> {
    let mut seen = BTreeSet::new();
    let mut differences = groups.clone().flat_map(|group| &group.differences);
    if let Some(&different) = differences.find(|&&id| !seen.insert(id)) {
        let (same, different) = (same.id.clone(), different.into());
        return Some(Contradiction::Different { same, different });
    }
    let mut known = BTreeSet::from_iter(groups.filter_map(|group| group.known)).into_iter();
    let known = [known.next()?.into(), known.next()?.into()];
    Some(Contradiction::AcrossKnown { same: same.id.clone(), known })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ruling(id: &str, same: bool, docs: &str) -> Correction {
        let reference =
            |doc: char| Reference { doc: doc.into(), chain: "c1".into(), name: None, doubt: false };
        let says = if same { Statement::Same } else { Statement::Different };
        Correction { id: id.into(), says: says(docs.chars().map(reference).collect()) }
    }

    /// Documents named in upper case are each in a known entity of their own.
    fn grouped(rulings: &[Correction]) -> (Vec<String>, Vec<&str>) {
        let (groups, set_aside) = groups(rulings.iter(), |Reference { doc, .. }| {
            (doc.as_str(), doc.starts_with(char::is_uppercase).then_some(doc.as_str()))
        });
        let groups = groups.iter().map(|group| group.chains.concat()).collect();
        (groups, set_aside.iter().map(|(ruling, _)| ruling.id.as_str()).collect())
    }

    #[test]
    fn same_is_transitive_until_it_meets_a_different() {
        let rulings = [ruling("2", true, "bc"), ruling("1", true, "ab"), ruling("3", false, "ac")];
        assert_eq!(grouped(&rulings[..2]), (vec!["abc".into()], vec![]));
        assert_eq!(grouped(&rulings), (vec!["ab".into(), "c".into()], vec!["2"]));
    }

    #[test]
    fn no_path_of_rulings_joins_two_known_entities() {
        let rulings = [ruling("1", true, "Ac"), ruling("2", true, "cB")];
        assert_eq!(grouped(&rulings), (vec!["Ac".into(), "B".into()], vec!["2"]));
    }
}
