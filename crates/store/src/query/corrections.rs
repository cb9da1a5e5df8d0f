//! The history of what users have said: each change to a line, with what stood there before.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::lines::{Line, holding};
use super::paging::{More, Page};
use crate::sql::count;
use coreflow_core::correction::{self, KnownEntity};
use coreflow_formats::input::format_date;

/// Pins that are added this soon after a correction are a part of it. The page adds them so.
const AFTERTHOUGHT_SECONDS: i64 = 10;

#[derive(Serialize)]
pub struct Corrections {
    epoch: u64,
    corrections: Vec<Correction>,
    #[serde(flatten)]
    more: More,
}

#[derive(Serialize)]
struct Correction {
    number: i64,
    time: Option<String>,
    state: State,
    changes: Vec<Change>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    /// Its lines are as it left them, so sending each `before` takes it back.
    Current,
    Undone,
    Superseded,
}

/// The changes that were sent together.
struct Batch {
    number: i64,
    epoch: i64,
    made: i64,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    id: String,
    before: Option<Line>,
    after: Option<Line>,
}

/// The latest first.
pub fn corrections(database: &Connection, text: &str, page: Page) -> Result<Corrections> {
    let is_wanted = holding(text);
    let mut batches = batches(database)?;
    batches.retain(|batch| {
        let lines = batch.changes.iter().flat_map(|change| [&change.before, &change.after]);
        lines.flatten().flat_map(Line::texts).any(&is_wanted)
    });
    batches.reverse();
    let (batches, more) = page.cut(batches);
    let correction = |Batch { number, made, changes, .. }| {
        Ok(Correction {
            number,
            time: format_date(made),
            state: state(database, &changes)?,
            changes,
        })
    };
    let corrections = batches.into_iter().map(correction).collect::<Result<_>>()?;
    Ok(Corrections { epoch: count(database, "epoch")?, corrections, more })
}

fn batches(database: &Connection) -> Result<Vec<Batch>> {
    let mut select = database.prepare_cached(
        "SELECT number, epoch, made, id, before, after FROM corrections ORDER BY number",
    )?;
    let (mut rows, mut batches) = (select.query([])?, Vec::<Batch>::new());
    while let Some(row) = rows.next()? {
        let line = |column| row.get_ref(column)?.as_str_or_null()?.map(Line::unpack).transpose();
        let change = Change { id: row.get(3)?, before: line(4)?, after: line(5)? };
        let (number, epoch, made) = (row.get(0)?, row.get(1)?, row.get(2)?);
        match batches.last_mut() {
            Some(last) if last.epoch == epoch => last.changes.push(change),
            _ => batches.push(Batch { number, epoch, made, changes: vec![change] }),
        }
    }
    batches.dedup_by(|later, earlier| earlier.absorb(later));
    Ok(batches)
}

fn state(database: &Connection, changes: &[Change]) -> Result<State> {
    let (mut is_current, mut is_undone) = (true, true);
    for change in changes {
        let now = Line::find(database, &change.id)?;
        is_current &= now == change.after;
        is_undone &= now == change.before;
    }
    Ok(match (is_current, is_undone) {
        (true, _) => State::Current,
        (false, true) => State::Undone,
        (false, false) => State::Superseded,
    })
}

impl Batch {
    /// Takes in a later batch that only adds pins to this one's lines.
    fn absorb(&mut self, later: &mut Self) -> bool {
        let continues = |next: &Change| {
            next.only_adds_pins() && self.changes.iter().any(|own| own.after == next.before)
        };
        if later.made - self.made > AFTERTHOUGHT_SECONDS || !later.changes.iter().all(continues) {
            return false;
        }
        for next in later.changes.drain(..) {
            if let Some(own) = self.changes.iter_mut().find(|own| own.id == next.id) {
                own.after = next.after;
            }
        }
        true
    }
}

impl Change {
    fn only_adds_pins(&self) -> bool {
        let lines = [&self.before, &self.after].map(|line| Some(&line.as_ref()?.0));
        let [
            Some(correction::Correction::Known(before)),
            Some(correction::Correction::Known(after)),
        ] = lines
        else {
            return false;
        };
        after.chains.len() > before.chains.len()
            && *after == KnownEntity { chains: after.chains.clone(), ..before.clone() }
    }
}
