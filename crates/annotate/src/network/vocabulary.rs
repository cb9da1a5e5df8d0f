//! The network's subwords, and what the name lists and dictionaries say of whole words.

use coreflow_core::model_file::Format;
use coreflow_core::static_table::{Check16, Check32, StaticTable};
use serde::Deserialize;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: Format = Format { kind: "tagger-vocabulary", version: 1 };
static BUILT_IN: &[u8] = include_bytes!("../../../../models/tagger-vocabulary.bin");

/// Stands for the space before a subword.
pub const SPACE: char = '▁';
const LONGEST_SUBWORD: usize = 16;
const UNKNOWN_COST: u32 = 20 * 128;

#[derive(Clone, Copy, Deserialize)]
pub struct Vocabulary<'a> {
    /// A subword's number in three bytes, then its cost: its negative log probability times 128.
    #[serde(borrow)]
    subwords: StaticTable<'a, Check32, 5>,
    #[serde(borrow)]
    facts: StaticTable<'a, Check16, 2>,
}

#[derive(Clone, Copy)]
pub struct Subword {
    /// 0 for a character that is not known.
    pub number: u32,
    /// The offset of the byte after it.
    pub end: usize,
}

pub struct Segmentation {
    pub cost: u32,
    pub subwords: SmallVec<[Subword; 8]>,
}

/// How often a word is listed in each way, from 0 (never) to 3, in two bits each: as a given name, as
/// a surname, in the name of an organisation, in that of a place, and as an ordinary word. Then a
/// bit for being an organisation's whole name, and one for being a name of unknown type.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Facts(pub u16);

impl Facts {
    pub fn level(self, field: usize) -> u8 {
        (self.0 >> (2 * field) & 3) as u8
    }

    pub fn given_name(self) -> u8 {
        self.level(0)
    }

    pub fn person(self) -> u8 {
        self.level(0).max(self.level(1))
    }

    pub fn in_organisation(self) -> u8 {
        self.level(2)
    }

    pub fn place(self) -> u8 {
        self.level(3)
    }

    pub fn name(self) -> u8 {
        (0..4).map(|field| self.level(field)).fold(u8::from(self.0 >> 10 != 0), u8::max)
    }

    pub fn is_organisation(self) -> bool {
        self.0 >> 10 & 1 == 1
    }

    /// Neither an ordinary word nor a place's name.
    pub fn is_coined(self) -> bool {
        self.ordinary() == 0 && self.place() == 0
    }

    pub fn ordinary(self) -> u8 {
        self.level(4)
    }
}

impl Vocabulary<'_> {
    pub fn built_in() -> Self {
        FORMAT.embedded::<Vocabulary<'static>>(BUILT_IN)
    }

    /// Of a normalised word in lower case.
    pub fn facts(&self, word: &str) -> Facts {
        Facts(self.facts.get(xxh3_64(word.as_bytes())).map_or(0, u16::from_le_bytes))
    }

    pub fn number(&self, subword: &str) -> Option<u32> {
        self.find(xxh3_64(subword.as_bytes())).map(|(number, _)| number)
    }

    #[inline]
    fn find(&self, hash: u64) -> Option<(u32, u32)> {
        let [low, middle, high, cost @ ..] = self.subwords.get(hash)?;
        Some((u32::from_le_bytes([low, middle, high, 0]), u16::from_le_bytes(cost).into()))
    }

    /// The cheapest way to write the text in subwords.
    pub fn segment(&self, text: &str) -> Segmentation {
        let bounds = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
        let bounds: SmallVec<[usize; 32]> = bounds.collect();
        let starts = |end: usize| end.saturating_sub(LONGEST_SUBWORD)..end;
        let mut hashes = SmallVec::<[u64; 128]>::new();
        for end in 1..bounds.len() {
            for start in starts(end) {
                let hash = xxh3_64(&text.as_bytes()[bounds[start]..bounds[end]]);
                self.subwords.fetch(hash);
                hashes.push(hash);
            }
        }
        let mut hashes = hashes.iter().copied();
        // For each bound: the least cost so far, and the start and number of the subword that ends there.
        let mut best: SmallVec<[(u32, usize, u32); 32]> = smallvec::smallvec![(0, 0, 0)];
        for end in 1..bounds.len() {
            let mut cheapest = (u32::MAX, 0, 0);
            for (start, hash) in starts(end).zip(&mut hashes) {
                let unknown = (start + 1 == end).then_some((0, UNKNOWN_COST));
                if let Some((number, cost)) = self.find(hash).or(unknown) {
                    cheapest = cheapest.min((best[start].0 + cost, start, number));
                }
            }
            best.push(cheapest);
        }
        let (mut subwords, mut end) = (SmallVec::new(), best.len() - 1);
        while end > 0 {
            subwords.push(Subword { number: best[end].2, end: bounds[end] });
            end = best[end].1;
        }
        subwords.reverse();
        Segmentation { cost: best[best.len() - 1].0, subwords }
    }
}
