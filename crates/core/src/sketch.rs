//! A small sketch of a text, by which its copies and its later versions are recognised.
//!
//! A *shingle* is the 24 bytes from the start of a word. The sketch keeps the least hash of the
//! shingles in each of 32 bins (one-permutation MinHash). Sketches are stored, so a change here
//! needs a migration.

use serde::{Deserialize, Serialize};

use crate::shared::{digest, mix};

const BINS: usize = 32;
/// About four English words, or eight Chinese characters.
const SHINGLE_BYTES: usize = 24;
/// Of a run without spaces, as in Chinese or Thai, every character starts a shingle.
const LONGEST_WORD_BYTES: usize = 48;
const EMPTY: u16 = u16::MAX;
/// Texts are copies if so many of their bins agree. Those with half their shingles in common seldom do.
const COPY_SHARE: f32 = 0.65;
/// A text is another article if it has less than this share of an earlier one's shingles.
const VERSION_SHARE: f32 = 0.1;
/// So many bins must agree for two texts to have one [`Sketch::story`].
const STORY_BINS: usize = 8;
/// Of texts with 80% in common, 98% agree in one band of so many bins.
const BAND_BINS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch {
    bins: [u16; BINS],
    /// Less than [`SHINGLE_BYTES`] only if the whole text is.
    shingle_bytes: u8,
}

impl Sketch {
    /// The case of ASCII letters makes no difference.
    pub fn of(text: &str) -> Self {
        let text = text.trim();
        let shingle_bytes = text.len().min(SHINGLE_BYTES);
        let mut least = [u32::MAX; BINS];
        each_shingle(text, shingle_bytes, |bin, hash| least[bin] = least[bin].min(hash));
        let bins = least.map(|hash| if hash == u32::MAX { EMPTY } else { tag(hash) });
        Self { bins, shingle_bytes: shingle_bytes as u8 }
    }

    /// Whether a text is an edit of the sketched one, or has grown from it.
    pub fn recurs_in(&self, text: &str) -> bool {
        let mut found = [false; BINS];
        each_shingle(text.trim(), self.shingle_bytes.into(), |bin, hash| {
            found[bin] |= tag(hash) == self.bins[bin];
        });
        let found = found.iter().filter(|is_found| **is_found).count();
        found as f32 >= VERSION_SHARE * self.filled().count() as f32
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        let pairs = self.bins.iter().zip(&other.bins).filter(|pair| *pair != (&EMPTY, &EMPTY));
        let equal = pairs.clone().filter(|(one, other)| one == other).count();
        equal > 0 && equal as f32 >= COPY_SHARE * pairs.count() as f32
    }

    /// A hash that close copies share; `None` for an empty text.
    pub fn story(&self) -> Option<u64> {
        self.filled().next().map(|_| digest(self.filled().take(STORY_BINS)))
    }

    /// Keys under which most copies of the text meet it at least once.
    pub fn bands(&self) -> impl Iterator<Item = u64> {
        let bands = self.bins.as_chunks::<BAND_BINS>().0.iter();
        let filled = bands.filter(|band| **band != [EMPTY; BAND_BINS]);
        filled.map(|band| band.iter().fold(0, |key, &bin| key << 16 | u64::from(bin)))
    }

    fn filled(&self) -> impl Iterator<Item = u64> {
        let bins = (0..).zip(self.bins).filter(|(_, tag)| *tag != EMPTY);
        bins.map(|(bin, tag): (u64, _)| bin << 16 | u64::from(tag))
    }
}

/// The high bits of a bin's least hash are mostly zero, so the low ones stand for it.
fn tag(hash: u32) -> u16 {
    (hash as u16).min(EMPTY - 1)
}

fn each_shingle(text: &str, length: usize, mut visit: impl FnMut(usize, u32)) {
    let bytes = text.as_bytes();
    let mut add = |start: usize| {
        let hash = match bytes[start..].first_chunk() {
            Some(whole) if length == SHINGLE_BYTES => hash(whole),
            _ if length == 0 || start + length > bytes.len() => return,
            _ => hash(&std::array::from_fn(|at| if at < length { bytes[start + at] } else { 0 })),
        };
        visit((hash >> 32) as usize % BINS, hash as u32);
    };
    let mut start = 0;
    let mut end_word = |end: usize| {
        if end - start > LONGEST_WORD_BYTES {
            text[start..end].char_indices().for_each(|(at, _)| add(start + at));
        } else {
            add(start);
        }
        start = end + 1;
    };
    // Words are too short for a search to pay, so the spaces of a block are found at once.
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (block, first) in blocks.iter().chain([&last]).zip((0..).step_by(64)) {
        let mut spaces = spaces_of(block);
        while spaces != 0 {
            end_word(first + spaces.trailing_zeros() as usize);
            spaces &= spaces - 1;
        }
    }
    end_word(bytes.len());
}

/// A bit for each byte that is a space or a line feed.
#[inline]
fn spaces_of(block: &[u8; 64]) -> u64 {
    // The product moves the lowest bits of eight bytes into the highest byte.
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let flags = block.map(|byte| u8::from((byte == b' ') | (byte == b'\n')));
    flags.as_chunks().0.iter().rev().fold(0, |spaces, eight| spaces << 8 | gather(eight))
}

#[inline]
fn hash(shingle: &[u8; SHINGLE_BYTES]) -> u64 {
    const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);
    mix(shingle.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word) | LOWER_CASE))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn article(seed: u64, words: usize) -> String {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut word = || String::from_iter((0..random.usize(2..9)).map(|_| random.lowercase()));
        Vec::from_iter((0..words).map(|_| word())).join(" ")
    }

    #[test]
    fn a_story_under_another_header_is_a_copy_and_another_story_is_not() {
        for seed in 0..50 {
            let (story, other) = (article(seed, 400), article(seed + 100, 400));
            let copy = format!("{}\n{story}", article(seed + 200, 12));
            assert!(Sketch::of(&story).is_copy_of(&Sketch::of(&copy)));
            assert!(!Sketch::of(&story).is_copy_of(&Sketch::of(&other)));
            assert_ne!(Sketch::of(&story).story(), Sketch::of(&other).story());
        }
    }

    #[test]
    fn a_title_recurs_in_its_article_and_in_no_other() {
        for title in
            ["Ferry late", "Harbour board puts off its vote on the new quay", "港口董事会推迟表决"]
        {
            let sketch = Sketch::of(title);
            assert!(sketch.recurs_in(&format!("{title}\n{}", article(1, 900))));
            assert!(!sketch.recurs_in(&article(1, 900)));
        }
    }
}
