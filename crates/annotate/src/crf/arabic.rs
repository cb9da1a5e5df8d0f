//! Arabic words, which carry conjunctions and prepositions at their front.
//!
//! Whether the ب of a word is "with" or its first letter is settled by which reading is better
//! known, to the lexicon or from the rest of the document.

use smallvec::SmallVec;

use super::lexicon::{Lexicon, Listing, Usage};
use crate::letters::{self, Class};
use coreflow_core::document::Lang;

pub fn is_arabic(lang: Lang) -> bool {
    lang.as_str() == "ar"
}

pub type Letters = SmallVec<[char; 24]>;

/// A word with its first `clitics` letters taken off.
pub struct Analysis {
    pub clitics: usize,
    pub hash: u64,
    pub usage: Usage,
    pub listing: Listing,
}

const SUFFIXES: &[&[char]] = &[
    &['ة'],
    &['ا', 'ت'],
    &['ي', 'ن'],
    &['و', 'ن'],
    &['ه', 'ا'],
    &['ه', 'م'],
    &['ه'],
    &['ا'],
    &['ت'],
];

/// The numbers of leading letters that may be clitics, each with how much better known the rest must be.
fn cuts(letters: &[char]) -> &'static [(usize, i32)] {
    match letters {
        ['و' | 'ف', 'ب' | 'ل', 'ا', 'ل', _, _, ..] | ['و' | 'ف', 'ل', 'ل', _, _, ..] => {
            &[(2, -1)]
        }
        ['و' | 'ب', 'ا', 'ل', _, _, ..] | ['ل', 'ل', _, _, ..] => &[(1, -1)],
        ['و', 'ب' | 'ل', _, _, _, ..] => &[(1, -1), (2, 1)],
        // These begin foreign names with a W.
        ['و', 'ي' | 'و' | 'ا', _, _, ..] => &[(1, 0)],
        ['و', _, _, ..] => &[(1, -1)],
        ['ب' | 'ل', _, _, _, ..] | ['ف' | 'ك', 'ا', 'ل', _, _, ..] => &[(1, 1)],
        ['ف' | 'ك', _, _, _, ..] => &[(1, 4)],
        _ => &[],
    }
}

/// The word without its clitics, and with the alif that the article loses after ل.
pub fn bare(letters: &[char], clitics: usize) -> Letters {
    let lost_alif = clitics > 0 && letters[clitics - 1..].starts_with(&['ل', 'ل']);
    let mut bare = Letters::from_slice(&letters[clitics..]);
    if lost_alif {
        bare.insert(0, 'ا');
    }
    bare
}

/// `in_document` says whether a word with some hash stands in the document.
pub fn analyse(letters: &[char], lexicon: &Lexicon, in_document: impl Fn(u64) -> bool) -> Analysis {
    let mut best = read(letters, 0, lexicon);
    let mut to_beat = best.renown();
    for &(clitics, margin) in cuts(letters) {
        let cut = read(letters, clitics, lexicon);
        let renown = cut.renown() + if in_document(cut.hash) { 3 } else { 0 } - margin;
        if renown > to_beat {
            (best, to_beat) = (cut, renown);
        }
    }
    best
}

fn read(letters: &[char], clitics: usize, lexicon: &Lexicon) -> Analysis {
    let bare = bare(letters, clitics);
    let hash = letters::hash(&bare);
    let core = bare.strip_prefix(&['ا', 'ل']).filter(|core| core.len() >= 2).unwrap_or(&bare);
    let as_inflected = || {
        let stems = SUFFIXES.iter().filter_map(|suffix| core.strip_suffix(*suffix));
        let imperfect = core.split_first().filter(|(first, _)| matches!(first, 'ي' | 'ت'));
        let mut stems = stems.chain(imperfect.map(|(_, rest)| rest)).filter(|stem| stem.len() >= 3);
        let usage = stems.find_map(|stem| lexicon.word(letters::hash(stem)))?;
        Some(Usage { frequency: 1, in_dictionary: false, ..usage })
    };
    let usage = lexicon.word(letters::hash(core)).or_else(as_inflected).unwrap_or_default();
    Analysis { clitics, hash, usage, listing: lexicon.listing(&bare, hash) }
}

impl Analysis {
    fn renown(&self) -> i32 {
        let as_word = self.usage.frequency + 2 * u8::from(self.usage.in_dictionary);
        i32::from(as_word.max(2 * self.listing.strength()))
    }
}

/// The bytes that the first `clitics` letters of a word take, with their vowel marks.
pub fn clitic_bytes(word: &str, clitics: usize) -> usize {
    let is_letter =
        |&(_, character): &(usize, char)| letters::classify(character).class != Class::Silent;
    word.char_indices().filter(is_letter).nth(clitics).map_or(0, |(offset, _)| offset)
}
