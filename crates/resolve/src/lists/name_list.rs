//! A set of spellings in which another's look-alikes are found, in any script or inflection.

use coreflow_core::text::{fold_into, words};
use coreflow_names::name_index::KEY_MASK;
use coreflow_names::{BlockingKey, Matcher, Name, NameIndex, Role, Signature, Spelling};
use hashbrown::HashMap;
use slab::Slab;
use xxhash_rust::xxh3::xxh3_64;

/// A lone name that is commoner than this is a part of too many others to stand for any.
const COMMONEST_PART: u8 = 184;
/// So many postings of a long list are sorted at a time.
const BATCH: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed)]
struct Posting {
    slot: u32,
    role: Role,
    signature: Signature,
}

/// Whether two names meet depends on those two alone, so no entry can hide another.
#[derive(Default)]
pub struct NameList {
    names: Slab<Spelling>,
    /// By the spelling's id.
    slots: HashMap<u64, u32>,
    index: NameIndex<Posting>,
    /// By a hash of a first word: the most words of a name that starts, or once started, with it.
    openings: HashMap<u32, u8>,
}

/// A hash of the letters alone, whatever their case, accents and spacing.
pub fn letters_key(text: &str) -> u64 {
    let mut letters = String::with_capacity(text.len());
    words(text).for_each(|word| fold_into(word.text, &mut letters));
    xxh3_64(letters.as_bytes())
}

/// The keys under which a name meets others. A listed one is a part of others however common it is.
pub fn keys_of(
    spelling: &Spelling,
    name: &Name,
    is_listed: bool,
    matcher: &Matcher,
) -> Vec<BlockingKey> {
    let mut keys = matcher.blocking_keys(name);
    let seeks = name.word_count() == 1 && (is_listed || name.commonness() <= COMMONEST_PART);
    keys.retain(|key| seeks || key.role != Role::Seeks);
    let (role, signature) = (Role::Peer, Signature::default());
    keys.push(BlockingKey { key: letters_key(spelling.text()), role, signature });
    keys
}

impl NameList {
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// `keys` are from [`keys_of`].
    pub fn insert(&mut self, spelling: &Spelling, keys: &[BlockingKey]) {
        for (key, posting) in self.admit(spelling, keys) {
            self.index.insert(key, posting);
        }
    }

    /// As [`Self::list`] for each, but faster: the index is filled in its own order.
    pub fn list_all(&mut self, spellings: impl Iterator<Item = Spelling>, matcher: &Matcher) {
        let (mut spellings, mut postings) = (spellings.peekable(), Vec::new());
        while let Some(spelling) = spellings.next() {
            let keys = keys_of(&spelling, &matcher.analyse(&spelling), true, matcher);
            postings.extend(self.admit(&spelling, &keys));
            if postings.len() >= BATCH || spellings.peek().is_none() {
                postings.sort_unstable_by_key(|(key, _)| key & KEY_MASK);
                postings.drain(..).for_each(|(key, posting)| self.index.insert(key, posting));
            }
        }
    }

    /// Gives a name a slot, unless it has one, and says what to put in the index.
    fn admit(&mut self, spelling: &Spelling, keys: &[BlockingKey]) -> Vec<(u64, Posting)> {
        let slot = self.names.vacant_key() as u32;
        if self.slots.try_insert(spelling.spelling_id(), slot).is_err() {
            return Vec::new();
        }
        self.names.insert(spelling.clone());
        let mut words = words(spelling.text());
        let first = words.next().map_or(0, |word| letters_key(word.text));
        let most = self.openings.entry(first as u32).or_default();
        *most = u8::try_from(1 + words.count()).unwrap_or(u8::MAX).max(*most);
        let posting = |it: &BlockingKey| Posting { slot, role: it.role, signature: it.signature };
        keys.iter().map(|it| (it.key, posting(it))).collect()
    }

    /// With the keys that it was inserted with.
    pub fn remove(&mut self, spelling: &Spelling, keys: &[BlockingKey]) {
        let Some(slot) = self.slots.remove(&spelling.spelling_id()) else { return };
        self.names.remove(slot as usize);
        for &BlockingKey { key, role, signature } in keys {
            self.index.remove(key, Posting { slot, role, signature });
        }
    }

    /// Adds a user's name. Its analysis is not kept, since most listed names never meet another.
    pub fn list(&mut self, spelling: &Spelling, matcher: &Matcher) -> Vec<BlockingKey> {
        let keys = keys_of(spelling, &matcher.analyse(spelling), true, matcher);
        self.insert(spelling, &keys);
        keys
    }

    /// The spellings that are worth comparing with the name that has these keys.
    pub fn meeting(&self, keys: &[BlockingKey]) -> impl Iterator<Item = &Spelling> {
        let mut slots = Vec::new();
        for own in keys.iter().filter(|_| !self.is_empty()) {
            let wanted = match own.role {
                Role::Peer => Role::Peer,
                Role::Seeks => Role::Offers,
                Role::Offers => Role::Seeks,
            };
            let meets = |it: &Posting| { it.role } == wanted && own.signature.fits(it.signature);
            slots.extend(self.index.block(own.key).filter(meets).map(|posting| posting.slot));
        }
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().map(|slot| &self.names[slot as usize])
    }

    /// How many words a name may have that starts with these folded letters; 0 if there is none.
    pub(super) fn most_words_from(&self, first_word: &str) -> usize {
        self.openings.get(&(xxh3_64(first_word.as_bytes()) as u32)).map_or(0, |&most| most.into())
    }

    /// The spellings whose folded letters are these.
    pub(super) fn with_letters(&self, letters: &str) -> impl Iterator<Item = &Spelling> + use<'_> {
        let key = xxh3_64(letters.as_bytes());
        let found = self.index.block(key).map(|posting| &self.names[posting.slot as usize]);
        found.filter(move |spelling| letters_key(spelling.text()) == key)
    }
}
