//! What users say about the feed: rulings, known entities and names to ignore.

use serde::{Deserialize, Serialize};

use crate::entity_type::EntityType;

/// A line that holds no article but changes how articles are resolved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Correction {
    Ruling(Ruling),
    Known(KnownEntity),
    Ignore(IgnoredNames),
}

/// A user's verdict on some chains, which may not have arrived yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub id: String,
    /// Whether the chains are one entity, or each a different one.
    pub same: bool,
    pub chains: Vec<Reference>,
}

/// An entity that the user vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownEntity {
    pub id: String,
    /// Without one, it takes people, organisations and places of its name alike.
    pub entity_type: Option<EntityType>,
    /// Its display name.
    pub name: String,
    pub names: Vec<String>,
    /// Words that tell it from its namesakes.
    pub about: Option<String>,
    pub watch: bool,
    /// The chains that are pinned to it.
    pub chains: Vec<Reference>,
}

/// Chains with one of these names, in any inflection, are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IgnoredNames {
    pub id: String,
    pub names: Vec<String>,
}

/// A chain as a user refers to it. Its id is only a position, which an edit or another tagger may
/// give to somebody else, so a name goes before it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reference {
    pub doc: String,
    pub chain: String,
    #[serde(default)]
    pub name: Option<String>,
    /// In a `different` ruling, this is the chain that moves.
    #[serde(default)]
    pub doubt: bool,
}

impl Correction {
    pub fn id(&self) -> &str {
        match self {
            Self::Ruling(Ruling { id, .. })
            | Self::Known(KnownEntity { id, .. })
            | Self::Ignore(IgnoredNames { id, .. }) => id,
        }
    }

    pub fn id_mut(&mut self) -> &mut String {
        match self {
            Self::Ruling(Ruling { id, .. })
            | Self::Known(KnownEntity { id, .. })
            | Self::Ignore(IgnoredNames { id, .. }) => id,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Ruling(_) => "ruling",
            Self::Known(_) => "known",
            Self::Ignore(_) => "ignore",
        }
    }

    pub fn references(&self) -> &[Reference] {
        match self {
            Self::Ruling(Ruling { chains, .. }) | Self::Known(KnownEntity { chains, .. }) => chains,
            Self::Ignore(_) => &[],
        }
    }
}

impl KnownEntity {
    /// The display name, then the others.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.names).map(String::as_str)
    }
}

impl Reference {
    /// Its position among a document's chains, given as `(id, name)`; `None` if it is stale.
    ///
    /// An equal name wins, and among equal names the id. Failing that, it is the only chain whose
    /// name has the same words with some added or left off, as when a tagger takes in a given name.
    pub fn find<'a>(&self, chains: impl Iterator<Item = (&'a str, &'a str)>) -> Option<usize> {
        let mut chains = chains.enumerate();
        let Some(wanted) = &self.name else {
            return chains.find(|(_, (id, _))| *id == self.chain).map(|(position, _)| position);
        };
        let wanted = words(wanted);
        let (mut equal, mut overlapping) = (None, Vec::new());
        for (position, (id, name)) in chains {
            let name = words(name);
            if name == wanted && (equal.is_none() || id == self.chain) {
                equal = Some(position);
            } else if holds(&name, &wanted) || holds(&wanted, &name) {
                overlapping.push(position);
            }
        }
        equal.or(overlapping.first().copied().filter(|_| overlapping.len() == 1))
    }
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn holds(longer: &[String], part: &[String]) -> bool {
    !part.is_empty() && longer.windows(part.len()).any(|run| run == part)
}
