//! Which names are compared.
//!
//! The postings under one key form a block, in an order that puts similar names together. A name
//! meets its `window` neighbours on each side: all the others in a small block, and the likeliest
//! in a crowded one, so that no block is ever dropped and none costs more than linear time.

use serde::{Deserialize, Serialize};

use super::News;
use super::senses::{AnalysedName, NameSenses};
use coreflow_core::sorted_list::SortedList;
use coreflow_knowledge::Declared;
use coreflow_names::{self as names, Verdict};

/// Names that score less are weighed only if a document uses both for one entity.
pub const LEAST_LIKENESS: i16 = 80;
const PROMINENT_STORIES: i32 = 8;
const SHARD_BITS: u32 = 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(Rust, packed)] // 26 bytes, not 32: a name has ten of them.
pub struct Posting {
    pub key: u64,
    /// Prominent names are posted a second time, in a block of their own.
    is_prominent: bool,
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
    HasForm,
    /// This name's chains also use the form. Two people who do share a surname and no more.
    PersonUsesAlias,
    UsesAlias,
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

impl Posting {
    fn new(key: u64, order: u64, name: u64, role: Role) -> Self {
        Self { key, is_prominent: false, order, name, role }
    }

    pub fn meets(&self, other: &Self) -> Option<Candidate> {
        use Role::{HasForm, Offers, Peer, PersonUsesAlias, Seeks, UsesAlias};
        if self.is_prominent != other.is_prominent {
            return None;
        }
        let by_alias = match (self.role.min(other.role), self.role.max(other.role)) {
            (Peer, Peer) | (Seeks, Offers) => false,
            (HasForm, PersonUsesAlias) | (HasForm | UsesAlias, UsesAlias) => true,
            _ => return None,
        };
        let names = (self.name.min(other.name), self.name.max(other.name));
        (self.name != other.name).then_some(Candidate { names, by_alias })
    }
}

impl News {
    /// The postings that a name has for as long as it has chains. Sorted and distinct.
    pub fn name_postings(&self, analysed: &AnalysedName) -> Vec<Posting> {
        let order = analysed.name.order();
        let keys = self.matcher.blocking_keys(&analysed.name).into_iter();
        let mut postings: Vec<_> = keys
            .map(|(key, role)| {
                let role = match role {
                    names::Role::Peer => Role::Peer,
                    names::Role::Seeks => Role::Seeks,
                    names::Role::Offers => Role::Offers,
                };
                Posting::new(key, order, analysed.id, role)
            })
            .chain([Posting::new(analysed.form, 0, analysed.id, Role::HasForm)])
            .collect();
        if let Some(Declared { main, is_alias }) = analysed.declared {
            // The main name's own forms stand together, between the aliases.
            let order = if is_alias { analysed.id } else { u64::MAX / 2 };
            postings.push(Posting::new(!main, order, analysed.id, Role::Peer));
        }
        postings.sort_unstable();
        postings.dedup();
        postings
    }

    /// The further postings of a prominent name. Its blocks fill with its own rare spellings, which
    /// would keep it from meeting its usual spelling in another language.
    pub fn prominent_postings(&self, analysed: &AnalysedName) -> Vec<Posting> {
        let mut postings = self.name_postings(analysed);
        postings.retain(|posting| posting.role != Role::HasForm);
        postings.iter_mut().for_each(|posting| posting.is_prominent = true);
        postings
    }

    pub fn likeness(
        &self,
        one: &AnalysedName,
        other: &AnalysedName,
        by_alias: bool,
    ) -> Option<Likeness> {
        if let (Some(one), Some(other)) = (one.declared, other.declared)
            && one.main == other.main
            && (one.is_alias || other.is_alias)
        {
            return Some(Likeness::Declared);
        }
        let least = if by_alias { 0 } else { LEAST_LIKENESS };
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
            Likeness::Match(score) | Likeness::Part(score) => score < LEAST_LIKENESS,
            Likeness::Declared => false,
            Likeness::None => true,
        }
    }
}

impl NameSenses {
    pub fn is_prominent(&self) -> bool {
        self.senses.iter().any(|sense| sense.node().rank.stories() >= PROMINENT_STORIES)
    }

    /// The postings that come and go with the name's aliases. Sorted and distinct.
    ///
    /// Names that bear a form come first in its block, then the best known of those that claim it.
    pub fn alias_postings(&self) -> Vec<Posting> {
        let role = if self.analysed.is_person { Role::PersonUsesAlias } else { Role::UsesAlias };
        let mut postings = Vec::new();
        for sense in &self.senses {
            let order = u64::MAX - u64::from(sense.node().rank.doublings());
            let forms = sense.aliases.iter().map(|alias| alias.form);
            postings.extend(forms.map(|key| Posting::new(key, order, self.analysed.id, role)));
        }
        postings.sort_unstable();
        postings.dedup_by_key(|posting| posting.key);
        postings
    }
}

/// The candidates of sorted postings, once for each block in which they meet.
pub fn candidates(postings: &[Posting], window: usize) -> impl Iterator<Item = Candidate> {
    postings.iter().enumerate().flat_map(move |(position, posting)| {
        let near = postings[position + 1..].iter().take(window);
        near.take_while(|other| other.key == posting.key).filter_map(|other| posting.meets(other))
    })
}

/// Keeps [`candidates`] up to date, at a cost of one window for each posting added or removed.
pub struct Blocks {
    /// By the highest bits of the key, which keeps each search short.
    shards: Box<[SortedList<Posting>]>,
    window: usize,
    before: Vec<Posting>,
    after: Vec<Posting>,
}

impl Blocks {
    pub fn new(window: usize) -> Self {
        let shards = (0..1 << SHARD_BITS).map(|_| SortedList::default()).collect();
        Self { shards, window, before: Vec::new(), after: Vec::new() }
    }

    /// Adds (+1) or removes (-1) a posting, and says which candidates come and go.
    pub fn update(&mut self, posting: Posting, diff: isize, changes: &mut Vec<(Candidate, isize)>) {
        let shard = &mut self.shards[(posting.key >> (u64::BITS - SHARD_BITS)) as usize];
        let place = shard.seek(|other| *other < posting);
        let in_block = |other: &&Posting| other.key == posting.key;
        self.before.clear();
        self.before.extend(shard.before(place).take(self.window).take_while(in_block));
        let after = shard.after(place).skip(usize::from(diff < 0));
        self.after.clear();
        self.after.extend(after.take(self.window).take_while(in_block));
        if diff > 0 {
            shard.insert(place, posting);
        } else {
            shard.remove(place);
        }

        let met = self.before.iter().chain(&self.after).filter_map(|other| posting.meets(other));
        changes.extend(met.map(|candidate| (candidate, diff)));
        // Pairs exactly a window apart without the posting are too far apart with it.
        let across = self.before.iter().enumerate().filter_map(|(distance, earlier)| {
            earlier.meets(self.after.get(self.window - 1 - distance)?)
        });
        changes.extend(across.map(|candidate| (candidate, -diff)));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn prominent_names_meet_across_a_crowd_of_rare_spellings() {
        let mut postings: Vec<_> =
            (0..30).map(|name| Posting::new(1, name, name, Role::Peer)).collect();
        let meet = |postings: &[Posting]| candidates(postings, 3).any(|it| it.names == (0, 29));
        assert!(!meet(&postings));
        postings.extend([0, 29].map(|name| Posting { is_prominent: true, ..postings[name] }));
        postings.sort_unstable();
        assert!(meet(&postings));
    }

    #[test]
    fn updates_add_up_to_the_candidates_from_scratch() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut blocks, mut listed) = (Blocks::new(3), BTreeSet::new());
        let mut kept = BTreeMap::<Candidate, isize>::new();
        for _ in 0..2000 {
            let name = random.u64(..20);
            let role = [Role::Peer, Role::Peer, Role::Seeks, Role::Offers][name as usize % 4];
            let posting = Posting::new(random.u64(..3), name % 7, name, role);
            let mut changes = Vec::new();
            let diff =
                if listed.insert(posting) { 1 } else { -isize::from(listed.remove(&posting)) };
            blocks.update(posting, diff, &mut changes);
            for (candidate, diff) in changes {
                *kept.entry(candidate).or_default() += diff;
            }
            kept.retain(|_, count| *count != 0);

            let postings: Vec<_> = listed.iter().copied().collect();
            let mut expected = BTreeMap::new();
            for candidate in candidates(&postings, 3) {
                *expected.entry(candidate).or_default() += 1;
            }
            assert_eq!(kept, expected);
        }
        assert!(!kept.is_empty());
    }
}
