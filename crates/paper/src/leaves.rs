//! What clustering starts from: the chains, and which of their names match.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::elm::Elm;

/// A chain, as clustering sees it. Documents and names are known by their hashes.
pub struct Leaf {
    pub document: u64,
    pub name: u64,
    /// Without contexts every distance is zero, and the constraints alone decide.
    pub context: Option<Rc<Elm>>,
}

/// For each name, the other names that it matches, in order.
#[derive(Clone, Default)]
pub struct NameMatches(HashMap<u64, Vec<u64>>);

impl NameMatches {
    pub fn of(&self, name: u64) -> &[u64] {
        self.0.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, [first, second]: [u64; 2]) {
        for (name, other) in [(first, second), (second, first)] {
            let others = self.0.entry(name).or_default();
            if let Err(place) = others.binary_search(&other) {
                others.insert(place, other);
            }
        }
    }

    pub fn forget(&mut self, name: u64) {
        for other in self.0.remove(&name).unwrap_or_default() {
            self.0.entry(other).and_modify(|others| others.retain(|&kept| kept != name));
        }
    }
}
