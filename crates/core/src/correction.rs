//! The lines in which users say what they know and want. They serialise as they are written.

use serde::{Deserialize, Serialize};

use crate::entity_type::EntityType;

/// A line that holds no article.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub id: String,
    #[serde(flatten)]
    pub says: Statement,
}

/// The chains that it refers to may not have arrived yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Statement {
    /// A ruling that the chains are one entity.
    Same(Vec<Reference>),
    /// A ruling that each chain is a different entity.
    Different(Vec<Reference>),
    Known(Listed),
    Watch(Listed),
    Label(Label),
    /// Chains with one of these names, in any inflection, are left out.
    Ignore(Vec<String>),
    /// The entities of these chains are one, whatever earlier moves have done.
    Join(Vec<Reference>),
    Move(Move),
}

/// Someone whom the user vouches for, or watches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listed {
    /// Without one, it fits people, organisations and places of its name alike.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub entity_type: Option<EntityType>,
    /// Only a watch of chains may lack one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Names that are like its own, but somebody else's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not: Vec<String>,
    /// Words that tell it from its namesakes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Box<str>>,
    /// One or more, parted by `;`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub country: Option<Box<str>>,
    /// Whether a known entity is watched too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub watch: bool,
    /// Those pinned to a known entity, or those whose entity a watch follows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chains: Vec<Reference>,
}

/// The display name of the entity that holds most of these chains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub chains: Vec<Reference>,
}

/// Chains leave an entity, and others that are more like them than like the rest follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Move {
    pub chains: Vec<Reference>,
    /// Chains that stay, which stand for the entity that is left.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from: Vec<Reference>,
    /// Chains of the entity to go to. Without any, it is a new one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<Reference>,
    /// No other chain follows, now or later.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only: bool,
}

/// A chain as a user refers to it. Its id is only a position, which an edit or another tagger may
/// give to somebody else, so a name goes before it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reference {
    pub doc: String,
    pub chain: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// In a `different` ruling, this is the chain that moves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubt: bool,
}

impl Correction {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("strings and lists always serialise")
    }

    /// The field that says it.
    pub fn kind(&self) -> &'static str {
        match self.says {
            Statement::Same(_) => "same",
            Statement::Different(_) => "different",
            Statement::Known(_) => "known",
            Statement::Watch(_) => "watch",
            Statement::Label(_) => "label",
            Statement::Ignore(_) => "ignore",
            Statement::Join(_) => "join",
            Statement::Move(_) => "move",
        }
    }

    pub fn is_ruling(&self) -> bool {
        matches!(self.says, Statement::Same(_) | Statement::Different(_))
    }

    /// Whether it has a part in the partition, beyond leaving chains out.
    pub fn places_chains(&self) -> bool {
        !matches!(self.says, Statement::Watch(_) | Statement::Label(_) | Statement::Ignore(_))
    }

    pub fn listed(&self) -> Option<&Listed> {
        match &self.says {
            Statement::Known(listed) | Statement::Watch(listed) => Some(listed),
            _ => None,
        }
    }

    pub fn known(&self) -> Option<&Listed> {
        if let Statement::Known(known) = &self.says { Some(known) } else { None }
    }

    pub fn watched(&self) -> Option<&Listed> {
        self.listed().filter(|listed| listed.watch || self.known().is_none())
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> + Clone {
        let lists: [&[Reference]; 3] = match &self.says {
            Statement::Same(chains)
            | Statement::Different(chains)
            | Statement::Join(chains)
            | Statement::Known(Listed { chains, .. })
            | Statement::Watch(Listed { chains, .. })
            | Statement::Label(Label { chains, .. }) => [chains, &[], &[]],
            Statement::Move(Move { chains, from, to, .. }) => [chains, from, to],
            Statement::Ignore(_) => [&[]; 3],
        };
        lists.into_iter().flatten()
    }

    /// The names that it holds, but for those of its chains.
    pub fn names(&self) -> Vec<&str> {
        match &self.says {
            Statement::Known(listed) | Statement::Watch(listed) => listed.all_names().collect(),
            Statement::Label(label) => vec![&label.name],
            Statement::Ignore(names) => names.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}

impl Listed {
    /// The display name, then the others.
    pub fn all_names(&self) -> impl Iterator<Item = &str> + Clone {
        let names = std::iter::once(&self.name).chain(&self.names);
        names.map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The types of the chains that it may fit.
    pub fn types(&self) -> &[EntityType] {
        self.entity_type.as_ref().map_or(&EntityType::USUAL, std::slice::from_ref)
    }

    /// Whether anything but its name says who it is.
    pub fn has_context(&self) -> bool {
        self.about.is_some() || !self.chains.is_empty()
    }
}

impl Reference {
    /// Its position among a document's chains, given as `(id, name)`; `None` if it is stale.
    pub fn find<'a>(&self, chains: impl Iterator<Item = (&'a str, &'a str)>) -> Option<usize> {
        match &self.name {
            Some(name) => find_by_name((&self.chain, name), chains),
            None => chains.into_iter().position(|(id, _)| id == self.chain),
        }
    }
}

/// The position of the chain that was once known by this id and name.
///
/// An equal name wins, and among equal names the id. Failing that, it is the only chain whose
/// name has the same words with some added or left off, as when a tagger takes in a given name.
pub fn find_by_name<'a>(
    (wanted_id, wanted): (&str, &str),
    chains: impl Iterator<Item = (&'a str, &'a str)>,
) -> Option<usize> {
    let chains: Vec<_> = chains.collect();
    if let Some(unchanged) = chains.iter().position(|chain| *chain == (wanted_id, wanted)) {
        return Some(unchanged);
    }
    let wanted = words(wanted);
    let (mut equal, mut overlapping) = (None, Vec::new());
    for (position, (id, name)) in chains.into_iter().enumerate() {
        let name = words(name);
        if name == wanted && (equal.is_none() || id == wanted_id) {
            equal = Some(position);
        } else if holds(&name, &wanted) || holds(&wanted, &name) {
            overlapping.push(position);
        }
    }
    equal.or(overlapping.first().copied().filter(|_| overlapping.len() == 1))
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn holds(longer: &[String], part: &[String]) -> bool {
    !part.is_empty() && longer.windows(part.len()).any(|run| run == part)
}

/// For `#[serde(with)]`: binary formats cannot hold fields that are flattened or left out.
pub mod as_json {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    use super::Correction;

    pub fn serialize<S: Serializer>(line: &Arc<Correction>, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&line.to_json())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Arc<Correction>, D::Error> {
        serde_json::from_str(&String::deserialize(input)?).map_err(serde::de::Error::custom)
    }
}
