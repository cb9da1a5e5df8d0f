//! The kinds of entity.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A type such as `PER`, in upper case. Chains are clustered within their type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EntityType {
    Person,
    Organisation,
    Location,
    /// Behind a thin pointer, since every chain holds its type twice.
    Other(Arc<String>),
}

impl EntityType {
    pub fn is_person_or_organisation(&self) -> bool {
        matches!(self, Self::Person | Self::Organisation)
    }

    /// What a name that a user lists without a type may be.
    pub const USUAL: [Self; 3] = [Self::Person, Self::Organisation, Self::Location];

    /// Reads a label in any letter case, with the long spellings that taggers use.
    pub fn parse(label: &str) -> Self {
        if let Some(usual) = Self::USUAL.into_iter().find(|usual| usual.as_str() == label) {
            return usual;
        }
        match label.trim().to_uppercase().as_str() {
            "PER" | "PERS" | "PERSON" => Self::Person,
            "ORG" | "ORGANIZATION" | "ORGANISATION" => Self::Organisation,
            "LOC" | "LOCATION" => Self::Location,
            other => Self::Other(Arc::new(other.into())),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Person => "PER",
            Self::Organisation => "ORG",
            Self::Location => "LOC",
            Self::Other(label) => label,
        }
    }
}

impl fmt::Display for EntityType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

impl Serialize for EntityType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for EntityType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|label| Self::parse(&label))
    }
}
