//! A small sketch of a text, by which copies of one story are recognised.

/// How many bytes of letters make a shingle: about three English words, or five Chinese characters.
const SHINGLE_BYTES: usize = size_of::<u128>();

/// One byte of the least hash in each of 32 bins (one-permutation MinHash). The share of equal
/// bytes in two sketches estimates the share of shingles that their texts have in common.
pub type Sketch = [u8; 32];

/// Spacing, ASCII punctuation and ASCII letter case make no difference. A text without letters has
/// no sketch. Sketches are stored, so a change here needs a migration.
pub fn sketch(text: &str) -> Option<Sketch> {
    let mut least = [u64::MAX; size_of::<Sketch>()];
    let mut add = |shingle: u128| {
        let hash = xxhash_rust::xxh3::xxh3_64(&shingle.to_le_bytes());
        let bin = &mut least[(hash >> 8) as usize % size_of::<Sketch>()];
        *bin = hash.min(*bin);
    };
    let (mut shingle, mut letters) = (0_u128, 0);
    for byte in text.bytes().filter(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric()) {
        shingle = shingle << 8 | u128::from(byte.to_ascii_lowercase());
        letters += 1;
        if letters >= SHINGLE_BYTES {
            add(shingle);
        }
    }
    if letters == 0 {
        return None;
    }
    add(shingle);
    // A short text leaves bins empty, and each of those borrows from the next that is not.
    Some(std::array::from_fn(|bin| {
        let onward = least.iter().cycle().skip(bin).take(least.len());
        let filled = onward.enumerate().find(|(_, hash)| **hash != u64::MAX);
        filled.map_or(0, |(distance, hash)| (hash >> distance) as u8)
    }))
}
