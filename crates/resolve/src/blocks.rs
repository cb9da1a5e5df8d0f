//! Which names are compared.
//!
//! The postings under one key form a block, in an order that puts similar names together. A name
//! meets its `window` neighbours on each side: all the others in a small block, and the likeliest
//! in a crowded one, so that no block is ever dropped and none costs more than linear time.

use serde::{Deserialize, Serialize};

use super::News;
use super::senses::NameSenses;
use crate::aliases::Declared;
use coreflow_core::shared::mix;
use coreflow_names::name_index::{KEY_MASK, shard_of};
use coreflow_names::{self as names, Signature, Spelling, Verdict};

/// Names that score less are weighed only if a document uses both for one entity.
pub const LEAST_LIKENESS: i16 = 80;
const PROMINENT_STORIES: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Posting {
    pub key: u64,
    pub(crate) order: u64,
    pub name: u64,
    pub(crate) terms: Terms,
}

/// Whom a posting meets in its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(Rust, packed)]
pub(crate) struct Terms {
    role: Role,
    signature: Signature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Role {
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
    pub(crate) fn new(key: u64, order: u64, name: u64, role: Role) -> Self {
        let terms = Terms { role, signature: Signature::default() };
        Self { key: key & KEY_MASK, order, name, terms }
    }

    /// The same for all postings of a block, and for its twin of prominent names.
    pub fn shard(&self) -> usize {
        shard_of(self.key)
    }

    /// The further posting of a prominent name, in a twin block. The first fills with its own rare
    /// spellings, which would keep it from meeting its usual spelling in another language.
    pub(crate) fn twin(&self) -> Option<Self> {
        (self.terms.role != Role::HasForm).then_some(Self { key: self.key ^ 1, ..*self })
    }

    pub fn meets(&self, other: &Self) -> Option<Candidate> {
        let by_alias = self.terms.meet(other.terms)?;
        let names = (self.name.min(other.name), self.name.max(other.name));
        (self.name != other.name).then_some(Candidate { names, by_alias })
    }
}

impl Terms {
    /// If the two meet, whether it is by an alias.
    #[inline]
    pub fn meet(self, other: Self) -> Option<bool> {
        use Role::{HasForm, Offers, Peer, PersonUsesAlias, Seeks, UsesAlias};
        match (self.role.min(other.role), self.role.max(other.role)) {
            (Peer, Peer) | (Seeks, Offers) => self.signature.fits(other.signature).then_some(false),
            (HasForm, PersonUsesAlias) | (HasForm | UsesAlias, UsesAlias) => Some(true),
            _ => None,
        }
    }
}

impl News {
    /// The postings that a name has for as long as it has chains.
    pub fn name_postings(&self, spelling: &Spelling, declared: Option<&Declared>) -> Vec<Posting> {
        let (id, name) = (spelling.spelling_id(), self.matcher.name(spelling));
        let (order, keys) = (name.order(), self.matcher.blocking_keys(name));
        // With room for those of its aliases.
        let mut postings = Vec::with_capacity(keys.len() + 4);
        postings.extend(keys.into_iter().map(|names::BlockingKey { key, role, signature }| {
            let role = match role {
                names::Role::Peer => Role::Peer,
                names::Role::Seeks => Role::Seeks,
                names::Role::Offers => Role::Offers,
            };
            Posting { terms: Terms { role, signature }, ..Posting::new(key, order, id, role) }
        }));
        postings.push(Posting::new(spelling.stem_form(), 0, id, Role::HasForm));
        if let Some(&Declared { main, is_alias }) = declared {
            // The main name's own forms stand together, between the aliases.
            let order = if is_alias { id } else { u64::MAX / 2 };
            postings.push(Posting::new(!main, order, id, Role::Peer));
        }
        postings
    }

    /// Those, and all that come and go with its chains.
    pub fn postings(&self, name: &NameSenses) -> Vec<Posting> {
        let mut postings = self.name_postings(&name.spelling, name.declared.as_deref());
        if name.is_prominent() {
            postings.extend(Vec::from_iter(postings.iter().filter_map(Posting::twin)));
        }
        postings.extend(name.alias_postings());
        postings
    }

    pub fn likeness(
        &self,
        one: &NameSenses,
        other: &NameSenses,
        by_alias: bool,
    ) -> Option<Likeness> {
        if let (Some(one), Some(other)) = (&one.declared, &other.declared)
            && one.main == other.main
            && (one.is_alias || other.is_alias)
        {
            return Some(Likeness::Declared);
        }
        let likeness = match self.compare(one, other) {
            Verdict::Match(score) => Likeness::Match(score as i16),
            Verdict::Part(score) => Likeness::Part(score as i16),
            Verdict::Unrelated => Likeness::None,
            Verdict::Conflict => return None,
        };
        (by_alias || !self.needs_alias(likeness)).then_some(likeness)
    }

    /// Two names often share blocks on several workers, and only the first of those compares them.
    fn compare(&self, one: &NameSenses, other: &NameSenses) -> Verdict {
        let pair = mix([one.id().min(other.id()), one.id().max(other.id())]);
        let compare = || {
            let [one, other] = [one, other].map(|it| self.matcher.name(&it.spelling));
            self.matcher.compare_above(one, other, 0).into()
        };
        self.verdicts.get_or(pair, compare).into()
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
        self.senses.iter().any(|sense| sense.node.rank.stories() >= PROMINENT_STORIES)
    }

    /// The postings that come and go with the name's aliases. Sorted and distinct.
    ///
    /// Names that bear a form come first in its block, then the best known of those that claim it.
    pub fn alias_postings(&self) -> Vec<Posting> {
        let role = if self.spelling.is_person() { Role::PersonUsesAlias } else { Role::UsesAlias };
        let mut postings = Vec::new();
        for sense in &self.senses {
            let order = u64::MAX - u64::from(sense.node.rank.doublings());
            let forms = sense.aliases.iter().map(|alias| alias.form);
            postings.extend(forms.map(|key| Posting::new(key, order, self.id(), role)));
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
