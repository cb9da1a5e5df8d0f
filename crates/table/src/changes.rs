//! What the table is told of an epoch.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use coreflow_core::body::{self, Guessed};
use coreflow_core::correction::{self, Correction, Reference};
use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_core::shared::Shared;
use coreflow_resolve::lists::Finding;
use coreflow_resolve::{Cluster, Placement, Record};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::ids::EntityId;

#[derive(Default)]
pub struct Changes {
    /// At most one for each id, in the order of their lines.
    pub updates: Vec<Update>,
    /// At most one for each chain. A new chain without one stays alone.
    pub placements: Vec<Placement>,
    /// Clusters that came (+1) and went (-1). A node in none is a cluster of its own.
    pub clusters: Vec<(Shared<Cluster>, isize)>,
    pub findings: Vec<Finding>,
    /// Those of the action that the epoch carries out.
    pub claims: Vec<Claim>,
    /// Under retention: the stream's time, and the oldest time that is kept.
    pub window: Option<[i64; 2]>,
}

/// What an id stands for from now on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Update {
    pub key: DocKey,
    pub entry: Entry,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Entry {
    Document(Live),
    Correction(#[serde(with = "correction::as_json")] Arc<Correction>),
    Absent,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Live {
    pub record: Arc<Record>,
    /// The indices of its ignored chains, in order.
    pub ignored: ThinVec<u32>,
    /// `None` if the table has this record already.
    pub body: Option<Body>,
    /// What retention goes by: its date, or the stream's time when an undated one came.
    pub time: Option<i64>,
    /// The document that it replaces was deleted first, in the same epoch.
    pub follows_delete: bool,
}

/// A whole document, on its way to wherever texts are kept.
#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    pub bytes: Arc<Vec<u8>>,
    pub is_sealed: bool,
    /// For a store's index of words.
    pub terms: Arc<str>,
}

impl Body {
    pub fn open(&self) -> Result<(Document, Guessed)> {
        if self.is_sealed { body::decode(&unseal(&self.bytes)?) } else { body::decode(&self.bytes) }
    }
}

/// A checksum, then an LZ4 block with its size in front.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    let block = lz4_flex::compress_prepend_size(bytes);
    [&xxh3_64(&block).to_le_bytes()[..], &block].concat()
}

pub fn unseal(sealed: &[u8]) -> Result<Vec<u8>> {
    let (checksum, block) = sealed.split_first_chunk().context("a value is cut short")?;
    ensure!(xxh3_64(block) == u64::from_le_bytes(*checksum), "a value fails its checksum");
    Ok(lz4_flex::decompress_size_prepended(block)?)
}

/// The entity that holds this chain is to have this id, whichever is larger. An id that has ended
/// may return in this way, in place of a new one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub entity: EntityId,
    pub chain: Reference,
}
