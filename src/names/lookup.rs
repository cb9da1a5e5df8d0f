//! A table from hashes to a few bytes, read in place from a model file.

use serde::{Deserialize, Serialize};

/// Records of a 4-byte hash and `WIDTH` bytes, sorted by hash.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Lookup<'a, const WIDTH: usize>(pub &'a [u8]);

impl<const WIDTH: usize> Lookup<'_, WIDTH> {
    /// Of entries with one hash, the least stays.
    pub fn pack(entries: impl IntoIterator<Item = (u32, [u8; WIDTH])>) -> Vec<u8> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.0);
        entries.iter().flat_map(|(hash, value)| [&hash.to_le_bytes()[..], value].concat()).collect()
    }

    pub fn get(&self, hash: u32) -> Option<[u8; WIDTH]> {
        let count = self.0.len() / (4 + WIDTH);
        let record = |position: usize| self.0[position * (4 + WIDTH)..].split_first_chunk::<4>();
        let hash_at = |position: usize| record(position).map(|found| u32::from_le_bytes(*found.0));
        // Hashes are spread evenly, so a hash says nearly where it lies, and a miss how far off.
        let place = |hash: u32| ((u64::from(hash) * count as u64) >> 32) as usize;
        let mut position = place(hash);
        for _ in 0..2 {
            position = (position + place(hash)).saturating_sub(place(hash_at(position)?));
            position = position.min(count.checked_sub(1)?);
        }
        while position > 0 && hash_at(position)? > hash {
            position -= 1;
        }
        while position + 1 < count && hash_at(position)? < hash {
            position += 1;
        }
        record(position).filter(|_| hash_at(position) == Some(hash))?.1.first_chunk().copied()
    }
}
