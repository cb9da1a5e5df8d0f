//! Large immutable values that are cheap to copy and compare.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A value that is compared by a hash of whatever determines it, so that arrangements sort and
/// cancel it without following the pointer.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shared<T> {
    fingerprint: u64,
    value: Arc<T>,
}

impl<T> Shared<T> {
    pub fn new(fingerprint: u64, value: T) -> Self {
        Self { fingerprint, value: Arc::new(value) }
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }
}

/// Hashes numbers in order, alike on every platform.
pub fn digest(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |seed, part| xxh3_64_with_seed(&part.to_le_bytes(), seed))
}

/// As [`digest`], but quicker and less thorough. Stored sketches depend on it.
#[inline]
pub fn mix(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0x243F_6A88_85A3_08D3, |hash, part| {
        let product = u128::from(hash ^ part) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}

/// Hashes bytes together with a number. The number is scrambled first: XXH3 combines its seed
/// with a short input by XOR, so nearby seeds and inputs would give equal hashes.
#[inline]
pub fn hash_under(number: u64, bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self { fingerprint: self.fingerprint, value: self.value.clone() }
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl<T> Eq for Shared<T> {}

impl<T> PartialOrd for Shared<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Shared<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.fingerprint.cmp(&other.fingerprint)
    }
}

impl<T> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}
