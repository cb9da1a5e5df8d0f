//! A hash table that is built once and then read in place from a model's bytes.
//!
//! A slot holds a few bytes of its key, the *check*, and then the value. Collisions go to the next
//! free slot. Keys must be well-mixed hashes. Since they are not kept whole, a key that was never
//! stored now and then finds another's value; each layout says how often.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

/// How keys map to slots. Released model files depend on every detail of the three below.
pub trait Layout {
    type Key: Copy + Ord;
    const CHECK_BYTES: usize;
    /// The check of a free slot.
    const FREE: u32;
    /// Whether checks ascend through the table, so that a search can stop early and never wraps.
    const IS_SORTED: bool = false;

    fn check(key: Self::Key) -> u32;
    /// The slot at which the search for a key starts.
    fn home(key: Self::Key, slots: usize) -> usize;
    fn slots_for(entries: usize) -> usize;
}

/// 64-bit keys with a 32-bit check: about one false hit in a billion look-ups.
#[derive(Clone, Copy, Default)]
pub struct Check32;

/// 64-bit keys with a 16-bit check: about one false hit in ten thousand look-ups.
#[derive(Clone, Copy, Default)]
pub struct Check16;

/// 32-bit keys, kept whole and in order: as many false hits as keys collide.
#[derive(Clone, Copy, Default)]
pub struct Sorted32;

#[inline]
fn scale(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

impl Layout for Check32 {
    type Key = u64;
    const CHECK_BYTES: usize = 4;
    const FREE: u32 = 0;

    #[inline]
    fn check(key: u64) -> u32 {
        (key as u32).max(1)
    }

    #[inline]
    fn home(key: u64, slots: usize) -> usize {
        scale((key >> 32) as u32, slots)
    }

    fn slots_for(entries: usize) -> usize {
        entries * 4 / 3 + 1
    }
}

impl Layout for Check16 {
    type Key = u64;
    const CHECK_BYTES: usize = 2;
    const FREE: u32 = 0;

    #[inline]
    fn check(key: u64) -> u32 {
        u32::from(key as u16).max(1)
    }

    #[inline]
    fn home(key: u64, slots: usize) -> usize {
        Check32::home(key, slots)
    }

    fn slots_for(entries: usize) -> usize {
        entries * 3 / 2
    }
}

impl Layout for Sorted32 {
    type Key = u32;
    const CHECK_BYTES: usize = 4;
    const FREE: u32 = u32::MAX;
    const IS_SORTED: bool = true;

    #[inline]
    fn check(key: u32) -> u32 {
        key
    }

    /// The last slots are left for the entries that overflow.
    #[inline]
    fn home(key: u32, slots: usize) -> usize {
        scale(key, slots.saturating_sub(64))
    }

    fn slots_for(entries: usize) -> usize {
        entries * 5 / 4
    }
}

/// Maps keys to `WIDTH` bytes each. In a model file it is stored as its plain bytes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct StaticTable<'a, L, const WIDTH: usize> {
    #[serde(borrow)]
    bytes: &'a [u8],
    #[serde(skip)]
    layout: PhantomData<L>,
}

impl<'a, L: Layout, const WIDTH: usize> StaticTable<'a, L, WIDTH> {
    const SLOT_BYTES: usize = L::CHECK_BYTES + WIDTH;

    /// Reads what [`Self::build`] wrote.
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, layout: PhantomData }
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub fn get(&self, key: L::Key) -> Option<[u8; WIDTH]> {
        let home = L::home(key, self.bytes.len() / Self::SLOT_BYTES);
        let (before, after) = self.bytes.split_at(home * Self::SLOT_BYTES);
        let wanted = L::check(key);
        for slots in [after, if L::IS_SORTED { &[] } else { before }] {
            for slot in slots.chunks_exact(Self::SLOT_BYTES) {
                let mut check = [0; 4];
                check[..L::CHECK_BYTES].copy_from_slice(&slot[..L::CHECK_BYTES]);
                let check = u32::from_le_bytes(check);
                if check == L::FREE || L::IS_SORTED && check > wanted {
                    return None;
                } else if check == wanted {
                    return slot.last_chunk().copied();
                }
            }
        }
        None
    }

    /// Starts to fetch a key's slot from memory. Many slots are fetched at once in the time of one,
    /// which the branches of [`Self::get`] would prevent.
    #[inline]
    pub fn fetch(&self, key: L::Key) {
        let home = L::home(key, self.bytes.len() / Self::SLOT_BYTES);
        std::hint::black_box(self.bytes.get(home * Self::SLOT_BYTES).copied());
    }

    /// The bytes of a table. Of entries with one key, that with the least value stays.
    pub fn build(entries: impl IntoIterator<Item = (L::Key, [u8; WIDTH])>) -> Vec<u8> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.0);
        let mut size = L::slots_for(entries.len());
        let mut slots = Self::place(&entries, size);
        while L::IS_SORTED && slots.len() > size {
            size += 1 + size / 64;
            slots = Self::place(&entries, size);
        }
        // Entries that ran past the end wrap round to the first free slots.
        let overflow = slots.split_off(size);
        let free = slots.iter_mut().filter(|slot| slot.is_none());
        free.zip(overflow).for_each(|(slot, entry)| *slot = entry);

        let mut bytes = Vec::with_capacity(size * Self::SLOT_BYTES);
        for slot in slots {
            let (check, value) = slot.unwrap_or((L::FREE, [0; WIDTH]));
            bytes.extend(&check.to_le_bytes()[..L::CHECK_BYTES]);
            bytes.extend(value);
        }
        bytes
    }

    /// Puts each of the sorted entries at its home or just after it, even past the end.
    fn place(entries: &[(L::Key, [u8; WIDTH])], size: usize) -> Vec<Option<(u32, [u8; WIDTH])>> {
        let mut slots = Vec::with_capacity(size);
        for &(key, value) in entries {
            slots.resize(slots.len().max(L::home(key, size)), None);
            slots.push(Some((L::check(key), value)));
        }
        slots.resize(slots.len().max(size), None);
        slots
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds_what_was_stored<L: Layout>(mut key: impl FnMut() -> L::Key) {
        for count in (0..40_u16).chain([1000]) {
            let entries: Vec<_> = (0..count).map(|value| (key(), value.to_le_bytes())).collect();
            let bytes = StaticTable::<L, 2>::build(entries.clone());
            let table = StaticTable::<L, 2>::new(&bytes);
            assert!(entries.iter().all(|&(key, value)| table.get(key) == Some(value)), "{count}");
            assert_eq!(table.get(key()), None);
        }
    }

    #[test]
    fn every_layout_finds_what_was_stored_and_nothing_else() {
        let mut random = fastrand::Rng::with_seed(1);
        finds_what_was_stored::<Check32>(|| random.u64(..));
        finds_what_was_stored::<Check16>(|| random.u64(..));
        finds_what_was_stored::<Sorted32>(|| random.u32(..));
    }
}
