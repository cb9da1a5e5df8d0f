//! The bags of one document in under half the room. They share most of their words, so those are
//! kept once, and each bag is a bitmap over them and its amplitudes.

use coreflow_core::document::Lang;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::bag::{Bag, BagWord, CHAIN_WORDS};

/// So many bags share a list of words, which keeps a roster's bitmaps short.
const GROUP: usize = 16;
const ID_BYTES: usize = 3;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PackedBags {
    /// Each has its number of words in two bytes, their ids, and then each bag's bitmap and amplitudes.
    groups: SmallVec<[Box<[u8]>; 1]>,
    lang: Option<Lang>,
}

impl PackedBags {
    /// The bags are of one language.
    pub fn new(bags: &[Bag]) -> Self {
        let lang = bags.iter().find_map(|bag| bag.lang());
        Self { groups: bags.chunks(GROUP).map(pack).collect(), lang }
    }

    pub fn get(&self, position: usize) -> Bag {
        let Some(group) = self.groups.get(position / GROUP) else { return Bag::default() };
        let count = usize::from(u16::from_le_bytes([group[0], group[1]]));
        let (ids, mut rest) = group[2..].split_at(count * ID_BYTES);
        let bitmap_bytes = count.div_ceil(8);
        for _ in 0..position % GROUP {
            let words: u32 = rest[..bitmap_bytes].iter().map(|bits| bits.count_ones()).sum();
            rest = &rest[bitmap_bytes + words as usize..];
        }
        let (bitmap, amplitudes) = rest.split_at(bitmap_bytes);
        let mut words = SmallVec::<[BagWord; CHAIN_WORDS]>::new();
        for (&(mut bits), ids) in bitmap.iter().zip(ids.as_chunks::<ID_BYTES>().0.chunks(8)) {
            while bits != 0 {
                let [low, middle, high] = ids[bits.trailing_zeros() as usize];
                let id = u32::from_le_bytes([low, middle, high, 0]);
                words.push(BagWord::new(id, amplitudes[words.len()]));
                bits &= bits - 1;
            }
        }
        Bag::of_words(&words, self.lang)
    }
}

fn pack(bags: &[Bag]) -> Box<[u8]> {
    let total = bags.iter().map(|bag| bag.words().len()).sum();
    let mut ids = Vec::with_capacity(total);
    bags.iter().for_each(|bag| ids.extend(bag.words().iter().map(|word| word.id())));
    ids.sort_unstable();
    ids.dedup();
    let bitmap_bytes = ids.len().div_ceil(8);
    let size = 2 + ids.len() * ID_BYTES + bags.len() * bitmap_bytes + total;
    let mut bytes = Vec::with_capacity(size);
    bytes.extend((ids.len() as u16).to_le_bytes());
    ids.iter().for_each(|id| bytes.extend(&id.to_le_bytes()[..ID_BYTES]));
    for bag in bags {
        let bitmap = bytes.len();
        bytes.resize(bitmap + bitmap_bytes, 0);
        for word in bag.words() {
            let place = ids.partition_point(|&id| id < word.id());
            bytes[bitmap + place / 8] |= 1 << (place % 8);
            bytes.push(word.amplitude() as u8);
        }
    }
    bytes.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bag_comes_back_as_it_was() {
        let bag = |number: u32| {
            let words = (0..number % 5 * 12).map(|word| (1 + word, (number + word * 7) * 40_000));
            Bag::new(&mut words.collect::<Vec<_>>(), CHAIN_WORDS, Some(Lang::ENGLISH))
        };
        let bags: Vec<_> = (0..40).map(bag).collect();
        let packed = PackedBags::new(&bags);
        assert_eq!((0..40).map(|position| packed.get(position)).collect::<Vec<_>>(), bags);
    }
}
