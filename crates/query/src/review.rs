//! The questions most worth a person's time: those whose answer is expected to move the most chains.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use coreflow_store::Connection;
use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use crate::appearance::{Appearance, typical};
use crate::catalog::Catalog;
use crate::duplicates::look_alikes;
use crate::filter::Filter;
use crate::latin::roman_words;
use crate::models::Models;
use crate::paging::{More, Page};
use crate::rulings::{self, RuledChain};
use crate::scope::Scope;
use crate::summary::Summary;
use coreflow_names::{Matcher, Verdict};
use coreflow_resolve::CERTAIN;
use coreflow_table::Confidence;

use coreflow_table::{At, Entity, EntityId, Snapshot};

/// Only this many entities, the most mentioned, are asked about.
const MOST_ENTITIES: usize = 2000;
/// Spellings whose words begin with the same this many letters are one question, as inflections are.
const FAMILY_LETTERS: usize = 4;
/// So are names that match as well as this, in thousandths.
const ALIKE: u16 = 700;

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
    entity: EntityId,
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
    sides: [(&'a Entity, At); 2],
}

/// What users have said already, and are not asked again.
#[derive(Default)]
struct Answered {
    names: HashSet<(EntityId, String)>,
    apart: HashSet<[EntityId; 2]>,
}

pub fn review(
    database: &Connection,
    (catalog, models): (&Catalog, &Models),
    filter: &Filter,
    page: Page,
) -> Result<Review> {
    let (table, matcher) = (&catalog.table, models.matcher());
    let ranked = Scope::new((database, catalog), filter)?
        .listed()
        .into_iter()
        .map(|(it, chains)| (Reverse(chains), it.id));
    let (largest, _) = Page { offset: 0, limit: MOST_ENTITIES }.cut_least(ranked.collect());
    let entities: Vec<_> = largest.into_iter().filter_map(|(_, id)| table.entity(id)).collect();
    let mut answered = Answered::by_rulings(table);
    let mut doubts = Vec::new();
    for entity in &entities {
        answered.add_known(table, models, entity);
        doubts.extend(doubtful_spellings((table, matcher), entity, &answered));
    }
    let pairs = look_alikes(matcher, &entities).into_iter();
    doubts.extend(pairs.filter_map(|([larger, smaller], likelihood)| {
        duplicate(table, [smaller, larger], likelihood, &answered)
    }));
    doubts.sort_by_key(|doubt| (Reverse(doubt.expected_loss()), doubt.sides[0].0.id));
    // An entity has one question of a kind at a time, since its answer bears on the others.
    let mut asked = HashSet::new();
    doubts.retain(|doubt| asked.insert((doubt.sides[0].0.id, doubt.kind as u8)));

    let (doubts, more) = page.cut(doubts);
    let pairs =
        doubts.into_iter().filter_map(|doubt| doubt.question(database, catalog).transpose());
    Ok(Review { epoch: table.epoch, pairs: pairs.collect::<Result<_>>()?, more })
}

/// The most doubtful name that is not that of the entity's typical chain. Its inflections and its
/// spellings in other scripts are one question with it.
fn doubtful_spellings<'a>(
    (table, matcher): (&'a Snapshot, &Matcher),
    entity: &'a Entity,
    answered: &Answered,
) -> Option<Doubt<'a>> {
    entity.variants.all().get(1)?;
    let typical = *typical(table, entity).first()?;
    let mut by_name = HashMap::<&str, Vec<At>>::new();
    entity
        .chains
        .iter()
        .for_each(|&it| by_name.entry(table.name(it).written()).or_default().push(it));
    let family = |name: &str| {
        let mut words = roman_words(name);
        words.iter_mut().for_each(|word| word.truncate(FAMILY_LETTERS));
        words
    };
    let mut families = BTreeMap::<_, Vec<At>>::new();
    by_name
        .into_iter()
        .for_each(|(name, chains)| families.entry(family(name)).or_default().extend(chains));
    families.remove(&family(table.name(typical).written()));
    let doubt = |mut chains: Vec<At>| {
        chains.sort_unstable();
        let sum: i64 = chains.iter().map(|&chain| i64::from(table.row(chain).confidence)).sum();
        let (mut seen, names) =
            (HashSet::new(), chains.iter().map(|&chain| table.name(chain).written()));
        Doubt {
            kind: Kind::Member,
            confidence: (sum / chains.len() as i64) as i16,
            mentions: chains.len() as u32,
            names: names.filter(|name| seen.insert(*name)).collect(),
            sides: [(entity, chains[0]), (entity, typical)],
        }
    };
    let mut families: Vec<_> = families.into_values().map(|it| (doubt(it.clone()), it)).collect();
    families.sort_by_key(|(doubt, _)| doubt.expected_loss());
    let name = |doubt: &Doubt| matcher.name(table.name(doubt.sides[0].1));
    while let Some((lead, mut chains)) =
        families.pop().filter(|(lead, _)| lead.confidence < CERTAIN)
    {
        let is_alike = |(other, _): &mut (Doubt, _)| {
            matches!(matcher.compare(name(&lead), name(other)), Verdict::Match(ALIKE..))
        };
        chains.extend(families.extract_if(.., is_alike).flat_map(|(_, chains)| chains));
        let whole = Doubt { sides: lead.sides, ..doubt(chains) };
        if !whole.names.iter().any(|&name| answered.names.contains(&(entity.id, name.to_owned()))) {
            return Some(whole);
        }
    }
    None
}

/// The smaller entity comes first.
fn duplicate<'a>(
    table: &Snapshot,
    [one, other]: [&'a Entity; 2],
    likelihood: f32,
    answered: &Answered,
) -> Option<Doubt<'a>> {
    let are_known = one.heading.known.is_some() && other.heading.known.is_some();
    if are_known || answered.apart.contains(&[one.id, other.id]) {
        return None;
    }
    // A document that names both takes them for two.
    let shared = one.chains.iter().filter(|chain| table.docs[chain.slot()].has(other.id)).count();
    let likelihood = likelihood * (1.0 - 2.0 * shared as f32 / one.chains.len() as f32);
    let side = |entity| Some((entity, *typical(table, entity).first()?));
    (likelihood > 0.0).then_some(())?;
    Some(Doubt {
        kind: Kind::Duplicate,
        confidence: CERTAIN - (likelihood * f32::from(CERTAIN)) as i16,
        mentions: one.chains.len().min(other.chains.len()) as u32,
        names: Vec::new(),
        sides: [side(one)?, side(other)?],
    })
}

impl Doubt<'_> {
    /// How many chains an answer is expected to move, in thousandths.
    fn expected_loss(&self) -> i64 {
        i64::from(self.mentions) * i64::from(CERTAIN - self.confidence)
    }

    fn question(self, database: &Connection, catalog: &Catalog) -> Result<Option<Question>> {
        let [one, other] = self.sides.map(|(_, chain)| Appearance::of(database, catalog, chain));
        let (Some(one), Some(other)) = (one?, other?) else { return Ok(None) };
        let whole = Filter::default();
        let scope = Scope::new((database, catalog), &whole)?;
        let mut entities = Vec::from(self.sides.map(|(entity, _)| entity));
        entities.dedup_by_key(|entity| entity.id);
        Ok(Some(Question {
            kind: self.kind,
            entity: entities[0].id,
            confidence: Confidence(self.confidence),
            mentions: self.mentions,
            names: self.names.into_iter().map(str::to_owned).collect(),
            entities: entities
                .iter()
                .map(|entity| Summary::abridged(&scope, entity))
                .collect::<Result<_>>()?,
            chains: [one, other],
        }))
    }
}

impl Answered {
    /// A ruling answers for each of its names in each of its entities, also where it has moved one
    /// chain of a name and left the rest.
    fn by_rulings(table: &Snapshot) -> Self {
        let mut answered = Self::default();
        for ruling in rulings::verdicts(table) {
            let entities = HashSet::<_>::from_iter(ruling.chains.iter().filter_map(|at| at.entity));
            let names =
                HashSet::<_>::from_iter(ruling.chains.into_iter().filter_map(|chain| chain.name));
            for &entity in &entities {
                answered.names.extend(names.iter().map(|name| (entity, name.clone())));
                answered.apart.extend(entities.iter().map(|&other| [entity, other]));
            }
        }
        answered
    }

    /// A known entity answers for the names that it was given, and those of its pinned chains.
    fn add_known(&mut self, table: &Snapshot, models: &Models, entity: &Entity) {
        let Some(known) = models.known_as(table, entity) else { return };
        let pinned = known.references().filter_map(|chain| RuledChain::of(table, chain).name);
        let names = known.names().into_iter().map(str::to_owned).chain(pinned);
        self.names.extend(names.map(|name| (entity.id, name)));
    }
}
