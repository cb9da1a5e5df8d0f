//! Fixed-size keys for documents and their chains.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// A hash of a document's or ruling's id, wide enough to stand for it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[repr(Rust, packed(4))] // So that a chain's key needs no padding.
pub struct DocKey(u64, u64);

impl DocKey {
    pub fn of(id: &str) -> Self {
        let hash = xxh3_128(id.as_bytes());
        Self(hash as u64, (hash >> 64) as u64)
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let hash = u128::from_be_bytes(bytes);
        Self(hash as u64, (hash >> 64) as u64)
    }

    pub fn bytes(self) -> [u8; 16] {
        (u128::from(self.1) << 64 | u128::from(self.0)).to_be_bytes()
    }

    pub fn short(self) -> u64 {
        self.0
    }
}

/// A chain, by its position among its document's named chains.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ChainKey {
    pub doc: DocKey,
    pub index: u32,
}

impl ChainKey {
    pub const LAST: Self = Self { doc: DocKey(u64::MAX, u64::MAX), index: u32::MAX };
}
