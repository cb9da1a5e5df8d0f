//! The names of all entities in memory, under the keys by which a search finds them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hashbrown::HashMap;
use rusqlite::Connection;
use slab::Slab;
use smallvec::SmallVec;

use super::Summary;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::{fold, words};
use coreflow_names::{Matcher, Name, NameKey};
use coreflow_pipeline::registry::EntityId;

/// How many names a search reads under one key. The oldest come first, and those are the best known.
const MOST_UNDER_KEY: usize = 500;
/// A misspelt word is still found by this many first letters.
const STEM_LETTERS: usize = 3;
const MOST_TYPES: usize = 8;

#[derive(Default)]
pub struct Index {
    names: Slab<Indexed>,
    entities: HashMap<EntityId, Entry>,
    by_size: BTreeSet<(Reverse<u32>, EntityId)>,
    /// The matcher's blocking keys, which cross scripts.
    blocks: BTreeSet<(u32, Slot)>,
    /// The first letters of each romanised word.
    prefixes: BTreeSet<(Prefix, Slot)>,
    /// How many names each type has.
    types: BTreeMap<EntityType, usize>,
}

type Slot = u32;
type Prefix = [u8; 8];

pub(super) struct Indexed {
    pub entity: EntityId,
    /// Of the entity.
    pub chains: u32,
    pub name: Box<str>,
    pub entity_type: EntityType,
    pub lang: Lang,
}

struct Entry {
    chains: u32,
    names: SmallVec<[Slot; 2]>,
}

/// An entity as it is now, read so that the index need not be locked meanwhile.
pub struct Revision(EntityId, Option<Summary>);

impl Index {
    pub fn build(database: &Connection, matcher: &Matcher) -> Result<Self> {
        let mut index = Self::default();
        Summary::each(database, |summary| {
            index.apply(Revision(summary.entity, Some(summary)), matcher);
            Ok(())
        })?;
        Ok(index)
    }

    pub fn revision(database: &Connection, entity: EntityId) -> Result<Revision> {
        Ok(Revision(entity, Summary::find(database, entity)?))
    }

    /// Only names that came or went are analysed.
    pub fn apply(&mut self, Revision(entity, summary): Revision, matcher: &Matcher) {
        let old = self.entities.remove(&entity);
        if let Some(old) = &old {
            self.by_size.remove(&(Reverse(old.chains), entity));
        }
        let chains = summary.as_ref().map_or(0, |summary| summary.chains);
        let spellings = summary.iter().flat_map(|summary| &summary.names);
        // A spelling is listed once, in the language that uses it most.
        let mut fresh: BTreeMap<_, _> =
            spellings.rev().map(|spelling| (&*spelling.name, &*spelling.lang)).collect();

        let mut names = SmallVec::new();
        for slot in old.into_iter().flat_map(|old| old.names) {
            let indexed = &mut self.names[slot as usize];
            if fresh.remove(&*indexed.name).is_some() {
                indexed.chains = chains;
                names.push(slot);
            } else {
                self.remove(slot, matcher);
            }
        }
        let Some(summary) = &summary else { return };
        for (name, lang) in fresh {
            let entity_type = EntityType::parse(&summary.entity_type);
            let lang = Lang::from_code(lang).unwrap_or(Lang::UNKNOWN);
            let indexed = Indexed { entity, chains, name: name.into(), entity_type, lang };
            names.push(self.insert(indexed, matcher));
        }
        self.by_size.insert((Reverse(chains), entity));
        self.entities.insert(entity, Entry { chains, names });
    }

    /// One name of each entity, the most mentioned entity first.
    pub(super) fn largest(&self) -> impl Iterator<Item = &Indexed> {
        let firsts = self.by_size.iter().filter_map(|(_, id)| self.entities[id].names.first());
        firsts.map(|&slot| &self.names[slot as usize])
    }

    /// The commonest types.
    pub(super) fn types(&self) -> Vec<EntityType> {
        let mut types: Vec<_> = self.types.iter().collect();
        types.sort_by_key(|(_, names)| Reverse(**names));
        types.into_iter().take(MOST_TYPES).map(|(entity_type, _)| entity_type.clone()).collect()
    }

    /// The names that share a key with a query, those with the most and rarest keys first.
    pub(super) fn candidates(&self, blocks: &[u32], words: &[String]) -> Vec<&Indexed> {
        let mut weights = HashMap::<Slot, u32>::new();
        let mut credit = |slots: &mut dyn Iterator<Item = Slot>| {
            let slots: Vec<_> = slots.take(MOST_UNDER_KEY).collect();
            let rarity = 1 + (MOST_UNDER_KEY / slots.len().max(1)).ilog2();
            slots.into_iter().for_each(|slot| *weights.entry(slot).or_default() += rarity);
        };
        for &key in blocks {
            credit(&mut self.blocks.range((key, 0)..=(key, Slot::MAX)).map(|(_, slot)| *slot));
        }
        for word in words {
            for start in [word, &word[..word.len().min(STEM_LETTERS)]] {
                let range = (prefix(start, 0), 0)..=(prefix(start, u8::MAX), Slot::MAX);
                credit(&mut self.prefixes.range(range).map(|(_, slot)| *slot));
            }
        }
        let rank = |(slot, weight): (Slot, u32)| {
            let chains = self.names[slot as usize].chains;
            (Reverse((weight, chains)), slot)
        };
        let mut ranked: Vec<_> = weights.into_iter().map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, slot)| &self.names[slot as usize]).collect()
    }

    fn insert(&mut self, indexed: Indexed, matcher: &Matcher) -> Slot {
        let slot = self.names.vacant_key() as Slot;
        self.blocks.extend(block_keys(&indexed.analyse(matcher), matcher).map(|key| (key, slot)));
        self.prefixes.extend(roman_words(&indexed.name).iter().map(|word| (prefix(word, 0), slot)));
        *self.types.entry(indexed.entity_type.clone()).or_default() += 1;
        self.names.insert(indexed);
        slot
    }

    fn remove(&mut self, slot: Slot, matcher: &Matcher) {
        let indexed = self.names.remove(slot as usize);
        for key in block_keys(&indexed.analyse(matcher), matcher) {
            self.blocks.remove(&(key, slot));
        }
        for word in roman_words(&indexed.name) {
            self.prefixes.remove(&(prefix(&word, 0), slot));
        }
        self.types.entry(indexed.entity_type).and_modify(|names| *names -= 1);
    }
}

impl Indexed {
    pub fn analyse(&self, matcher: &Matcher) -> Name {
        matcher.analyse(&NameKey::new(&self.name, &self.entity_type, self.lang))
    }
}

pub(super) fn block_keys(name: &Name, matcher: &Matcher) -> impl Iterator<Item = u32> + use<> {
    matcher.blocking_keys(name).into_iter().map(|(key, _)| key as u32)
}

/// In lower-case ASCII letters and digits.
pub(super) fn roman_words(text: &str) -> Vec<String> {
    let romanised = words(text).map(|word| {
        let mut roman = any_ascii::any_ascii(&fold(word.text)).to_ascii_lowercase();
        roman.retain(|letter| letter.is_ascii_alphanumeric());
        roman
    });
    romanised.filter(|word| !word.is_empty()).collect()
}

fn prefix(word: &str, padding: u8) -> Prefix {
    std::array::from_fn(|at| word.as_bytes().get(at).copied().unwrap_or(padding))
}
