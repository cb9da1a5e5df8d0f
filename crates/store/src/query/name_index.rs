//! The names of all entities in memory, under the keys by which a search finds them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use hashbrown::HashMap;
use rusqlite::Connection;
use slab::Slab;
use smallvec::SmallVec;

use super::catalog::Catalog;
use super::evidence::Models;
use super::known::definition;
use super::latin::{consonants, roman_words};
use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{Matcher, Name, NameKey};

use crate::entity_key::EntityKey;

/// How many names a search reads under one key. The oldest come first, and those are the best known.
const MOST_UNDER_KEY: usize = 500;
/// A misspelt word is still found by this many first letters.
const STEM_LETTERS: usize = 3;
const MOST_TYPES: usize = 8;

#[derive(Default)]
pub struct NameIndex {
    names: Slab<Indexed>,
    /// Each entity's names, the most used first.
    entities: HashMap<EntityKey, SmallVec<[Slot; 2]>>,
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
    pub entity: EntityKey,
    /// How many chains have this name. A name that stands for the whole entity counts them all.
    pub chains: u32,
    pub name: Box<str>,
    pub entity_type: EntityType,
    pub lang: Lang,
    /// It is a romanisation, whose vowels may be guesses.
    pub is_romanised: bool,
}

/// An entity's names as they are now, read so that the index need not be locked meanwhile.
pub struct EntityNames(EntityKey, Vec<Indexed>);

impl EntityNames {
    /// Its spellings, its display name with its romanisation, and the names that a user gave it.
    pub fn read(
        database: &Connection,
        (catalog, models): (&Catalog, &Models),
        entity: EntityKey,
    ) -> Result<Self> {
        let Some(row) = catalog.find(entity).map(|found| &found.row) else {
            return Ok(Self(entity, Vec::new()));
        };
        let mut names = BTreeMap::<&str, (Lang, u32)>::new();
        for spelling in &row.spellings {
            // A spelling is listed once, in the language that uses it most.
            names.entry(&spelling.name).or_insert((spelling.lang, 0)).1 += spelling.chains;
        }
        let known = row.known.as_deref().map(|id| definition(database, models, id)).transpose()?;
        let known = known.flatten();
        let given = known.iter().flat_map(|known| known.all_names());
        for name in given.chain([&*row.name]).chain(row.latin.as_deref()) {
            names.entry(name).or_insert((Lang::UNKNOWN, 0)).1 = row.chains;
        }
        let indexed = names.into_iter().map(|(name, (lang, chains))| Indexed {
            entity,
            chains,
            name: name.into(),
            is_romanised: row.latin.as_deref() == Some(name),
            entity_type: row.entity_type.clone(),
            lang,
        });
        let mut names: Vec<_> = indexed.collect();
        names.sort_by_key(|name| Reverse(name.chains));
        Ok(Self(entity, names))
    }
}

impl NameIndex {
    /// The most mentioned entities go in first, so that no crowded key hides them.
    pub fn build(database: &Connection, catalog: &Catalog, models: &Models) -> Result<Self> {
        let rows = catalog.entities.iter().map(|(_, entity)| &entity.row);
        let mut entities: Vec<_> = rows.map(|row| (Reverse(row.chains), row.id)).collect();
        entities.sort_unstable();
        let mut index = Self::default();
        for (_, entity) in entities {
            index.apply(EntityNames::read(database, (catalog, models), entity)?, models.matcher());
        }
        Ok(index)
    }

    /// Only names that came or went are analysed.
    pub fn apply(&mut self, EntityNames(entity, fresh): EntityNames, matcher: &Matcher) {
        let old = self.entities.remove(&entity).unwrap_or_default();
        let (kept, gone): (Vec<_>, Vec<_>) = {
            let slots = old.into_iter().map(|slot| (&*self.names[slot as usize].name, slot));
            let mut slots: HashMap<_, _> = slots.collect();
            let kept = fresh.iter().map(|name| slots.remove(&*name.name)).collect();
            (kept, slots.into_values().collect())
        };
        gone.into_iter().for_each(|slot| self.remove(slot, matcher));
        let slots = fresh.into_iter().zip(kept).map(|(name, kept)| match kept {
            Some(slot) if self.names[slot as usize].has_keys_of(&name) => {
                self.names[slot as usize].chains = name.chains;
                slot
            }
            _ => {
                kept.into_iter().for_each(|slot| self.remove(slot, matcher));
                self.insert(name, matcher)
            }
        });
        let slots: SmallVec<_> = slots.collect();
        if !slots.is_empty() {
            self.entities.insert(entity, slots);
        }
    }

    /// The most used first.
    pub(super) fn names_of(&self, entity: EntityKey) -> impl Iterator<Item = &Indexed> {
        self.entities.get(&entity).into_iter().flatten().map(|&slot| &self.names[slot as usize])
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
            let skeleton = consonants(word);
            let starts = [word, &word[..word.len().min(STEM_LETTERS)]];
            for start in starts.into_iter().chain(skeleton.as_deref()) {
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
        self.prefixes.extend(indexed.words().iter().map(|word| (prefix(word, 0), slot)));
        *self.types.entry(indexed.entity_type.clone()).or_default() += 1;
        self.names.insert(indexed);
        slot
    }

    fn remove(&mut self, slot: Slot, matcher: &Matcher) {
        let indexed = self.names.remove(slot as usize);
        for key in block_keys(&indexed.analyse(matcher), matcher) {
            self.blocks.remove(&(key, slot));
        }
        for word in indexed.words() {
            self.prefixes.remove(&(prefix(&word, 0), slot));
        }
        self.types.entry(indexed.entity_type).and_modify(|names| *names -= 1);
    }
}

impl Indexed {
    /// Romanised, and for a romanisation each word's consonants too.
    pub fn words(&self) -> Vec<String> {
        let mut words = roman_words(&self.name);
        if self.is_romanised {
            words.extend(Vec::from_iter(words.iter().filter_map(|word| consonants(word))));
        }
        words
    }

    /// Of two with one name.
    fn has_keys_of(&self, other: &Self) -> bool {
        self.entity_type == other.entity_type && self.is_romanised == other.is_romanised
    }

    pub fn analyse(&self, matcher: &Matcher) -> Name {
        matcher.analyse(&NameKey::new(&self.name, &self.entity_type, self.lang))
    }
}

pub(super) fn block_keys(name: &Name, matcher: &Matcher) -> impl Iterator<Item = u32> + use<> {
    matcher.blocking_keys(name).into_iter().map(|it| it.key as u32)
}

fn prefix(word: &str, padding: u8) -> Prefix {
    std::array::from_fn(|at| word.as_bytes().get(at).copied().unwrap_or(padding))
}
