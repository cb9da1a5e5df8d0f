//! What a lexicon's table holds for a word or phrase.

use super::Term;

#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Absent for words that only begin a phrase.
    pub term: Option<Term>,
    /// The place among its language's entries, from 0 for the most used.
    pub rank: u32,
    /// Whether the translation has a second word.
    pub has_sequel: bool,
    pub begins_phrase: bool,
}

impl Entry {
    pub fn pack(self) -> u64 {
        let term = self.term.map_or(0, |term| term.0);
        let rest = self.rank << 2 | u32::from(self.has_sequel) << 1 | u32::from(self.begins_phrase);
        u64::from(term) << 32 | u64::from(rest)
    }

    pub fn unpack(packed: u64) -> Self {
        let (term, rest) = ((packed >> 32) as u32, packed as u32);
        Self {
            term: (term != 0).then_some(Term(term)),
            rank: rest >> 2,
            has_sequel: rest & 2 != 0,
            begins_phrase: rest & 1 != 0,
        }
    }
}
