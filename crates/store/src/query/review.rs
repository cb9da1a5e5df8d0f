//! The questions most worth a person's time: those whose answer is expected to move the most chains.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Deref;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use serde::Serialize;

use super::appearance::{Appearance, typical};
use super::catalog::{Catalog, Entity, Posting};
use super::duplicates::{Candidate, look_alikes};
use super::evidence::Models;
use super::filter::Filter;
use super::known::definition;
use super::latin::roman_words;
use super::paging::{More, Page};
use super::revision::NameHash;
use super::rulings;
use super::scope::Scope;
use super::summary::Summary;
use coreflow_cluster::CERTAIN;
use coreflow_pipeline::registry::Confidence;

use crate::entity_key::EntityKey;

/// Only this many entities, the most mentioned, are asked about.
const MOST_ENTITIES: usize = 2000;
/// Spellings whose words begin with the same this many letters are one question, as inflections are.
const FAMILY_LETTERS: usize = 4;

#[derive(Serialize)]
pub struct Review {
    epoch: u64,
    pairs: Vec<Question>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
struct Question {
    kind: Kind,
    entity: EntityKey,
    /// In the table as it stands.
    confidence: Confidence,
    /// How many chains would move if the table is wrong.
    mentions: u32,
    /// The spellings in doubt.
    names: Vec<String>,
    entities: Vec<Summary>,
    /// The doubtful chain, then a typical one of its entity; or a typical one of each entity.
    chains: [Appearance; 2],
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// Do some spellings belong to their entity?
    Member,
    /// Are two entities one?
    Duplicate,
}

struct Doubt<'a> {
    kind: Kind,
    confidence: i16,
    mentions: u32,
    names: Vec<&'a str>,
    sides: [(&'a Entity, &'a Posting); 2],
}

/// What users have said already, and are not asked again.
#[derive(Default)]
struct Answered {
    names: HashSet<(EntityKey, NameHash)>,
    apart: HashSet<[EntityKey; 2]>,
}

/// `catalog` lends the catalog, which is given back while names are compared.
pub fn review<Lent: Deref<Target = Catalog>>(
    database: &Connection,
    (catalog, models): (impl Fn() -> Lent, &Models),
    filter: &Filter,
    page: Page,
) -> Result<Review> {
    let (ids, candidates): (Vec<_>, Vec<_>) = {
        let catalog = catalog();
        let scope = Scope::new(&catalog, filter);
        let ranked = scope.listed().map(|(entity, chains)| (Reverse(chains), entity.row.id));
        let (largest, _) = Page { offset: 0, limit: MOST_ENTITIES }.cut_least(ranked.collect());
        let rows = largest.into_iter().filter_map(|(_, id)| Some(&catalog.find(id)?.row));
        rows.map(|row| (row.id, Candidate::of(row))).unzip()
    };
    let pairs = look_alikes(models.matcher(), &candidates);
    let mut answered = Answered::by_rulings(database)?;

    let catalog = &*catalog();
    let mut doubts = Vec::new();
    for entity in ids.into_iter().filter_map(|id| catalog.find(id)) {
        answered.add_known(database, models, entity)?;
        doubts.extend(doubtful_spellings(catalog, entity, &answered));
    }
    let duplicates = pairs.into_iter().filter_map(|([larger, smaller], likelihood)| {
        duplicate(catalog, [catalog.find(smaller)?, catalog.find(larger)?], likelihood, &answered)
    });
    doubts.extend(duplicates);
    doubts.sort_by_key(|doubt| {
        let expected = i64::from(doubt.mentions) * i64::from(CERTAIN - doubt.confidence);
        (Reverse(expected), doubt.sides[0].0.row.id)
    });
    // An entity has one question of a kind at a time, since its answer bears on the others.
    let mut asked = HashSet::new();
    doubts.retain(|doubt| asked.insert((doubt.sides[0].0.row.id, doubt.kind as u8)));

    let (doubts, more) = page.cut(doubts);
    let pairs =
        doubts.into_iter().filter_map(|doubt| doubt.question(database, catalog).transpose());
    Ok(Review { epoch: catalog.epoch, pairs: pairs.collect::<Result<_>>()?, more })
}

/// Each family of spellings but that of the entity's typical chain.
fn doubtful_spellings<'a>(
    catalog: &'a Catalog,
    entity: &'a Entity,
    answered: &Answered,
) -> Vec<Doubt<'a>> {
    if entity.row.spellings.len() < 2 {
        return Vec::new();
    }
    let Some(&(typical, _)) = typical(catalog, entity).first() else { return Vec::new() };
    let mut families = BTreeMap::<_, Vec<&str>>::new();
    for spelling in &entity.row.spellings {
        let mut words = roman_words(&spelling.name);
        words.iter_mut().for_each(|word| word.truncate(FAMILY_LETTERS));
        let family = families.entry(words).or_default();
        if !family.contains(&&*spelling.name) {
            family.push(&spelling.name);
        }
    }
    let mut by_name = HashMap::<NameHash, Vec<&Posting>>::new();
    entity
        .postings
        .iter()
        .for_each(|posting| by_name.entry(posting.name).or_default().push(posting));

    let doubt = |names: Vec<&'a str>| {
        let hashes = names.iter().map(|name| NameHash::of(name));
        let is_settled =
            |name| name == typical.name || answered.names.contains(&(entity.row.id, name));
        if hashes.clone().any(is_settled) {
            return None;
        }
        let chains: Vec<_> = hashes.filter_map(|name| by_name.get(&name)).flatten().collect();
        let example = **chains.first()?;
        let sum: i64 = chains.iter().map(|chain| i64::from(chain.confidence)).sum();
        let confidence = (sum / chains.len() as i64) as i16;
        let (mentions, sides) = (chains.len() as u32, [(entity, example), (entity, typical)]);
        (confidence < CERTAIN).then_some(Doubt {
            kind: Kind::Member,
            confidence,
            mentions,
            names,
            sides,
        })
    };
    families.into_values().filter_map(doubt).collect()
}

/// The smaller entity comes first.
fn duplicate<'a>(
    catalog: &'a Catalog,
    [one, other]: [&'a Entity; 2],
    likelihood: f32,
    answered: &Answered,
) -> Option<Doubt<'a>> {
    let are_known = one.row.known.is_some() && other.row.known.is_some();
    if are_known || answered.apart.contains(&[one.row.id, other.row.id]) {
        return None;
    }
    // A document that names both takes them for two.
    let other_slot = catalog.slot_of(other.row.id)?;
    let is_shared = |at: &&Posting| catalog.document(at.document).entities.contains(&other_slot);
    let shared = one.postings.iter().filter(is_shared).count() as f32 / one.postings.len() as f32;
    let likelihood = likelihood * (1.0 - 2.0 * shared);
    let side = |entity| Some((entity, typical(catalog, entity).first()?.0));
    (likelihood > 0.0).then_some(())?;
    Some(Doubt {
        kind: Kind::Duplicate,
        confidence: CERTAIN - (likelihood * f32::from(CERTAIN)) as i16,
        mentions: one.row.chains.min(other.row.chains),
        names: Vec::new(),
        sides: [side(one)?, side(other)?],
    })
}

impl Doubt<'_> {
    fn question(self, database: &Connection, catalog: &Catalog) -> Result<Option<Question>> {
        let [one, other] = self.sides.map(|(entity, posting)| {
            Appearance::of(database, catalog, entity, (posting, catalog.document(posting.document)))
        });
        let (Some(one), Some(other)) = (one?, other?) else { return Ok(None) };
        let whole = Filter::default();
        let scope = Scope::new(catalog, &whole);
        let mut entities = Vec::from(self.sides.map(|(entity, _)| entity));
        entities.dedup_by_key(|entity| entity.row.id);
        Ok(Some(Question {
            kind: self.kind,
            entity: entities[0].row.id,
            confidence: Confidence(self.confidence),
            mentions: self.mentions,
            names: self.names.into_iter().map(str::to_owned).collect(),
            entities: entities
                .iter()
                .map(|entity| Summary::of(&scope, entity).abridged())
                .collect(),
            chains: [one, other],
        }))
    }
}

impl Answered {
    /// A ruling answers for each of its names in each of its entities, also where it has moved one
    /// chain of a name and left the rest.
    fn by_rulings(database: &Connection) -> Result<Self> {
        let mut answered = Self::default();
        for ruling in rulings::verdicts(database)? {
            let entities = HashSet::<_>::from_iter(ruling.chains.iter().filter_map(|at| at.entity));
            let names = ruling.chains.iter().filter_map(|chain| chain.name.as_deref());
            let names = HashSet::<_>::from_iter(names.map(NameHash::of));
            for &entity in &entities {
                answered.names.extend(names.iter().map(|&name| (entity, name)));
                answered.apart.extend(entities.iter().map(|&other| [entity, other]));
            }
        }
        Ok(answered)
    }

    /// A known entity answers for the names that it was given, and those of its pinned chains.
    fn add_known(&mut self, database: &Connection, models: &Models, entity: &Entity) -> Result<()> {
        let Some(id) = &entity.row.known else { return Ok(()) };
        let Some(known) = definition(database, models, id)? else { return Ok(()) };
        let pinned = rulings::locate_all(database, &known.chains)?;
        let names =
            known.all_names().chain(pinned.iter().filter_map(|chain| chain.name.as_deref()));
        self.names.extend(names.map(|name| (entity.row.id, NameHash::of(name))));
        Ok(())
    }
}
