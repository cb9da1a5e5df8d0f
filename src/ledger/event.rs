//! The events of the output, as they are written.

use std::fmt;

use serde::{Serialize, Serializer};

/// An entity's lasting id, written as `e17`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u64);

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

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event<'a> {
    Assign {
        epoch: u64,
        doc: &'a str,
        chain: &'a str,
        entity: EntityId,
        #[serde(rename = "type")]
        entity_type: &'a str,
        name: &'a str,
        confidence: f32,
        #[serde(skip_serializing_if = "Option::is_none")]
        watch: Option<&'a str>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        mentions: &'a [[u32; 2]],
    },
    Retract {
        epoch: u64,
        doc: &'a str,
        chain: &'a str,
    },
    Entity {
        epoch: u64,
        entity: EntityId,
        #[serde(rename = "type")]
        entity_type: &'a str,
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        watch: Option<&'a str>,
    },
    Merge {
        epoch: u64,
        entity: EntityId,
        into: EntityId,
    },
    Split {
        epoch: u64,
        entity: EntityId,
        from: EntityId,
    },
    Epoch {
        epoch: u64,
        lines: u64,
    },
}
