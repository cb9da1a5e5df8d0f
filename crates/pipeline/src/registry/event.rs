//! The events of the output, as they are written.

use std::fmt;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use coreflow_cluster::CERTAIN;
use coreflow_core::shared::digest;
use coreflow_formats::input::format_date;
use xxhash_rust::xxh3::xxh3_64;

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
        /// Among the document's named chains.
        #[serde(skip)]
        position: u32,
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
        #[serde(rename = "type")]
        entity_type: &'a str,
        name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        latin: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        watch: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        known: Option<&'a str>,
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
    Alert(Alert<'a>),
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
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Alert<'a> {
    pub epoch: u64,
    pub watch: &'a str,
    pub doc: &'a str,
    pub chain: &'a str,
    pub entity: EntityId,
    pub name: &'a str,
    pub score: Confidence,
    pub sentence: &'a str,
    pub title: Option<&'a str>,
    pub url: Option<&'a str>,
    pub source: Option<&'a str>,
    pub date: Option<Date>,
    /// The document came in an earlier epoch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

/// In seconds since 1970; written as input dates are.
#[derive(Clone, Copy, Debug)]
pub struct Date(pub i64);

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        format_date(self.0).serialize(serializer)
    }
}

/// What an `entity` event says of its entity.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub entity_type: &'a str,
    pub name: &'a str,
    pub latin: Option<&'a str>,
    pub watch: Option<&'a str>,
    pub known: Option<&'a str>,
}

impl<'a> Heading<'a> {
    pub fn event(self, epoch: u64, entity: EntityId) -> Event<'a> {
        let Self { entity_type, name, latin, watch, known } = self;
        Event::Entity { epoch, entity, entity_type, name, latin, watch, known }
    }

    pub(super) fn digest(self) -> u64 {
        let parts = [Some(self.entity_type), Some(self.name), self.latin, self.watch, self.known];
        digest(parts.map(|text| xxh3_64(text.unwrap_or("").as_bytes())))
    }
}

impl Event<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }
}
