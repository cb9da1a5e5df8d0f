//! The feature templates of the 2011 paper's Table 2.
//!
//! Words are letters of one orthography. The low five bits of a byte name its letter, so ASCII
//! letters serve as they are.

use std::cmp::Ordering;

use smallvec::SmallVec;

const BIGRAMS: u32 = 32 * 32;
const BINS: u32 = 16;
const OVERLAP: u32 = 0;
const ONLY_E: u32 = BIGRAMS;
const ONLY_F: u32 = 2 * BIGRAMS;
const BIGRAM_DIFFERENCE: u32 = 3 * BIGRAMS;
const DICE: u32 = BIGRAM_DIFFERENCE + BINS;
const TRANSLATIONS: u32 = DICE + BINS;
const EDIT_DISTANCE: u32 = TRANSLATIONS + BINS;
const LENGTH_DIFFERENCE: u32 = EDIT_DISTANCE + BINS;
const LENGTH_SYMMETRY: u32 = LENGTH_DIFFERENCE + BINS;
const SINGLETONS: u32 = LENGTH_SYMMETRY + 3;
/// The number of features. Exactly one of `LENGTH_SYMMETRY` always fires, which serves as a bias.
pub const SIZE: usize = SINGLETONS as usize + 3;

/// Calls `emit` with each feature that fires for the words `e` and `f`, aligned by `pairs`.
pub fn features(e: &[&[u8]], f: &[&[u8]], pairs: &[(usize, usize)], mut emit: impl FnMut(u32)) {
    let [in_e, in_f] = [e, f].map(Bigrams::of);
    let mut counts = [0_usize; 2];
    for (side, (words, other, base)) in [(e, &in_f, ONLY_E), (f, &in_e, ONLY_F)].iter().enumerate()
    {
        for bigram in words.iter().flat_map(|word| bigrams(word)) {
            counts[side] += 1;
            if !other.contains(bigram) {
                emit(base + bigram);
            }
        }
    }
    let (mut dice, mut translations, mut edits) = (0.0, 0, 0);
    for (one, other) in pairs.iter().map(|&(i, j)| (e[i], f[j])) {
        let theirs = Bigrams::of(&[other]);
        let shared = bigrams(one).filter(|&bigram| theirs.contains(bigram));
        let shared = shared.map(|bigram| emit(OVERLAP + bigram)).count();
        dice += 2.0 * shared as f32 / (one.len() + other.len() + 2) as f32;
        let distance = levenshtein(one, other);
        translations += usize::from(distance > 3);
        edits += distance;
    }
    let bin = |value: usize| value.min(BINS as usize - 1) as u32;
    emit(BIGRAM_DIFFERENCE + bin(counts[0].abs_diff(counts[1])));
    emit(DICE + bin((10.0 * dice / e.len().max(f.len()) as f32) as usize));
    emit(TRANSLATIONS + bin(translations));
    emit(EDIT_DISTANCE + bin(edits));
    emit(LENGTH_DIFFERENCE + bin(e.len().abs_diff(f.len())));
    emit(match e.len().cmp(&f.len()) {
        Ordering::Less => LENGTH_SYMMETRY,
        Ordering::Equal => LENGTH_SYMMETRY + 1,
        Ordering::Greater => LENGTH_SYMMETRY + 2,
    });
    let singletons = [e.len() == 1, f.len() == 1, e.len() == 1 && f.len() == 1];
    (SINGLETONS..).zip(singletons).filter(|pair| pair.1).for_each(|pair| emit(pair.0));
}

pub fn levenshtein(one: &[u8], other: &[u8]) -> usize {
    if one == other {
        return 0;
    }
    // On the stack, where `strsim` would allocate for each pair of words.
    let mut row: SmallVec<[usize; 32]> = (1..=other.len()).collect();
    let mut distance = other.len();
    for (position, letter) in one.iter().enumerate() {
        let mut diagonal = position;
        distance = position + 1;
        for (above, theirs) in row.iter_mut().zip(other) {
            distance = (distance.min(*above) + 1).min(diagonal + usize::from(letter != theirs));
            diagonal = std::mem::replace(above, distance);
        }
    }
    distance
}

/// With the word's start and end as the letter 0.
fn bigrams(word: &[u8]) -> impl Iterator<Item = u32> {
    let mut bigram = 0;
    word.iter().chain(&[0]).map(move |letter| {
        bigram = (bigram << 5 | u32::from(letter & 31)) % BIGRAMS;
        bigram
    })
}

struct Bigrams([u32; 32]);

impl Bigrams {
    fn of(words: &[&[u8]]) -> Self {
        let mut set = [0; 32];
        for word in words {
            bigrams(word).for_each(|bigram| set[bigram as usize / 32] |= 1 << (bigram % 32));
        }
        Self(set)
    }

    fn contains(&self, bigram: u32) -> bool {
        self.0[bigram as usize / 32] & 1 << (bigram % 32) != 0
    }
}
