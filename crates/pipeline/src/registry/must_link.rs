//! What a set of rulings says about chains, whether or not their documents are there.
//!
//! Every `different` stands. Each `same` is then taken in the order of the ids, and is set aside
//! whole if it would join two chains that are ruled different.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use coreflow_core::correction::{Reference, Ruling};
use coreflow_core::keys::DocKey;

/// Chains that must be one entity. It may be a single chain that only a `different` names.
#[derive(Default)]
pub struct MustLinkGroup {
    /// Sorted.
    pub chains: Vec<Reference>,
    /// The `different` rulings that name them. Two must_link_groups with one in common must stay apart.
    pub differences: BTreeSet<DocKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contradiction {
    pub same: String,
    pub different: String,
}

impl fmt::Display for Contradiction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { same, different } = self;
        write!(
            out,
            "ruling {same:?} (same) contradicts ruling {different:?} (different), which stands"
        )
    }
}

/// The must_link_groups, in the order of their first chains.
pub fn groups<'a>(
    rulings: impl Iterator<Item = &'a Ruling>,
) -> (Vec<MustLinkGroup>, BTreeSet<Contradiction>) {
    let mut rulings: Vec<_> = rulings.collect();
    rulings.sort_unstable_by_key(|ruling| (ruling.same, &ruling.id));

    let mut group_of = BTreeMap::<&Reference, usize>::new();
    let mut drafts: Vec<(Vec<&Reference>, BTreeSet<&str>)> = Vec::new();
    let mut contradictions = BTreeSet::new();
    for ruling in rulings {
        let mut named = BTreeSet::new();
        for chain in &ruling.chains {
            named.insert(*group_of.entry(chain).or_insert_with(|| {
                drafts.push((vec![chain], BTreeSet::new()));
                drafts.len() - 1
            }));
        }
        if !ruling.same {
            for draft in named {
                drafts[draft].1.insert(&ruling.id);
            }
            continue;
        }
        let mut differences = BTreeSet::new();
        let mut all = named.iter().flat_map(|&draft| &drafts[draft].1);
        if let Some(&different) = all.find(|&&id| !differences.insert(id)) {
            contradictions
                .insert(Contradiction { same: ruling.id.clone(), different: different.into() });
        } else if let Some(&host) = named.iter().max_by_key(|&&draft| drafts[draft].0.len()) {
            for guest in named.into_iter().filter(|&draft| draft != host) {
                let (chains, _) = std::mem::take(&mut drafts[guest]);
                group_of.extend(chains.iter().map(|&chain| (chain, host)));
                drafts[host].0.extend(chains);
            }
            drafts[host].1 = differences;
        }
    }

    let drafts = drafts.into_iter().filter(|(chains, _)| !chains.is_empty());
    let mut must_link_groups: Vec<_> = drafts
        .map(|(mut chains, differences)| {
            chains.sort_unstable();
            MustLinkGroup {
                chains: chains.into_iter().cloned().collect(),
                differences: differences.into_iter().map(DocKey::of).collect(),
            }
        })
        .collect();
    must_link_groups.sort_unstable_by(|one, other| one.chains.cmp(&other.chains));
    (must_link_groups, contradictions)
}
