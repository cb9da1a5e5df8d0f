//! Finding entities by a name in any script, whole, begun or misspelt.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;
use serde::Serialize;

use super::index::{Indexed, block_keys, roman_words};
use super::{Index, Listed, Page, Summary};
use crate::count;
use coreflow_core::document::{EntityType, Lang};
use coreflow_names::{Matcher, NameKey};

/// How many of the likeliest names are scored, and how many of them for one entity.
const MOST_SCORED: usize = 100;
const MOST_OF_ONE_ENTITY: usize = 4;
const MOST_QUERY_CHARACTERS: usize = 200;
const LEAST_SCORE: f32 = 0.4;
const EXACT: f32 = 1.0;
/// What a doubling of an entity's mentions is worth in the order.
const FAME: f32 = 0.02;

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub found: Option<Found>,
}

#[derive(Serialize)]
pub struct Found {
    /// The entity's name that is closest to the query.
    pub matched: String,
    pub score: f32,
}

/// The best first. Without a query, all entities, the most mentioned first.
pub fn search(
    database: &Connection,
    (index, matcher): (&Index, &Matcher),
    query: &str,
    entity_type: Option<&str>,
    page: Page,
) -> Result<Listed<Hit>> {
    let wanted = entity_type.map(EntityType::parse);
    let query: String = query.trim().chars().take(MOST_QUERY_CHARACTERS).collect();
    let (names, more) = if query.is_empty() {
        let largest = index.largest().filter(|name| is_of(name, wanted.as_ref()));
        page.cut(largest.map(|name| (name, None)))
    } else {
        let ranked = rank(index, matcher, &query, wanted.as_ref());
        page.cut(ranked.into_iter().map(|(name, score)| (name, Some(score))))
    };
    let mut entities = Vec::new();
    for (name, score) in names {
        let found = score.map(|score| Found { matched: name.name.to_string(), score });
        let summary = Summary::find(database, name.entity)?;
        entities.extend(summary.map(|summary| Hit { summary: summary.abridged(), found }));
    }
    Ok(Listed { epoch: count(database, "epoch")?, entities, more })
}

fn is_of(name: &Indexed, wanted: Option<&EntityType>) -> bool {
    wanted.is_none_or(|wanted| *wanted == name.entity_type)
}

/// Each entity's best name, with its score.
fn rank<'a>(
    index: &'a Index,
    matcher: &Matcher,
    query: &str,
    wanted: Option<&EntityType>,
) -> Vec<(&'a Indexed, f32)> {
    let types = wanted.map_or_else(|| index.types(), |wanted| vec![wanted.clone()]);
    let read_as = |entity_type| matcher.analyse(&NameKey::new(query, entity_type, Lang::UNKNOWN));
    let readings: Vec<_> = types.iter().map(read_as).collect();
    let blocks: Vec<_> = readings.iter().flat_map(|name| block_keys(name, matcher)).collect();
    let words = roman_words(query);

    let score = |name: &Indexed| {
        let own_words = roman_words(&name.name);
        if own_words == words {
            return EXACT;
        }
        let reading = types.iter().position(|entity_type| *entity_type == name.entity_type);
        let verdict = reading.map(|at| matcher.compare(&readings[at], &name.analyse(matcher)));
        let by_sound = verdict.map_or(0.0, |verdict| f32::from(verdict.score()) / 1000.0);
        (by_sound.max(by_letters(&words, &own_words)) * 99.0).round() / 100.0
    };
    let mut tried = HashMap::<_, usize>::new();
    let candidates = index.candidates(&blocks, &words).into_iter().filter(|name| {
        let tries = tried.entry(name.entity).or_default();
        *tries += 1;
        *tries <= MOST_OF_ONE_ENTITY && is_of(name, wanted)
    });
    let scored = candidates.take(MOST_SCORED).map(|name| (name, score(name)));
    let mut ranked: Vec<_> = scored.filter(|(_, score)| *score >= LEAST_SCORE).collect();

    let merit = |&(name, score): &(&Indexed, f32)| {
        f32::from(score >= EXACT) + score + FAME * (name.chains as f32).log2()
    };
    ranked.sort_by(|one, other| {
        merit(other).total_cmp(&merit(one)).then(one.0.entity.cmp(&other.0.entity))
    });
    let mut listed = HashSet::new();
    ranked.retain(|(name, _)| listed.insert(name.entity));
    ranked
}

/// Every word of the query must be a word of the name, its start, or a slip of the finger from it.
fn by_letters(query: &[String], name: &[String]) -> f32 {
    let likeness = |asked: &str, word: &str| match word.strip_prefix(asked) {
        Some("") => 0.9,
        Some(_) => 0.75,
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
