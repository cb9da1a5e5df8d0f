//! The events of the output, as they are written.

use std::fmt;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use coreflow_cluster::CERTAIN;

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
    /// Only on request: the whole table follows, in place of whatever a consumer holds.
    Snapshot {
        epoch: u64,
    },
    Epoch {
        epoch: u64,
        lines: u64,
    },
}

impl Event<'_> {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }
}

#[cfg(feature = "sql")]
impl rusqlite::ToSql for EntityId {
    fn to_sql(&self, parameter: rusqlite::types::Assign) -> rusqlite::Result<()> {
        (self.0 as i64).to_sql(parameter)
    }
}

#[cfg(feature = "sql")]
impl rusqlite::types::FromSql for EntityId {
    fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
        Ok(Self(value.as_i64()? as u64))
    }
}
