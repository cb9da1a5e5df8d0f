//! The names of all entities, under the keys by which a search finds them. A clone is cheap and never
//! changes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use coreflow_core::document::{EntityType, Lang};
use coreflow_names::name_index::NameIndex;
use coreflow_names::name_table::spelling;
use coreflow_names::{Matcher, Spelling};
use coreflow_table::{Entity, EntityId, Pages, Snapshot};
use hashbrown::HashMap;

use crate::latin::{consonants, roman_words};
use crate::models::Models;

/// A key with this many names says no more than one with all.
const CROWDED: usize = 500;
/// A misspelt word is still found by this many first letters.
const STEM_LETTERS: usize = 3;
const MOST_TYPES: usize = 8;

#[derive(Clone, Default)]
pub struct SearchIndex {
    names: Pages<Indexed>,
    last_number: Number,
    /// Each entity's names, the most used first.
    entities: Pages<Arc<[Number]>>,
    /// Under the matcher's blocking keys, which cross scripts.
    blocks: NameIndex<Number>,
    /// The first letters of each romanised word.
    prefixes: imbl::OrdSet<(Prefix, Number)>,
    /// How many names each type has.
    types: BTreeMap<EntityType, usize>,
}

type Number = u32;
type Prefix = [u8; 8];

#[derive(Clone)]
pub(crate) struct Indexed {
    pub entity: EntityId,
    /// How many chains have this name. A name that stands for the whole entity counts them all.
    pub chains: u32,
    pub name: Spelling,
    /// It is a romanisation, whose vowels may be guesses.
    pub is_romanised: bool,
}

/// What a query looks up.
pub(crate) struct Keys {
    pub blocks: Vec<u64>,
    pub starts: Vec<String>,
}

impl SearchIndex {
    pub fn build(table: &Snapshot, models: &Models) -> Self {
        let mut index = Self::default();
        for entity in table.entities() {
            index.revise(table, models, entity.id);
        }
        index
    }

    /// It holds only what a query with these keys would find in the whole index.
    pub(crate) fn under(table: &Snapshot, models: &Models, keys: &Keys) -> Self {
        let is_found = |name: &Indexed| {
            let has_start = |word: &String| {
                keys.starts
                    .iter()
                    .any(|it| word.starts_with(&it[..it.len().min(size_of::<Prefix>())]))
            };
            name.words().iter().any(has_start)
                || name.blocks(models.matcher()).any(|it| keys.blocks.contains(&it))
        };
        let (entities, mut index) = (Vec::from_iter(table.entities()), Self::default());
        let share =
            entities.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
        let sift = |part: &[&Entity]| {
            Vec::from_iter(
                part.iter()
                    .filter(|it| names(table, models, it).iter().any(is_found))
                    .map(|it| it.id),
            )
        };
        std::thread::scope(|scope| {
            let parts = Vec::from_iter(
                entities.chunks(share.max(1)).map(|part| scope.spawn(|| sift(part))),
            );
            let found = parts
                .into_iter()
                .flat_map(|part| part.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            found.for_each(|entity| index.revise(table, models, entity));
        });
        index
    }

    /// Brings an entity's names up to date. Only those that came or went are analysed.
    pub fn revise(&mut self, table: &Snapshot, models: &Models, id: EntityId) {
        let fresh = table.entity(id).map_or(Vec::new(), |entity| names(table, models, entity));
        let old = self.entities.remove(id.0).unwrap_or_default();
        let identity = |name: &Indexed| (name.name.clone(), name.is_romanised);
        let mut old: HashMap<_, _> =
            old.iter().map(|&it| (identity(&self.names[it.into()]), it)).collect();
        let numbers = fresh.into_iter().map(|name| {
            let number = old
                .remove(&identity(&name))
                .unwrap_or_else(|| self.insert(&name, models.matcher()));
            self.names.insert(number.into(), name);
            number
        });
        let numbers: Arc<[_]> = numbers.collect();
        old.into_values().for_each(|number| self.remove(number, models.matcher()));
        if !numbers.is_empty() {
            self.entities.insert(id.0, numbers);
        }
    }

    pub(crate) fn usual_name(&self, entity: EntityId) -> Option<&Indexed> {
        self.names.get(self.entities.get(entity.0)?[0].into())
    }

    /// The commonest types.
    pub(crate) fn types(&self) -> Vec<EntityType> {
        commonest(&self.types)
    }

    /// The names that share a key with a query, those with the most and rarest keys first.
    pub(crate) fn candidates(&self, keys: &Keys) -> Vec<&Indexed> {
        let mut weights = HashMap::<Number, u32>::new();
        let mut credit = |numbers: &mut dyn Iterator<Item = Number>| {
            let numbers: Vec<_> = numbers.collect();
            let rarity = 1 + (CROWDED / numbers.len().clamp(1, CROWDED)).ilog2();
            numbers.into_iter().for_each(|number| *weights.entry(number).or_default() += rarity);
        };
        keys.blocks.iter().for_each(|&key| credit(&mut self.blocks.block(key)));
        for start in &keys.starts {
            let range = (prefix(start, 0), 0)..=(prefix(start, u8::MAX), Number::MAX);
            credit(&mut self.prefixes.range(range).map(|(_, number)| *number));
        }
        // Not by number, which depends on the order in which the index has grown.
        let rank = |(number, weight): (Number, u32)| {
            let name = &self.names[number.into()];
            (Reverse((weight, name.chains)), name.entity, name.name.written(), number)
        };
        let mut ranked: Vec<_> = weights.into_iter().map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., number)| &self.names[number.into()]).collect()
    }

    fn insert(&mut self, name: &Indexed, matcher: &Matcher) -> Number {
        self.last_number = self.last_number.wrapping_add(1);
        let number = self.last_number;
        name.blocks(matcher).for_each(|key| self.blocks.insert(key, number));
        self.prefixes.extend(name.words().iter().map(|word| (prefix(word, 0), number)));
        *self.types.entry(name.name.entity_type().clone()).or_default() += 1;
        number
    }

    fn remove(&mut self, number: Number, matcher: &Matcher) {
        let Some(name) = self.names.remove(number.into()) else { return };
        name.blocks(matcher).for_each(|key| self.blocks.remove(key, number));
        name.words().iter().for_each(|word| _ = self.prefixes.remove(&(prefix(word, 0), number)));
        self.types.entry(name.name.entity_type().clone()).and_modify(|names| *names -= 1);
    }
}

pub(crate) fn commonest(types: &BTreeMap<EntityType, usize>) -> Vec<EntityType> {
    let mut types: Vec<_> = types.iter().collect();
    types.sort_by_key(|(_, names)| Reverse(**names));
    types.into_iter().take(MOST_TYPES).map(|(entity_type, _)| entity_type.clone()).collect()
}

/// Its spellings, its display name with its romanisation, and the names that a user gave it.
fn names(table: &Snapshot, models: &Models, entity: &Entity) -> Vec<Indexed> {
    let (heading, mut variants) = (&entity.heading, Vec::from_iter(entity.variants.all()));
    variants.sort_by_key(|variant| Reverse(variant.chains));
    let mut names = BTreeMap::<&str, (Spelling, u32)>::new();
    for variant in variants {
        // A spelling is listed once, in the language that uses it most.
        names.entry(variant.spelling.written()).or_insert((variant.spelling.clone(), 0)).1 +=
            variant.chains;
    }
    let given = models.known_as(table, entity).map_or(Vec::new(), |line| line.names());
    // A surname that is typed in another script meets its own only as a whole name.
    let is_foreign = heading.entity_type == EntityType::Person && heading.latin.is_some();
    let spaces = heading.name.rmatch_indices(' ').take(usize::from(is_foreign));
    let own = spaces.map(|(at, _)| &heading.name[at + 1..]).chain([&*heading.name]);
    for name in given.into_iter().chain(own).chain(heading.latin.as_deref()) {
        let unused = || (spelling(name, &heading.entity_type, Lang::UNKNOWN), 0);
        names.entry(name).or_insert_with(unused).1 = entity.chains.len() as u32;
    }
    let indexed = names.into_iter().map(|(written, (name, chains))| Indexed {
        entity: entity.id,
        chains,
        name,
        is_romanised: heading.latin.as_deref() == Some(written),
    });
    let mut names: Vec<_> = indexed.collect();
    names.sort_by_key(|name| Reverse(name.chains));
    names
}

impl Indexed {
    /// Romanised, and for a romanisation the consonants of each word too, and of each two, which
    /// other scripts may write apart.
    pub fn words(&self) -> Vec<String> {
        let mut words = roman_words(self.name.written());
        if self.is_romanised {
            let runs = words.windows(1).chain(words.windows(2)).map(<[String]>::concat);
            words.extend(Vec::from_iter(runs.filter_map(|run| consonants(&run))));
        }
        words
    }

    fn blocks(&self, matcher: &Matcher) -> impl Iterator<Item = u64> + use<> {
        matcher.blocking_keys(matcher.name(&self.name)).into_iter().map(|it| it.key)
    }
}

impl Keys {
    /// `words` are romanised.
    pub fn new(blocks: Vec<u64>, words: &[String]) -> Self {
        let starts = words.iter().flat_map(|word| {
            [word.clone(), word[..word.len().min(STEM_LETTERS)].to_owned()]
                .into_iter()
                .chain(consonants(word))
        });
        Self { blocks, starts: starts.collect() }
    }
}

fn prefix(word: &str, padding: u8) -> Prefix {
    std::array::from_fn(|at| word.as_bytes().get(at).copied().unwrap_or(padding))
}
