//! What is kept of a document's words. A chain's bag is made from it when a decision asks for one.
//!
//! The chains share most of their words, so those are counted once, and each chain only notes the
//! few that stand near its mentions.

use coreflow_core::document::Lang;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::bag::{Bag, CHAIN_WORDS};

/// So many chains share a list of words, which keeps the lists of a roster short.
pub(super) const GROUP: usize = 16;
/// Of one chain. A group's places then fit beside the count in a note's two bytes.
pub(super) const MOST_NOTES: usize = 64;
const NEAR_BITS: u32 = 5;
/// In place of a note's count: the word is part of the chain's name.
const OWN: u16 = (1 << NEAR_BITS) - 1;
/// In place of a chain's number of notes.
const NO_CONTEXT: u8 = u8::MAX;
/// What a use near a mention adds to the word's count.
const NEAR: f32 = 6.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct WordCounts {
    /// Each has its number of words in two bytes and the words in the order of their ids. Then, for
    /// each chain, its number of notes and the notes.
    groups: SmallVec<[Box<[u8]>; 1]>,
    lang: Option<Lang>,
}

/// How a document uses a word.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub id: u32,
    pub weight: u8,
    pub count: u8,
}

/// How often a word is near a chain's mentions, or `None` if it is part of its name.
pub(super) type Near = Option<u16>;

impl Counted {
    const BYTES: usize = 5;

    pub fn score(self, near: u16) -> u32 {
        let uses = f32::from(self.count) + NEAR * f32::from(near);
        (f32::from(self.weight) * uses.sqrt() * 2.0) as u32
    }

    fn to_bytes(self) -> [u8; Self::BYTES] {
        let [low, middle, high, _] = self.id.to_le_bytes();
        [low, middle, high, self.weight, self.count]
    }

    fn from_bytes([low, middle, high, weight, count]: [u8; Self::BYTES]) -> Self {
        Self { id: u32::from_le_bytes([low, middle, high, 0]), weight, count }
    }
}

impl WordCounts {
    pub(super) fn new(lang: Lang) -> Self {
        Self { groups: SmallVec::new(), lang: Some(lang) }
    }

    /// Adds [`GROUP`] chains, or the last. Each that has a context notes some places in `words`.
    pub(super) fn push_group(
        &mut self,
        words: impl ExactSizeIterator<Item = Counted>,
        chains: impl Iterator<Item = Option<impl ExactSizeIterator<Item = (u16, Near)>>>,
    ) {
        let mut bytes = SmallVec::<[u8; 2048]>::from_slice(&(words.len() as u16).to_le_bytes());
        words.for_each(|word| bytes.extend_from_slice(&word.to_bytes()));
        for notes in chains {
            bytes.push(notes.as_ref().map_or(NO_CONTEXT, |notes| notes.len() as u8));
            for (place, near) in notes.into_iter().flatten() {
                let note = place << NEAR_BITS | near.map_or(OWN, |near| near.min(OWN - 1));
                bytes.extend_from_slice(&note.to_le_bytes());
            }
        }
        self.groups.push(bytes[..].into());
    }

    /// That of the chain at this position.
    pub fn bag(&self, position: usize) -> Bag {
        let Some((words, notes)) = self.find(position) else { return Bag::default() };
        let word = |bytes: &[u8; Counted::BYTES]| Counted::from_bytes(*bytes);
        let mut weighed: Vec<_> = words.iter().map(word).map(|it| (it.score(0), it.id)).collect();
        for note in notes.iter().map(|note| u16::from_le_bytes(*note)) {
            let (place, near) = (usize::from(note >> NEAR_BITS), note & OWN);
            weighed[place].0 = if near == OWN { 0 } else { word(&words[place]).score(near) };
        }
        Bag::new(&weighed, CHAIN_WORDS, self.lang)
    }

    #[expect(clippy::type_complexity)]
    fn find(&self, position: usize) -> Option<(&[[u8; Counted::BYTES]], &[[u8; 2]])> {
        let (count, rest) = self.groups.get(position / GROUP)?.split_first_chunk()?;
        let (words, mut rest) =
            rest.split_at(usize::from(u16::from_le_bytes(*count)) * Counted::BYTES);
        let mut chains = std::iter::from_fn(|| {
            let count =
                rest.split_off_first().map(|it| Some(*it).filter(|it| *it != NO_CONTEXT))?;
            Some(count.and_then(|count| rest.split_off(..2 * usize::from(count))))
        });
        Some((words.as_chunks().0, chains.nth(position % GROUP)??.as_chunks().0))
    }
}
