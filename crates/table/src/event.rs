//! The events of the output, as they are written.

use std::io::{self, Write};

use coreflow_resolve::CERTAIN;
use serde::{Serialize, Serializer};

use crate::ids::EntityId;
use crate::snapshot::Heading;

/// In thousandths; written as a share from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct Confidence(pub i16);

impl Serialize for Confidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f32(f32::from(self.0) / f32::from(CERTAIN))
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
        confidence: Confidence,
        #[serde(skip_serializing_if = "Option::is_none")]
        watch: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        known: Option<&'a str>,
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
        #[serde(flatten)]
        heading: &'a Heading,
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
    Alert(&'a Alert),
    /// Only on request: the whole table follows, in place of whatever a consumer holds.
    Snapshot {
        epoch: u64,
    },
    Epoch {
        epoch: u64,
        lines: u64,
    },
}

/// A document names someone who is watched.
#[derive(Clone, Debug, Serialize)]
pub struct Alert {
    pub epoch: u64,
    pub watch: String,
    pub doc: String,
    pub chain: Option<String>,
    pub entity: Option<EntityId>,
    pub name: String,
    pub score: Confidence,
    /// The listed name that fitted; none for a watch of chains.
    pub matched: Option<String>,
    pub reason: Reason,
    pub sentence: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub source: Option<String>,
    pub date: Option<String>,
    /// The document came in an earlier epoch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

/// What fitted the watch. The later is the better account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// The name stands in the text, where no chain was found.
    Text,
    Entity,
    Name,
}

impl Event<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }
}
