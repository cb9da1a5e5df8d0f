//! Passing ids on from one partition to the next.

use std::cmp::Reverse;
use std::hash::Hash;

use hashbrown::HashSet;

/// How many chains an old set and a new one have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap<Old> {
    pub old: Old,
    pub new: usize,
    pub chains: usize,
}

/// Sums repeated overlaps and puts the largest first; between equals, the older id.
pub fn rank<Old: Copy + Ord>(overlaps: &mut Vec<Overlap<Old>>) {
    overlaps.sort_unstable();
    overlaps.dedup_by(|repeat, first| {
        let same = (repeat.old, repeat.new) == (first.old, first.new);
        first.chains += if same { repeat.chains } else { 0 };
        same
    });
    overlaps.sort_by_key(|overlap| Reverse(overlap.chains));
}

/// The ranked overlaps along which an id is passed on: at most one for each old and new set.
pub fn heirs<Old: Copy + Eq + Hash>(
    ranked: impl Iterator<Item = Overlap<Old>>,
) -> impl Iterator<Item = Overlap<Old>> {
    let (mut given, mut served) = (HashSet::new(), HashSet::new());
    ranked.filter(move |overlap| {
        let free = !given.contains(&overlap.old) && !served.contains(&overlap.new);
        free && given.insert(overlap.old) && served.insert(overlap.new)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed_on(overlaps: &[(char, usize, usize)]) -> Vec<(char, usize)> {
        let overlaps = overlaps.iter().map(|&(old, new, chains)| Overlap { old, new, chains });
        let mut overlaps = overlaps.collect();
        rank(&mut overlaps);
        heirs(overlaps.into_iter()).map(|heir| (heir.old, heir.new)).collect()
    }

    #[test]
    fn the_larger_part_of_a_split_keeps_the_id_however_its_chains_are_counted() {
        assert_eq!(passed_on(&[('a', 0, 3), ('a', 1, 2), ('a', 1, 2)]), [('a', 1)]);
    }

    #[test]
    fn an_even_merge_keeps_the_older_id_and_the_other_may_go_to_its_remainder() {
        assert_eq!(passed_on(&[('b', 0, 2), ('a', 0, 2), ('b', 1, 1)]), [('a', 0), ('b', 1)]);
    }
}
