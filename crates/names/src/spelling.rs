//! Whether two words are one word: an edit distance whose every step has a learnt weight.
//!
//! Each pair of scripts has its own weights. The best path's sum is a logit, in 64ths.

use crate::sounds::{LONGEST_WORD, Writing};
use coreflow_core::shared::hash_under;

pub const UNIT: i16 = 64;
/// For leaving out a prefix or a case ending.
const CUT: i16 = UNIT / 2;
const FAR: i16 = -8000;

/// Each is 32 by 32 sounds; those with `B` hold for the second word what the one above holds for
/// the first.
#[derive(Clone, Copy)]
pub enum Plane {
    Swap,
    /// A sound dropped, by the sound before it.
    After,
    AfterB,
    /// By the sound after it.
    Before,
    BeforeB,
    /// By the other word's latest sound.
    Against,
    AgainstB,
    Firsts,
    Lasts,
}

pub const PLANE: usize = 32 * 32;
pub const TABLE: usize = (Plane::Lasts as usize + 1) * PLANE;
pub const WEIGHTS: usize = TABLE * Writing::COUNT * (Writing::COUNT + 1) / 2;

/// A word and the ways it may be cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelt<'a> {
    pub writing: Writing,
    pub sounds: &'a [u8],
    /// Bit n: the first n sounds may be a prefix.
    pub prefixes: u8,
    /// Bit n: the last n sounds may be an ending.
    pub endings: u8,
}

impl<'a> Spelt<'a> {
    pub fn starts(&self) -> impl DoubleEndedIterator<Item = usize> + Clone + use<> {
        bits(self.prefixes | 1)
    }

    /// Longest first.
    pub fn ends(&self) -> impl DoubleEndedIterator<Item = usize> + Clone + use<> {
        let length = self.sounds.len();
        bits(self.endings | 1).map(move |cut| length - cut)
    }

    /// Without its longest prefix and ending.
    pub fn stem(&self) -> &'a [u8] {
        // A prefix of one letter is seldom one.
        &self.sounds[(self.prefixes & !2).checked_ilog2().unwrap_or(0) as usize..self.stem_end()]
    }

    /// Without its first sounds, unless fewer than three would be left.
    pub fn after(self, start: usize) -> Self {
        if start == 0 || start + 3 > self.stem_end() {
            return self;
        }
        Self { sounds: &self.sounds[start..], prefixes: 0, ..self }
    }

    pub fn stem_end(&self) -> usize {
        self.sounds.len() - self.endings.checked_ilog2().unwrap_or(0) as usize
    }

    pub fn hash(&self) -> u64 {
        let seed = [self.writing as u8, self.prefixes, self.endings, 0];
        hash_under(u32::from_le_bytes(seed).into(), self.sounds)
    }

    /// The sound at a position counted from 1, or 0 outside the word.
    fn at(&self, position: usize) -> usize {
        self.sounds.get(position.wrapping_sub(1)).map_or(0, |sound| usize::from(sound & 31))
    }
}

fn bits(mask: u8) -> impl DoubleEndedIterator<Item = usize> + Clone {
    (0..8 - mask.leading_zeros() as usize).filter(move |bit| mask >> bit & 1 == 1)
}

pub fn table_start(one: Writing, other: Writing) -> usize {
    let (low, high) = (one.min(other) as usize, one.max(other) as usize);
    (high * (high + 1) / 2 + low) * TABLE
}

pub fn cell(plane: Plane, row: usize, column: usize) -> usize {
    plane as usize * PLANE + (row & 31) * 32 + (column & 31)
}

/// The logit that two words are one, and how many sounds of each that took in.
pub fn score(weights: &[[u8; 2]], one: Spelt, other: Spelt) -> (i16, [usize; 2]) {
    if other < one {
        let (score, [j, i]) = score(weights, other, one);
        return (score, [i, j]);
    }
    Lattice::new(weights, one, other).best()
}

/// As `score`, for whole words, with the indices of the weights that were added up.
pub fn trace(weights: &[[u8; 2]], one: Spelt, other: Spelt, used: &mut Vec<usize>) -> i16 {
    let (a, b) = (one.min(other), one.max(other));
    let lattice = Lattice::new(weights, a, b);
    let (score, [mut i, mut j]) = lattice.best();
    used.clear();
    used.extend([cell(Plane::Firsts, a.at(1), b.at(1)), cell(Plane::Lasts, a.at(i), b.at(j))]);
    while i + j > 0 {
        let here = lattice.sums[i][j];
        let swap = cell(Plane::Swap, a.at(i), b.at(j));
        let drop_a = [
            cell(Plane::After, a.at(i), a.at(i.wrapping_sub(1))),
            cell(Plane::Before, a.at(i), a.at(i + 1)),
            cell(Plane::Against, a.at(i), b.at(j)),
        ];
        let cost: i16 = drop_a.iter().map(|&cell| lattice.weight(cell)).sum();
        if i > 0 && j > 0 && here == lattice.sums[i - 1][j - 1] + lattice.weight(swap) {
            used.push(swap);
            (i, j) = (i - 1, j - 1);
        } else if j == 0 || (i > 0 && here == lattice.sums[i - 1][j] + cost) {
            used.extend(drop_a);
            i -= 1;
        } else {
            used.push(cell(Plane::AfterB, b.at(j), b.at(j - 1)));
            used.push(cell(Plane::BeforeB, b.at(j), b.at(j + 1)));
            used.push(cell(Plane::AgainstB, a.at(i), b.at(j)));
            j -= 1;
        }
    }
    used.iter_mut().for_each(|cell| *cell += table_start(a.writing, b.writing));
    score
}

struct Lattice<'a> {
    /// The rows of all planes.
    table: &'a [[[u8; 2]; 32]; TABLE / 32],
    a: Spelt<'a>,
    b: Spelt<'a>,
    sums: [[i16; 32]; 32],
}

impl<'a> Lattice<'a> {
    // Inlined, or the sums would be copied on return.
    #[inline(always)]
    fn new(weights: &'a [[u8; 2]], a: Spelt<'a>, b: Spelt<'a>) -> Self {
        let tables = weights.as_chunks().0.as_chunks().0;
        let table = &tables[table_start(a.writing, b.writing) / TABLE];
        let mut lattice = Self { table, a, b, sums: [[FAR; 32]; 32] };
        lattice.fill();
        lattice
    }

    fn weight(&self, cell: usize) -> i16 {
        i16::from_le_bytes(self.table.as_flattened()[cell])
    }

    fn fill(&mut self) {
        let (a, b) = (self.a, self.b);
        let width = b.sounds.len().min(LONGEST_WORD);
        for i in a.starts() {
            for j in b.starts() {
                let cuts = CUT * (i16::from(i > 0) + i16::from(j > 0));
                self.sums[i][j] = self.weight(cell(Plane::Firsts, a.at(i + 1), b.at(j + 1))) - cuts;
            }
        }
        // For each column, its sound and what dropping that costs whatever the row.
        let mut columns = [(0, 0); 32];
        for (j, column) in columns.iter_mut().enumerate().take(width + 1).skip(1) {
            let drop = self.weight(cell(Plane::AfterB, b.at(j), b.at(j - 1)))
                + self.weight(cell(Plane::BeforeB, b.at(j), b.at(j + 1)));
            *column = (b.at(j) as u8, drop);
        }
        let mut above = &[FAR; 32];
        for (i, row) in self.sums.iter_mut().enumerate().take(a.sounds.len() + 1) {
            let weights =
                |plane: Plane| -> &[[u8; 2]; 32] { &self.table[plane as usize * 32 + a.at(i)] };
            let weight = |row: &[[u8; 2]; 32], sound: usize| i16::from_le_bytes(row[sound & 31]);
            let drop = weight(weights(Plane::After), a.at(i.wrapping_sub(1)))
                + weight(weights(Plane::Before), a.at(i + 1));
            let (swaps, against, against_b) =
                (weights(Plane::Swap), weights(Plane::Against), weights(Plane::AgainstB));
            let (mut left, mut diagonal) = (FAR, FAR);
            for ((sum, &up), &(theirs, their_drop)) in
                row.iter_mut().zip(above).zip(&columns[..=width])
            {
                let swapped = diagonal.wrapping_add(weight(swaps, theirs.into()));
                let down = up.wrapping_add(drop).wrapping_add(weight(against, theirs.into()));
                let along = their_drop.wrapping_add(weight(against_b, theirs.into()));
                left = swapped.max(down).max(*sum).max(left.wrapping_add(along));
                (*sum, diagonal) = (left, up);
            }
            above = row;
        }
    }

    fn best(&self) -> (i16, [usize; 2]) {
        let (a, b) = (self.a, self.b);
        let mut best = (i16::MIN, [0, 0]);
        for i in a.ends() {
            for j in b.ends() {
                let cuts = CUT * (i16::from(i < a.sounds.len()) + i16::from(j < b.sounds.len()));
                let last = self.weight(cell(Plane::Lasts, a.at(i), b.at(j)));
                best = best.max((self.sums[i][j].saturating_add(last - cuts), [i, j]));
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores are remembered by this hash, so a collision would make them depend on history.
    #[test]
    fn short_words_of_other_scripts_and_cuts_have_other_hashes() {
        let mut seen = hashbrown::HashSet::new();
        for writing in [Writing::Latin, Writing::Cyrillic, Writing::Arabic] {
            for (last, endings) in (b'a'..=b'z').flat_map(|last| [(last, 0), (last, 2)]) {
                assert!(seen.insert(
                    Spelt { writing, sounds: &[b'j', b'u', last], prefixes: 0, endings }.hash()
                ));
            }
        }
    }
}
