//! A table from hashes to a few bytes, read in place from a model file.

use serde::{Deserialize, Serialize};

const GAP: u32 = u32::MAX;

/// Records of a 4-byte hash and `WIDTH` bytes, sorted by hash. Gaps keep each at the place that its
/// hash points to or just after it, so a look-up mostly reads one line of the cache.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Lookup<'a, const WIDTH: usize>(pub &'a [u8]);

impl<const WIDTH: usize> Lookup<'_, WIDTH> {
    /// Of entries with one hash, the least stays.
    pub fn pack(entries: impl IntoIterator<Item = (u32, [u8; WIDTH])>) -> Vec<u8> {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.0);
        let mut slots = entries.len() * 5 / 4;
        loop {
            let mut records = Vec::with_capacity(slots);
            for &entry in &entries {
                records.resize(records.len().max(home(entry.0, slots)), (GAP, [0; WIDTH]));
                records.push(entry);
            }
            if records.len() <= slots {
                records.resize(slots, (GAP, [0; WIDTH]));
                let bytes =
                    |(hash, value): &(u32, [u8; WIDTH])| [&hash.to_le_bytes()[..], value].concat();
                return records.iter().flat_map(bytes).collect();
            }
            slots += 1 + slots / 64;
        }
    }

    pub fn get(&self, hash: u32) -> Option<[u8; WIDTH]> {
        let start = home(hash, self.0.len() / (4 + WIDTH)) * (4 + WIDTH);
        let records = self.0[start..].chunks_exact(4 + WIDTH).filter_map(<[u8]>::split_first_chunk);
        let (found, value) = records
            .map(|(found, value)| (u32::from_le_bytes(*found), value))
            .find(|(found, _)| *found >= hash)?;
        value.first_chunk().copied().filter(|_| found == hash && found != GAP)
    }
}

/// The last slots are left for the records that overflow.
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots.saturating_sub(64) as u64) >> 32) as usize
}
