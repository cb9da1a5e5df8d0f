//! Union-find.

use std::cell::Cell;

/// A partition of the numbers from 0, in which each set is named by one member, its root.
///
/// The caller chooses which root survives a merge. Path halving alone keeps a look-up at amortised
/// logarithmic time.
#[derive(Clone, Debug, Default)]
pub struct DisjointSets {
    parents: Vec<Cell<usize>>,
}

impl DisjointSets {
    /// Starts with each number below `size` in a set of its own.
    pub fn new(size: usize) -> Self {
        Self { parents: (0..size).map(Cell::new).collect() }
    }

    /// Adds the next number, in a set of its own.
    pub fn push(&mut self) -> usize {
        self.parents.push(Cell::new(self.parents.len()));
        self.parents.len() - 1
    }

    #[inline]
    pub fn is_root(&self, member: usize) -> bool {
        self.parents[member].get() == member
    }

    #[inline]
    pub fn root(&self, mut member: usize) -> usize {
        while !self.is_root(member) {
            let grandparent = self.parents[self.parents[member].get()].get();
            self.parents[member].set(grandparent);
            member = grandparent;
        }
        member
    }

    /// Merges the sets of two members under the root of `keeper`. False if they were one already.
    pub fn merge_into(&mut self, keeper: usize, other: usize) -> bool {
        let (keeper, other) = (self.root(keeper), self.root(other));
        self.parents[other].set(keeper);
        keeper != other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_equal_those_of_relabelling_every_member() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut sets, mut labels) = (DisjointSets::new(100), (0..100).collect::<Vec<_>>());
        for _ in 0..150 {
            let (keeper, other) = (random.usize(..100), random.usize(..100));
            let (kept, lost) = (labels[keeper], labels[other]);
            assert_eq!(sets.merge_into(keeper, other), kept != lost);
            labels.iter_mut().filter(|label| **label == lost).for_each(|label| *label = kept);
        }
        assert_eq!((0..100).map(|member| sets.root(member)).collect::<Vec<_>>(), labels);
    }
}
