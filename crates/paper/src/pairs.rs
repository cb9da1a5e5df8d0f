//! Which names match, kept up to date by comparing each new name with all others of its type.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Paper;
use super::names::Name;

/// Two names of one kind that match, for as long as both have chains.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Match {
    pub kind: u64,
    pub names: [u64; 2],
}

/// Several workers may each hold all names, and compare one share of the pairs.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: u64,
    pub of: u64,
}

impl Share {
    pub const ALL: Self = Self { index: 0, of: 1 };
}

/// By kind and id, each name with the number of its chains.
#[derive(Default)]
pub struct Pairs(HashMap<u64, HashMap<u64, (Name, isize)>>);

impl Pairs {
    /// Takes the names of chains that came (+1) and went (-1). Gives the new names' matches.
    pub fn update(
        &mut self,
        mut changes: Vec<(&Name, isize)>,
        paper: &Paper,
        share: Share,
    ) -> Vec<Match> {
        changes.sort_unstable_by_key(|(name, _)| name.id);
        let mut newcomers = Vec::new();
        for changes in changes.chunk_by(|one, other| one.0.id == other.0.id) {
            let (name, change) = (changes[0].0, changes.iter().map(|(_, diff)| diff).sum());
            let names = self.0.entry(name.kind).or_default();
            match names.get_mut(&name.id) {
                Some((_, chains)) if *chains + change == 0 => drop(names.remove(&name.id)),
                Some((_, chains)) => *chains += change,
                None if change > 0 => newcomers.push((name, change)),
                None => {}
            }
        }

        let mut matches = Vec::new();
        for (name, chains) in newcomers {
            let (names, new) = (self.0.entry(name.kind).or_default(), name.clone());
            for (old, _) in names.values() {
                if (new.id ^ old.id) % share.of == share.index
                    && paper.matcher.compare(&new, old).matches(&paper.settings)
                {
                    matches.push(Match { kind: name.kind, names: [new.id, old.id] });
                }
            }
            names.insert(name.id, (new, chains));
        }
        matches
    }
}
