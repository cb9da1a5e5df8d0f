//! A hash table that is read straight from a model's bytes.

use std::collections::BTreeMap;

/// The low half of the key, then the value.
type Slot = [u8; 12];
const EMPTY: u32 = 0;

/// Maps well-mixed hashes to values, by linear probing. The high half of a key picks the slot and
/// only the low half is kept, so about one look-up in a billion finds a stranger's value.
#[derive(Clone, Copy)]
pub struct Frozen<'bytes>(&'bytes [Slot]);

impl<'bytes> Frozen<'bytes> {
    pub fn new(bytes: &'bytes [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub fn get(self, key: u64) -> Option<u64> {
        let (before, after) = self.0.split_at(home(key, self.0.len()));
        for &[a, b, c, d, value @ ..] in after.iter().chain(before) {
            match u32::from_le_bytes([a, b, c, d]) {
                EMPTY => break,
                found if found == check(key) => return Some(u64::from_le_bytes(value)),
                _ => {}
            }
        }
        None
    }
}

pub fn freeze(entries: &BTreeMap<u64, u64>) -> Vec<u8> {
    let mut slots = vec![Slot::default(); entries.len() * 4 / 3 + 1];
    for (&key, value) in entries {
        let mut index = home(key, slots.len());
        while slots[index][..4] != EMPTY.to_le_bytes() {
            index = (index + 1) % slots.len();
        }
        slots[index][..4].copy_from_slice(&check(key).to_le_bytes());
        slots[index][4..].copy_from_slice(&value.to_le_bytes());
    }
    slots.into_flattened()
}

fn home(key: u64, slots: usize) -> usize {
    (((key >> 32) * slots as u64) >> 32) as usize
}

fn check(key: u64) -> u32 {
    (key as u32).max(EMPTY + 1)
}
