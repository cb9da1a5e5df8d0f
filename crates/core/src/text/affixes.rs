//! Tables of prefixes or suffixes.

use std::cmp::Reverse;

const BUCKETS: usize = 64;

/// The end of a word at which an affix stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

/// Affixes of bytes, characters or sounds, each with a value.
#[derive(Clone, Debug)]
pub struct Affixes<Unit = u8, Value = ()> {
    side: Side,
    entries: Vec<(Vec<Unit>, Value)>,
    /// Places in `entries`, by the affix's outermost unit. An empty affix is in every bucket.
    buckets: [Vec<u32>; BUCKETS],
}

impl<Unit: Copy + Eq + Into<u32>, Value> Affixes<Unit, Value> {
    /// Affixes are tried in the order given.
    pub fn new(side: Side, entries: impl IntoIterator<Item = (Vec<Unit>, Value)>) -> Self {
        let entries: Vec<_> = entries.into_iter().collect();
        let mut buckets = [const { Vec::new() }; BUCKETS];
        for (place, (affix, _)) in (0..).zip(&entries) {
            match bucket(side, affix) {
                Some(bucket) => buckets[bucket].push(place),
                None => buckets.iter_mut().for_each(|bucket| bucket.push(place)),
            }
        }
        Self { side, entries, buckets }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The length and value of each affix that the word has.
    #[inline]
    pub fn matches<'table>(
        &'table self,
        word: &[Unit],
    ) -> impl Iterator<Item = (usize, &'table Value)> {
        self.buckets[bucket(self.side, word).unwrap_or(0)].iter().filter_map(move |&place| {
            let (affix, value) = &self.entries[place as usize];
            // Affixes are too short for a call of `memcmp` to pay.
            let same = |(one, other): (&Unit, &Unit)| one == other;
            let has_affix = affix.len() <= word.len()
                && match self.side {
                    Side::Start => word.iter().zip(affix).all(same),
                    Side::End => word.iter().rev().zip(affix.iter().rev()).all(same),
                };
            has_affix.then_some((affix.len(), value))
        })
    }

    /// Whether exactly this affix is listed.
    pub fn contains(&self, affix: &[Unit]) -> bool {
        self.matches(affix).any(|(length, _)| length == affix.len())
    }
}

#[inline]
fn bucket<Unit: Copy + Into<u32>>(side: Side, word: &[Unit]) -> Option<usize> {
    let outermost = if side == Side::Start { word.first() } else { word.last() };
    outermost.map(|&unit| unit.into() as usize % BUCKETS)
}

impl Affixes {
    /// The longest are tried first.
    pub fn prefixes(prefixes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::longest_first(Side::Start, prefixes)
    }

    /// The longest are tried first.
    pub fn suffixes(suffixes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::longest_first(Side::End, suffixes)
    }

    fn longest_first(side: Side, affixes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let entry = |affix: &str| (affix.as_bytes().to_vec(), ());
        let mut entries: Vec<_> = affixes.into_iter().map(|affix| entry(affix.as_ref())).collect();
        entries.sort_by_key(|(affix, ())| Reverse(affix.len()));
        Self::new(side, entries)
    }

    /// The word without each of its affixes in turn, where at least `keep` letters are left.
    pub fn stems<'word>(&self, word: &'word str, keep: usize) -> impl Iterator<Item = &'word str> {
        let stems = self.matches(word.as_bytes()).filter_map(move |(length, ())| match self.side {
            Side::Start => word.get(length..),
            Side::End => word.get(..word.len() - length),
        });
        stems.filter(move |stem| keep == 0 || stem.chars().nth(keep - 1).is_some())
    }

    /// The first of [`Self::stems`].
    pub fn strip<'word>(&self, word: &'word str, keep: usize) -> Option<&'word str> {
        self.stems(word, keep).next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_affix_that_leaves_enough_is_stripped() {
        let suffixes = Affixes::suffixes(["и", "ами", "ми"]);
        assert_eq!(suffixes.stems("домами", 1).collect::<Vec<_>>(), ["дом", "дома", "домам"]);
        assert_eq!(suffixes.strip("домами", 4), Some("дома"));
        assert_eq!([suffixes.strip("дом", 1), suffixes.strip("", 0)], [None; 2]);
        assert_eq!(Affixes::prefixes(["un", "under"]).strip("undergo", 2), Some("go"));
    }

    #[test]
    fn affixes_with_values_keep_their_order_and_the_empty_one_always_matches() {
        let rules = [(vec!['s'], 1), (vec![], 2), (vec!['e', 's'], 3)];
        let table = Affixes::new(Side::End, rules);
        assert_eq!(
            table.matches(&['x', 'e', 's']).collect::<Vec<_>>(),
            [(1, &1), (0, &2), (2, &3)]
        );
        assert!(table.contains(&['e', 's']) && !table.contains(&['x', 's']));
    }
}
