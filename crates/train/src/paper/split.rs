//! The entity-wise split of a gold corpus (§A.2).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use coreflow_core::document::Lang;

/// The third of the entities that is for development, given each chain's entity and language.
///
/// Cross-lingual entities and the others are each ranked by their number of chains, and the middle
/// one of every three is taken, so that both sides have frequent and rare entities alike.
pub fn development_entities<'a>(
    chains: impl Iterator<Item = (&'a str, Lang)>,
) -> BTreeSet<&'a str> {
    let mut entities = BTreeMap::<&str, (usize, BTreeSet<Lang>)>::new();
    for (entity, lang) in chains {
        let (chains, langs) = entities.entry(entity).or_default();
        *chains += 1;
        langs.insert(lang);
    }
    let rank = |(entity, (chains, langs)): (&'a str, (usize, BTreeSet<Lang>))| {
        (langs.len() > 1, Reverse(chains), xxh3_64(entity.as_bytes()), entity)
    };
    let mut ranked: Vec<_> = entities.into_iter().map(rank).collect();
    ranked.sort_unstable();
    let strata = ranked.chunk_by(|one, other| one.0 == other.0);
    strata.flat_map(|stratum| stratum.iter().skip(1).step_by(3)).map(|entity| entity.3).collect()
}
