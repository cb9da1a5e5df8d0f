//! Which names are compared.
//!
//! The listings under one key form a block, in an order that puts similar names together. A name
//! meets its `window` neighbours on each side: all the others in a small block, and the likeliest
//! in a crowded one, so that no block is ever dropped and none costs more than linear time.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use serde::{Deserialize, Serialize};

use super::News;
use super::bearers::{Bearers, Known};
use crate::context::MOST_GAIN;
use crate::knowledge::Declared;
use crate::names::{self, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(Rust, packed)] // 25 bytes, not 32: a name has ten of them.
pub struct Listing {
    pub key: u64,
    order: u64,
    pub name: u64,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Role {
    Peer,
    Seeks,
    Offers,
    /// The key is this name's form.
    Bears,
    /// This name's chains also use the form. Two people who do share a surname and no more.
    PersonClaims,
    Claims,
}

/// Two names to compare, the lower id first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    pub names: (u64, u64),
    pub by_alias: bool,
}

/// What two names say on their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Likeness {
    Match(i16),
    Part(i16),
    /// The user's table says that they are one.
    Declared,
    /// Nothing, but a document has used them together.
    None,
}

impl Listing {
    pub fn meets(&self, other: &Self) -> Option<Candidate> {
        use Role::{Bears, Claims, Offers, Peer, PersonClaims, Seeks};
        let by_alias = match (self.role.min(other.role), self.role.max(other.role)) {
            (Peer, Peer) | (Seeks, Offers) => false,
            (Bears, PersonClaims) | (Bears | Claims, Claims) => true,
            _ => return None,
        };
        let names = (self.name.min(other.name), self.name.max(other.name));
        (self.name != other.name).then_some(Candidate { names, by_alias })
    }
}

impl News {
    /// The listings that a name has for as long as it has chains. Sorted and distinct.
    pub fn name_listings(&self, known: &Known) -> Vec<Listing> {
        let order = known.name.order();
        let keys = self.matcher.blocking_keys(&known.name).into_iter();
        let mut listings: Vec<_> = keys
            .map(|(key, role)| {
                let role = match role {
                    names::Role::Peer => Role::Peer,
                    names::Role::Seeks => Role::Seeks,
                    names::Role::Offers => Role::Offers,
                };
                Listing { key, order, name: known.id, role }
            })
            .chain([Listing { key: known.form, order: 0, name: known.id, role: Role::Bears }])
            .collect();
        if let Some(Declared { main, is_alias }) = known.declared {
            // The main name's own forms stand together, between the aliases.
            let order = if is_alias { known.id } else { u64::MAX / 2 };
            listings.push(Listing { key: !main, order, name: known.id, role: Role::Peer });
        }
        listings.sort_unstable();
        listings.dedup();
        listings
    }

    pub fn likeness(&self, one: &Known, other: &Known, by_alias: bool) -> Option<Likeness> {
        if let (Some(one), Some(other)) = (one.declared, other.declared)
            && one.main == other.main
            && (one.is_alias || other.is_alias)
        {
            return Some(Likeness::Declared);
        }
        let least = if by_alias { 0 } else { self.least_likeness() };
        let likeness = match self.matcher.compare_above(&one.name, &other.name, least) {
            Verdict::Match(score) => Likeness::Match(score as i16),
            Verdict::Part(score) => Likeness::Part(score as i16),
            Verdict::Unrelated => Likeness::None,
            Verdict::Conflict => return None,
        };
        (by_alias || !self.needs_alias(likeness)).then_some(likeness)
    }

    /// Whether not even equal contexts would make a link of it.
    pub fn needs_alias(&self, likeness: Likeness) -> bool {
        match likeness {
            Likeness::Match(score) | Likeness::Part(score) => score < self.least_likeness(),
            Likeness::Declared => false,
            Likeness::None => true,
        }
    }

    fn least_likeness(&self) -> i16 {
        self.settings.faintest_link() - MOST_GAIN as i16
    }
}

impl Bearers {
    /// The listings that come and go with the name's aliases. Sorted and distinct.
    ///
    /// Names that bear a form come first in its block, then the best known of those that claim it.
    pub fn alias_listings(&self) -> Vec<Listing> {
        let role = if self.known.is_person { Role::PersonClaims } else { Role::Claims };
        let mut listings = Vec::new();
        for bearer in &self.bearers {
            let order = u64::MAX - u64::from(bearer.node().rank.doublings());
            let forms = bearer.aliases.iter().map(|alias| alias.form);
            listings.extend(forms.map(|key| Listing { key, order, name: self.known.id, role }));
        }
        listings.sort_unstable();
        listings.dedup_by_key(|listing| listing.key);
        listings
    }
}

/// The candidates of sorted listings, once for each block in which they meet.
pub fn candidates(listings: &[Listing], window: usize) -> impl Iterator<Item = Candidate> {
    listings.iter().enumerate().flat_map(move |(position, listing)| {
        let near = listings[position + 1..].iter().take(window);
        near.take_while(|other| other.key == listing.key).filter_map(|other| listing.meets(other))
    })
}

/// Keeps [`candidates`] up to date, at a cost of one window for each listing added or removed.
pub struct Blocks {
    listings: BTreeSet<Listing>,
    window: usize,
    before: Vec<Listing>,
    after: Vec<Listing>,
}

impl Blocks {
    pub fn new(window: usize) -> Self {
        Self { listings: BTreeSet::new(), window, before: Vec::new(), after: Vec::new() }
    }

    /// Adds (+1) or removes (-1) a listing, and says which candidates come and go.
    pub fn update(&mut self, listing: Listing, diff: isize, changes: &mut Vec<(Candidate, isize)>) {
        if diff > 0 {
            self.listings.insert(listing);
        } else {
            self.listings.remove(&listing);
        }
        let in_block = |other: &&Listing| other.key == listing.key;
        let before = self.listings.range(..listing).rev();
        let after = self.listings.range((Excluded(listing), Unbounded));
        self.before.clear();
        self.before.extend(before.take(self.window).take_while(in_block));
        self.after.clear();
        self.after.extend(after.take(self.window).take_while(in_block));

        let met = self.before.iter().chain(&self.after).filter_map(|other| listing.meets(other));
        changes.extend(met.map(|candidate| (candidate, diff)));
        // Pairs exactly a window apart without the listing are too far apart with it.
        let across = self.before.iter().enumerate().filter_map(|(distance, earlier)| {
            earlier.meets(self.after.get(self.window - 1 - distance)?)
        });
        changes.extend(across.map(|candidate| (candidate, -diff)));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn updates_add_up_to_the_candidates_from_scratch() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks = Blocks::new(3);
        let mut kept = BTreeMap::<Candidate, isize>::new();
        for _ in 0..2000 {
            let name = random.u64(..20);
            let role = [Role::Peer, Role::Peer, Role::Seeks, Role::Offers][name as usize % 4];
            let listing = Listing { key: random.u64(..3), order: name % 7, name, role };
            let mut changes = Vec::new();
            let diff = if blocks.listings.contains(&listing) { -1 } else { 1 };
            blocks.update(listing, diff, &mut changes);
            for (candidate, diff) in changes {
                *kept.entry(candidate).or_default() += diff;
            }
            kept.retain(|_, count| *count != 0);

            let listings: Vec<_> = blocks.listings.iter().copied().collect();
            let mut expected = BTreeMap::new();
            for candidate in candidates(&listings, 3) {
                *expected.entry(candidate).or_default() += 1;
            }
            assert_eq!(kept, expected);
        }
        assert!(!kept.is_empty());
    }
}
