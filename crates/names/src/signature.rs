//! A cheap test that dismisses most pairs in a crowded block without reading their names.
//!
//! A blocking key merges the consonants that scripts confuse, and leaves out the ends of its words.
//! Its signature has all their consonants, and keeps more of them apart.

use serde::{Deserialize, Serialize};

use crate::sounds::{CH, KH, SH, SOFT_C, Writing, ZH};
use crate::spelling::Spelt;

/// How many consonants the words may have that their partners lack. One for another counts as two.
const MOST_MISSING: u32 = 2;
const CONSONANTS: usize = 11;
const ALL_CONSONANTS: u32 = (1 << CONSONANTS) - 1;
const MEANING_SHIFT: usize = 2 * CONSONANTS;

/// Of the one or two words that a blocking key is made from. The default fits any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature(pub(crate) [WordSignature; 2]);

/// A bit for each consonant that the word surely has, then for each that it cannot have, then a
/// hash of its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct WordSignature(u32);

impl Signature {
    /// False if the words are very unlikely to match.
    #[inline]
    pub fn fits(self, other: Self) -> bool {
        self.0[0].missing(other.0[0]) + self.0[1].missing(other.0[1]) <= MOST_MISSING
    }

    /// Makes it fit whatever consonants the other fits.
    pub(crate) fn widen(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            own.0 &= other.0 | u32::MAX << MEANING_SHIFT;
        }
    }
}

impl WordSignature {
    pub fn of(word: Spelt) -> Self {
        // Syllables garble consonants.
        if word.writing >= Writing::Han {
            return Self::default();
        }
        let each = |&sound: &u8| consonants(sound, word.writing);
        let sure = word.stem().iter().map(each).fold(0, |all, [sure, _]| all | sure);
        let possible = word.sounds.iter().map(each).fold(0, |all, [_, possible]| all | possible);
        Self(sure | (ALL_CONSONANTS & !possible) << CONSONANTS)
    }

    /// Words with one meaning fit however they sound. 0 is none.
    pub fn meaning(self, id: u16) -> Self {
        let hash = if id == 0 { 0 } else { 1 + u32::from(id) % (u32::MAX >> MEANING_SHIFT) };
        Self(self.0 | hash << MEANING_SHIFT)
    }

    #[inline]
    fn missing(self, other: Self) -> u32 {
        let missing = (self.0 & other.0 >> CONSONANTS) | (other.0 & self.0 >> CONSONANTS);
        let meaning = self.0 >> MEANING_SHIFT;
        let means_the_same = meaning != 0 && meaning == other.0 >> MEANING_SHIFT;
        if means_the_same { 0 } else { (missing & ALL_CONSONANTS).count_ones() }
    }
}

/// The consonant that a sound surely is, if any, and all that it may stand for.
fn consonants(sound: u8, writing: Writing) -> [u32; 2] {
    let [b, f, t, d, k, g, s, l, r, m, n]: [u32; CONSONANTS] = std::array::from_fn(|bit| 1 << bit);
    let is_abjad = matches!(writing, Writing::Arabic | Writing::Hebrew);
    match sound {
        b'b' | b'p' if matches!(writing, Writing::Hebrew | Writing::Greek) => [0, b | f],
        b'b' | b'p' => [b, b],
        b'f' => [f, f],
        b'v' | b'w' => [0, b | f],
        b'u' if is_abjad => [0, f],
        b't' => [t, t],
        b'd' => [d, d],
        b'k' | b'q' if is_abjad => [0, k | g],
        b'k' | b'q' => [k, k],
        b'g' if writing == Writing::Latin => [0, g | s],
        b'g' | b'h' => [0, g],
        b'j' | ZH => [0, d | g | s],
        b'c' | CH | SOFT_C => [0, t | k | s],
        b'x' | KH => [0, k | g | s],
        b'z' if writing == Writing::Latin => [s, t | s],
        b's' | b'z' | SH => [s, s],
        b'l' => [l, l],
        b'r' => [r, r],
        b'm' => [m, m],
        b'n' => [n, n],
        _ => [0, 0],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sounds::sounds_of;

    fn signature(words: [&str; 2], meaning: u16) -> Signature {
        Signature(words.map(|word| {
            let (writing, sounds) = (Writing::of_word(word), sounds_of(word));
            WordSignature::of(Spelt { writing, sounds: &sounds, prefixes: 0, endings: 0 })
                .meaning(meaning)
        }))
    }

    #[test]
    fn a_name_fits_its_other_scripts_and_its_translation_but_not_a_stranger() {
        let own = signature(["gregor", "veldan"], 7);
        assert!(own.fits(signature(["грегор", "велдан"], 0)));
        assert!(own.fits(signature(["غريغور", "فيلدان"], 0)));
        assert!(own.fits(Signature::default()));
        assert!(!own.fits(signature(["kalkal", "bartam"], 8)));
        assert!(own.fits(signature(["kalkal", "bartam"], 7)));
    }
}
