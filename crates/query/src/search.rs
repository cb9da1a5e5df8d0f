//! Finding entities by a name in any script, whole, begun or misspelt, or by an id.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use coreflow_store::Connection;
use hashbrown::HashMap;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::filter::Filter;
use crate::latin::{consonants, roman_words};
use crate::lineage::parse_entity;
use crate::models::Models;
use crate::paging::Page;
use crate::scope::Scope;
use crate::search_index::{Indexed, Keys, SearchIndex, commonest};
use crate::summary::{Listed, Summary};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::text::title;
use coreflow_names::{Matcher, Name, NameKey};

use coreflow_table::{Entity, EntityId};

/// How many of the likeliest names are scored, and how many of them for one entity.
const MOST_SCORED: usize = 100;
const MOST_OF_ONE_ENTITY: usize = 4;
const MOST_QUERY_CHARACTERS: usize = 200;
const LEAST_SCORE: f32 = 0.4;
/// From here on, a name holds the query's very words or sounds the same.
const GOOD: f32 = 0.85;
const EXACT: f32 = 1.0;
/// What a doubling of the matching chains is worth in the order, for a good match and a poor one.
const POPULARITY: [f32; 2] = [0.04, 0.015];
/// A match on fewer chains than this, and on less than this share of its entity, is likely a slip.
const STRAY_CHAINS: u32 = 5;
const STRAY_SHARE: f32 = 0.1;

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub found: Option<Found>,
}

#[derive(Serialize)]
pub struct Found {
    /// The entity's name or id that is closest to the query.
    pub matched: String,
    pub score: f32,
}

/// A query, made ready to be held against names.
struct Query<'a> {
    matcher: &'a Matcher,
    words: Vec<String>,
    /// Less the titles before a name, which a person's spellings seldom have.
    untitled: Vec<String>,
    /// As a name of each type.
    readings: Vec<(EntityType, Name)>,
}

impl Hit {
    /// Whether its matched name has just these words, whatever the letter case and accents.
    pub fn is_named(&self, text: &str) -> bool {
        self.found.as_ref().is_some_and(|found| roman_words(&found.matched) == roman_words(text))
    }

    /// Whether its matched name has all these words.
    pub fn holds(&self, text: &str) -> bool {
        let own = self.found.as_ref().map(|found| roman_words(&found.matched)).unwrap_or_default();
        roman_words(text).iter().all(|word| own.contains(word))
    }
}

/// All entities, the most mentioned first.
pub fn most_mentioned(
    folder: (&Connection, &Catalog),
    filter: &Filter,
    page: Page,
) -> Result<Listed<Hit>> {
    let (scope, table) = (Scope::new(folder, filter)?, &folder.1.table);
    let ranked = scope.listed().into_iter().map(|(entity, chains)| (Reverse(chains), entity.id));
    let (ranked, more) = page.cut_least(ranked.collect());
    let entities = ranked.into_iter().filter_map(|(_, id)| table.entity(id));
    let hit = |entity| Ok(Hit { summary: Summary::abridged(&scope, entity)?, found: None });
    Ok(Listed { epoch: table.epoch, entities: entities.map(hit).collect::<Result<_>>()?, more })
}

/// The best first. Without an index, it makes one of the names that this query can find.
pub fn search(
    (database, catalog): (&Connection, &Catalog),
    (index, models): (Option<&SearchIndex>, &Models),
    text: &str,
    filter: &Filter,
    page: Page,
) -> Result<Listed<Hit>> {
    let scope = Scope::new((database, catalog), filter)?;
    let text = text.trim();
    let by_id = catalog.table.known_entity(text).or(parse_entity(text).ok());
    let by_id = by_id.and_then(|id| catalog.table.entity(id)).filter(|entity| scope.lists(entity));
    let mut found = Vec::from_iter(by_id.map(|entity| (entity, text, EXACT)));

    let text: String = text.chars().take(MOST_QUERY_CHARACTERS).collect();
    let all_types = || {
        let mut types = BTreeMap::new();
        catalog
            .table
            .entities()
            .for_each(|it| *types.entry(it.heading.entity_type.clone()).or_default() += 1);
        commonest(&types)
    };
    let types = filter
        .entity_type
        .clone()
        .map_or_else(|| index.map_or_else(all_types, SearchIndex::types), |it| vec![it]);
    let query = Query::new(models.matcher(), &text, types);
    let made = index.is_none().then(|| SearchIndex::under(&catalog.table, models, &query.keys()));
    let by_name = index.or(made.as_ref()).into_iter().flat_map(|index| rank(&scope, index, &query));
    found.extend(by_name.filter(|(other, ..)| by_id.is_none_or(|it| it.id != other.id)));

    let (found, more) = page.cut(found);
    let entities = found.into_iter().map(|(entity, matched, score)| {
        let found = Some(Found { matched: matched.to_owned(), score });
        Ok(Hit { summary: Summary::abridged(&scope, entity)?, found })
    });
    Ok(Listed { epoch: catalog.table.epoch, entities: entities.collect::<Result<_>>()?, more })
}

/// Each entity with its best name and that name's score.
fn rank<'a>(
    scope: &Scope<'a>,
    index: &'a SearchIndex,
    query: &Query,
) -> Vec<(&'a Entity, &'a str, f32)> {
    let mut tried = HashMap::<EntityId, Option<(&Entity, Vec<(&Indexed, f32)>)>>::new();
    let mut budget = MOST_SCORED;
    for name in index.candidates(&query.keys()) {
        let listed =
            || scope.catalog.table.entity(name.entity).filter(|entity| scope.lists(entity));
        let entry = tried.entry(name.entity).or_insert_with(|| Some((listed()?, Vec::new())));
        if let Some((_, scored)) = entry.as_mut().filter(|(_, all)| all.len() < MOST_OF_ONE_ENTITY)
        {
            scored.push((name, query.score(name)));
            budget -= 1;
        }
        if budget == 0 {
            break;
        }
    }

    let mut ranked = Vec::new();
    for (entity, mut scored) in tried.into_values().flatten() {
        if scored.iter().all(|(_, score)| *score < LEAST_SCORE) {
            continue;
        }
        // Its usual name tells a rare spelling of the same name from a stray one.
        let usual = index.usual_name(entity.id);
        let usual = usual.filter(|usual| scored.iter().all(|(name, _)| name.name != usual.name));
        scored.extend(usual.map(|usual| (usual, query.score(usual))));
        scored.sort_by(|one, other| other.1.total_cmp(&one.1));
        let (best, score) = scored[0];
        let matching = scored.iter().filter(|(_, other)| *other >= LEAST_SCORE.max(0.6 * score));
        let chains =
            matching.map(|(name, _)| name.chains).sum::<u32>().min(entity.chains.len() as u32);
        ranked.push((query.merit(score, chains, entity), entity, best.name.written(), score));
    }
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.id.cmp(&other.1.id)));
    ranked.into_iter().map(|(_, entity, name, score)| (entity, name, score)).collect()
}

impl<'a> Query<'a> {
    fn new(matcher: &'a Matcher, text: &str, types: Vec<EntityType>) -> Self {
        let read_as = |entity_type| {
            let name = matcher.analyse(&NameKey::new(text, &entity_type, Lang::UNKNOWN));
            (entity_type, name)
        };
        let words = roman_words(text);
        let before_last = words.iter().take(words.len().saturating_sub(1));
        let untitled =
            words[before_last.take_while(|word| title(word).is_some()).count()..].to_vec();
        Self { matcher, words, untitled, readings: types.into_iter().map(read_as).collect() }
    }

    fn keys(&self) -> Keys {
        let blocks = self.readings.iter().flat_map(|(_, name)| self.matcher.blocking_keys(name));
        Keys::new(blocks.map(|blocking| blocking.key).collect(), &self.words)
    }

    fn score(&self, name: &Indexed) -> f32 {
        if roman_words(name.name.written()) == self.words {
            return EXACT;
        }
        let reading = self.readings.iter().find(|(read_as, _)| read_as == name.name.entity_type());
        let verdict =
            reading.map(|(_, own)| self.matcher.compare(own, self.matcher.name(&name.name)));
        let by_sound = verdict.map_or(0.0, |verdict| f32::from(verdict.score()) / 1000.0);
        let asked = if *name.name.entity_type() == EntityType::Person {
            &self.untitled
        } else {
            &self.words
        };
        (by_sound.max(by_letters(asked, &name.words())) * 99.0).round() / 100.0
    }

    /// `chains` are those of the entity that the query matches. Whoever types a full name means
    /// that very one; whoever types one word most likely means its best-known holder.
    fn merit(&self, score: f32, chains: u32, entity: &Entity) -> f32 {
        let share = chains as f32 / entity.chains.len() as f32;
        if chains < STRAY_CHAINS && share < STRAY_SHARE {
            return score * (0.4 + 0.4 * share / STRAY_SHARE);
        }
        let is_full_name = score >= EXACT && self.words.len() > 1;
        let popularity = POPULARITY[usize::from(score < GOOD)] * (chains.max(1) as f32).log2();
        f32::from(is_full_name) + score + popularity
    }
}

/// Every word of the query must be a word of the name, its start, a slip of the finger from it, or
/// have its consonants where the name lists those.
fn by_letters(query: &[String], name: &[String]) -> f32 {
    let likeness = |asked: &str, word: &str| match word.strip_prefix(asked) {
        Some("") => 0.9,
        Some(_) => 0.75,
        None if word.starts_with(char::is_uppercase) => {
            if consonants(asked).as_deref() == Some(word) { 0.7 } else { 0.0 }
        }
        None if asked.len().abs_diff(word.len()) > 2 => 0.0,
        None => match strsim::osa_distance(asked, word) {
            1 if asked.len() >= 4 => 0.7,
            2 if asked.len() >= 7 => 0.5,
            _ => 0.0,
        },
    };
    let mut sum = 0.0;
    for asked in query {
        let best = name.iter().map(|word| likeness(asked, word)).fold(0.0, f32::max);
        if best == 0.0 {
            return 0.0;
        }
        sum += best;
    }
    sum / query.len().max(1) as f32
}
