//! The numbers by which documents, chains and entities go. None is ever used again.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A version of a document, numbered in the order of arrival.
pub type Slot = u64;

/// A chain: its document's slot and its index there. Chains are ordered as they came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct At(u64);

impl At {
    /// More than the chains that a document may have.
    const INDEX_BITS: u32 = 16;

    pub fn new(slot: Slot, index: usize) -> Self {
        Self(slot << Self::INDEX_BITS | index as u64)
    }

    pub fn slot(self) -> Slot {
        self.0 >> Self::INDEX_BITS
    }

    pub fn index(self) -> usize {
        (self.0 % (1 << Self::INDEX_BITS)) as usize
    }

    pub(crate) fn number(self) -> u64 {
        self.0
    }
}

/// An entity's lasting id, written as `e17`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u64);

impl EntityId {
    /// Stands for no entity.
    pub const NONE: Self = Self(0);

    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let number = text.strip_prefix(['e', 'E']).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| {
            format!("{text:?} is not an entity's id, such as e17; search finds one by name")
        })
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "e{}", self.0)
    }
}

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for EntityId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
