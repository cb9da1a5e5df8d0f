//! One copy of each value that many chains repeat, behind a thin pointer.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Enough that workers seldom wait for each other.
const SHARDS: usize = 256;

pub trait Internable: Eq + Sized + 'static {
    fn interner() -> &'static Interner<Self>;

    /// Well mixed, and equal for equal values.
    fn content_hash(&self) -> u64;
}

/// The values of one type. Those that nobody holds any more are dropped when a shard fills up.
pub struct Interner<Value>([Mutex<HashTable<Arc<Value>>>; SHARDS]);

impl<Value> Interner<Value> {
    pub const fn empty() -> Self {
        Self([const { Mutex::new(HashTable::new()) }; SHARDS])
    }
}

#[derive(PartialEq, Eq)]
pub struct Interned<Value>(Arc<Value>);

impl<Value: Internable> Interned<Value> {
    pub fn new(value: Value) -> Self {
        let hash = value.content_hash();
        Self::find(hash, |other| *other == value).unwrap_or_else(|| Self::add(hash, value))
    }

    /// Spares making a value that is there already. `hash` must be its [`Internable::content_hash`].
    pub fn find_or(
        hash: u64,
        is_it: impl Fn(&Value) -> bool,
        make: impl FnOnce() -> Value,
    ) -> Self {
        Self::find(hash, is_it).unwrap_or_else(|| Self::add(hash, make()))
    }

    fn find(hash: u64, is_it: impl Fn(&Value) -> bool) -> Option<Self> {
        Self::with_shard(hash, |shard| shard.find(hash, |value| is_it(value)).cloned().map(Self))
    }

    /// Two threads may each add one value. That costs a copy, and equality goes by content.
    fn add(hash: u64, value: Value) -> Self {
        let (value, rehash) = (Arc::new(value), |value: &Arc<Value>| value.content_hash());
        Self::with_shard(hash, |shard| {
            if shard.len() == shard.capacity() {
                shard.retain(|value| Arc::strong_count(value) > 1);
                shard.reserve(shard.len() / 2, rehash);
            }
            shard.insert_unique(hash, value.clone(), rehash);
        });
        Self(value)
    }

    fn with_shard<Out>(hash: u64, action: impl FnOnce(&mut HashTable<Arc<Value>>) -> Out) -> Out {
        // The table itself uses the lowest and the highest bits.
        let shard = &Value::interner().0[(hash >> 40) as usize % SHARDS];
        action(&mut shard.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Internable for Box<str> {
    fn interner() -> &'static Interner<Self> {
        static TEXTS: Interner<Box<str>> = Interner::empty();
        &TEXTS
    }

    fn content_hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.as_bytes())
    }
}

impl From<&str> for Interned<Box<str>> {
    fn from(text: &str) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        Self::find_or(hash, |other| **other == *text, || text.into())
    }
}

impl<Value> Deref for Interned<Value> {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl<Value> Clone for Interned<Value> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Value: Internable> Hash for Interned<Value> {
    fn hash<State: Hasher>(&self, state: &mut State) {
        state.write_u64(self.content_hash());
    }
}

impl<Value: fmt::Debug> fmt::Debug for Interned<Value> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl<Value: Serialize> Serialize for Interned<Value> {
    fn serialize<Writer: Serializer>(&self, writer: Writer) -> Result<Writer::Ok, Writer::Error> {
        self.0.serialize(writer)
    }
}

impl<'de, Value: Internable + Deserialize<'de>> Deserialize<'de> for Interned<Value> {
    fn deserialize<Reader: Deserializer<'de>>(reader: Reader) -> Result<Self, Reader::Error> {
        Value::deserialize(reader).map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_value_is_shared_and_the_others_do_not_pile_up() {
        let held = Interned::from("held");
        (0..200_000).for_each(|number| drop(Interned::from(&*number.to_string())));
        assert!(Arc::ptr_eq(&held.0, &Interned::from("held").0));
        let shards = &<Box<str>>::interner().0;
        assert!(shards.iter().map(|shard| shard.lock().unwrap().len()).sum::<usize>() < 5000);
    }
}
