//! The feed as a whole, and the entities that its latest documents name unusually often.

use std::cmp::Reverse;

use anyhow::Result;
use coreflow_store::Connection;
use serde::Serialize;

use crate::catalog::{Catalog, Listing};
use crate::filter::{DAY, Filter};
use crate::paging::Page;
use crate::scope::{Facets, Scope};
use crate::summary::{Listed, Summary};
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

pub fn overview((database, catalog): (&Connection, &Catalog), filter: &Filter) -> Result<Overview> {
    let scope = Scope::new((database, catalog), filter)?;
    let recent_since = match cutoff(&scope) {
        Cutoff::Date(date) => format_date(date),
        Cutoff::Arrival(_) => None,
    };
    Ok(Overview {
        epoch: catalog.table.epoch,
        documents: scope.documents().count(),
        stories: catalog.count_stories(scope.documents()),
        entities: match scope.is_whole() {
            true => catalog.table.entity_count(),
            false => catalog.tally(scope.documents()).counted.len(),
        },
        latest: latest(catalog).and_then(format_date),
        recent_since,
        facets: scope.facets(None),
    })
}

/// The latest documents are held against all earlier ones of the same outlet and language filter.
pub fn rising(
    (database, catalog): (&Connection, &Catalog),
    filter: &Filter,
    page: Page,
) -> Result<Listed<Riser>> {
    let scope = Scope::new((database, catalog), filter)?;
    let cutoff = cutoff(&scope);
    let recent = scope.documents().filter(|document| cutoff.is_recent(document) == Some(true));
    let earlier = scope.candidates().filter(|document| {
        cutoff.is_recent(document) == Some(false) && scope.admits_at_any_date(document)
    });
    let scale = recent.clone().count() as f64 / earlier.clone().count().max(1) as f64;
    let (recent, earlier) = (catalog.tally(recent), catalog.tally(earlier));
    let risers = recent.counted.iter().filter(|&&id| recent.of(id) > 1).filter_map(|&id| {
        let expected = f64::from(earlier.of(id)) * scale;
        // In standard deviations of a Poisson count, smoothed for newcomers.
        let surprise =
            ((f64::from(recent.of(id)) - expected) / (expected + 1.0).sqrt() * SCORE_UNIT) as i64;
        (surprise >= SCORE_UNIT as i64 && scope.lists(catalog.table.entity(id)?))
            .then_some((Reverse(surprise), id))
    });
    let (risers, more) = page.cut_least(risers.collect());
    let entities =
        risers.into_iter().filter_map(|(_, id)| catalog.table.entity(id)).map(|entity| {
            Ok(Riser {
                summary: Summary::abridged(&scope, entity)?,
                recent: recent.of(entity.id),
                expected: ((f64::from(earlier.of(entity.id)) * scale * 10.0).round() / 10.0) as f32,
            })
        });
    Ok(Listed { epoch: catalog.table.epoch, entities: entities.collect::<Result<_>>()?, more })
}

/// A date that is yet to come is a slip, unless all are.
fn latest(catalog: &Catalog) -> Option<i64> {
    let tomorrow = jiff::Timestamp::now().as_second() + DAY;
    let dates = catalog.documents().filter_map(|document| document.date);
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
    let mut arrivals: Vec<_> = scope.documents().map(|document| document.slot as i64).collect();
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
    fn is_recent(self, document: &Listing) -> Option<bool> {
        match self {
            Self::Date(start) => document.date.map(|date| date >= start),
            Self::Arrival(start) => Some(document.slot as i64 >= start),
        }
    }
}
