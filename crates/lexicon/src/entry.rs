//! What a lexicon's table holds for a word or phrase.

use coreflow_core::model_file::Format;
use coreflow_core::static_table::{Check32, StaticTable};

use crate::term::Term;

pub const FORMAT: Format = Format { kind: "lexicon", version: 1 };
/// In words.
pub const LONGEST_PHRASE: usize = 6;

/// Maps the key of a word or phrase to its packed [`LexiconEntry`].
pub type Entries = StaticTable<'static, Check32, 8>;

#[derive(Clone, Copy, Default)]
pub struct LexiconEntry {
    /// Absent for words that only begin a phrase.
    pub term: Option<Term>,
    /// The place among its language's entries, from 0 for the most used.
    pub rank: u32,
    /// Whether the translation has a second word.
    pub has_sequel: bool,
    pub begins_phrase: bool,
}

impl LexiconEntry {
    pub fn pack(self) -> [u8; 8] {
        let term = self.term.map_or(0, |term| term.0);
        let rest = self.rank << 2 | u32::from(self.has_sequel) << 1 | u32::from(self.begins_phrase);
        (u64::from(term) << 32 | u64::from(rest)).to_le_bytes()
    }

    pub fn unpack(packed: [u8; 8]) -> Self {
        let packed = u64::from_le_bytes(packed);
        let (term, rest) = ((packed >> 32) as u32, packed as u32);
        Self {
            term: (term != 0).then_some(Term(term)),
            rank: rest >> 2,
            has_sequel: rest & 2 != 0,
            begins_phrase: rest & 1 != 0,
        }
    }
}
