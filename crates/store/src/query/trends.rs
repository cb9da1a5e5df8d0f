//! The feed as a whole, and the entities that its latest documents name unusually often.

use std::cmp::Reverse;

use serde::Serialize;

use super::catalog::{Catalog, Doc};
use super::filter::{DAY, Filter};
use super::paging::Page;
use super::scope::{Facets, Scope};
use super::summary::{Listed, Summary};
use coreflow_formats::input::format_date;

/// The latest documents are the newest quarter, up to this many, and the others of their days.
const MOST_RECENT: usize = 1000;
/// Scores that order things are integers.
const SCORE_UNIT: f64 = 1e6;

#[derive(Serialize)]
pub struct Overview {
    epoch: u64,
    documents: usize,
    stories: u32,
    entities: usize,
    /// The date of the newest document, whatever the filter.
    latest: Option<String>,
    /// Where the period of the latest documents begins.
    recent_since: Option<String>,
    #[serde(flatten)]
    facets: Facets,
}

#[derive(Serialize)]
pub struct Riser {
    #[serde(flatten)]
    pub summary: Summary,
    /// Its chains in the latest documents.
    pub recent: u32,
    /// How many the earlier documents would lead one to expect.
    pub expected: f32,
}

/// Where the latest documents begin.
#[derive(Clone, Copy)]
enum Cutoff {
    Date(i64),
    /// For a feed without dates to go by.
    Arrival(i64),
}

pub fn overview(catalog: &Catalog, filter: &Filter) -> Overview {
    let scope = Scope::new(catalog, filter);
    let recent_since = match cutoff(&scope) {
        Cutoff::Date(date) => format_date(date),
        Cutoff::Arrival(_) => None,
    };
    Overview {
        epoch: catalog.epoch,
        documents: scope.documents().count(),
        stories: catalog.stories.count(scope.documents().map(|document| document.story)),
        entities: match scope.is_whole() {
            true => catalog.entities.len(),
            false => catalog.tally(scope.documents()).iter().filter(|chains| **chains > 0).count(),
        },
        latest: latest(catalog).and_then(format_date),
        recent_since,
        facets: scope.facets(None),
    }
}

/// The latest documents are held against all earlier ones of the same outlet and language filter.
pub fn rising(catalog: &Catalog, filter: &Filter, page: Page) -> Listed<Riser> {
    let scope = Scope::new(catalog, filter);
    let cutoff = cutoff(&scope);
    let recent = scope.documents().filter(|document| cutoff.is_recent(document) == Some(true));
    let earlier = catalog.all_documents().filter(|document| {
        cutoff.is_recent(document) == Some(false) && scope.admits_at_any_date(document)
    });
    let scale = recent.clone().count() as f64 / earlier.clone().count().max(1) as f64;
    let counts = (0..).zip(catalog.tally(recent).into_iter().zip(catalog.tally(earlier)));
    let risers =
        counts.filter(|(_, (recent, _))| *recent > 1).filter_map(|(slot, (recent, earlier))| {
            let (entity, expected) = (catalog.entity(slot), f64::from(earlier) * scale);
            // In standard deviations of a Poisson count, smoothed for newcomers.
            let surprise =
                ((f64::from(recent) - expected) / (expected + 1.0).sqrt() * SCORE_UNIT) as i64;
            let is_listed = surprise >= SCORE_UNIT as i64 && scope.lists(entity);
            is_listed.then_some((Reverse(surprise), entity.row.id, slot, recent, earlier))
        });
    let (risers, more) = page.cut_least(risers.collect());
    let entities = risers.into_iter().map(|(_, _, slot, recent, earlier)| Riser {
        summary: Summary::of(&scope, catalog.entity(slot)).abridged(),
        recent,
        expected: ((f64::from(earlier) * scale * 10.0).round() / 10.0) as f32,
    });
    Listed { epoch: catalog.epoch, entities: entities.collect(), more }
}

/// A date that is yet to come is a slip, unless all are.
fn latest(catalog: &Catalog) -> Option<i64> {
    let tomorrow = jiff::Timestamp::now().as_second() + DAY;
    let dates = catalog.all_documents().filter_map(|document| document.date);
    dates.clone().filter(|date| *date <= tomorrow).max().or_else(|| dates.max())
}

fn cutoff(scope: &Scope) -> Cutoff {
    if let Some(since) = scope.filter.since {
        return Cutoff::Date(since);
    }
    let start_of_latest = |values: &mut Vec<i64>| {
        let earlier = values.len() - values.len().div_ceil(4).min(MOST_RECENT);
        (earlier < values.len()).then(|| *values.select_nth_unstable(earlier).1)
    };
    let mut dates: Vec<_> = scope.documents().filter_map(|document| document.date).collect();
    let mut arrivals: Vec<_> = scope.documents().map(|document| document.arrival).collect();
    if let Some(date) = start_of_latest(&mut dates).filter(|_| 2 * dates.len() >= arrivals.len()) {
        // The start of a day, or failing that the first time, that leaves some on either side.
        let (day, least) = (date - date.rem_euclid(DAY), dates.iter().copied().min());
        let later = dates.iter().copied().filter(|later| *later > date).min();
        let mut starts = [Some(day), Some(date), later].into_iter().flatten();
        if let Some(start) = starts.find(|start| Some(*start) > least) {
            return Cutoff::Date(start);
        }
    }
    Cutoff::Arrival(start_of_latest(&mut arrivals).unwrap_or(0))
}

impl Cutoff {
    /// `None` for a document without a date, where dates decide.
    fn is_recent(self, document: &Doc) -> Option<bool> {
        match self {
            Self::Date(start) => document.date.map(|date| date >= start),
            Self::Arrival(start) => Some(document.arrival >= start),
        }
    }
}
