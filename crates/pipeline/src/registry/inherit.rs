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
pub fn heirs<Old: Copy + Eq + Hash>(ranked: &[Overlap<Old>]) -> impl Iterator<Item = Overlap<Old>> {
    let (mut given, mut served) = (HashSet::new(), HashSet::new());
    ranked.iter().copied().filter(move |overlap| {
        let free = !given.contains(&overlap.old) && !served.contains(&overlap.new);
        free && given.insert(overlap.old) && served.insert(overlap.new)
    })
}
