//! The history of what users have said: each action or batch of lines, with what stood there before.

use anyhow::Result;
use coreflow_core::document::{EntityType, Lang};
use coreflow_engine::correction_id;
use coreflow_formats::input::format_date;
use coreflow_store::Connection;
use coreflow_store::history::{Batch, Change, batches};
use coreflow_table::Snapshot;
use coreflow_table::actions::Summary;
use hashbrown::HashMap;
use serde::Serialize;

use crate::latin::latin;
use crate::lines::{holding, texts};
use crate::paging::{More, Page};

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
    /// What an undo names.
    correction: String,
    epoch: u64,
    time: Option<String>,
    state: State,
    /// Unless its lines came as input.
    #[serde(flatten)]
    summary: Option<Summary>,
    changes: Vec<Change>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    /// Its lines are as it left them, so it can be undone.
    Current,
    Undone,
    Superseded,
}

/// The latest first.
pub fn corrections(
    database: &Connection,
    table: &Snapshot,
    text: &str,
    page: Page,
) -> Result<Corrections> {
    let holds = holding(text);
    let in_latin = |name: &str| latin(name, &EntityType::Person, Lang::UNKNOWN);
    let is_wanted = |text: &str| holds(text) || in_latin(text).is_some_and(|it| holds(&it));
    let mut batches = batches(database, 0..=table.epoch)?;
    // A second rename deletes the line of the first, which is no undo.
    let mut is_replaced = HashMap::new();
    for Batch { changes, summary, .. } in &batches {
        let replaces = summary.as_ref().is_some_and(|summary| summary.undoes.is_none());
        is_replaced.extend(changes.iter().map(|change| (change.id.clone(), replaces)));
    }
    batches.retain(|batch| {
        let lines = batch.changes.iter().flat_map(|change| [&change.before, &change.after]);
        let entities = batch.summary.iter().flat_map(|summary| &summary.entities);
        let names =
            entities.flat_map(|named| [&*named.name].into_iter().chain(named.latin.as_deref()));
        names.chain(lines.flatten().flat_map(texts)).any(is_wanted)
    });
    batches.reverse();
    let (batches, more) = page.cut(batches);
    let correction = |Batch { number, epoch, made, changes, summary, .. }| Correction {
        number,
        correction: correction_id(epoch),
        epoch,
        time: format_date(made),
        state: state(table, &changes, &is_replaced),
        summary,
        changes,
    };
    Ok(Corrections {
        epoch: table.epoch,
        corrections: batches.into_iter().map(correction).collect(),
        more,
    })
}

/// `is_replaced` says of each line whether its last change was by an action other than an undo.
fn state(table: &Snapshot, changes: &[Change], is_replaced: &HashMap<String, bool>) -> State {
    let now = |change: &Change| table.line(&change.id).map(|line| &**line);
    if changes.iter().all(|change| now(change) == change.after.as_ref()) {
        State::Current
    } else if changes.iter().all(|it| now(it) == it.before.as_ref() && !is_replaced[&it.id]) {
        State::Undone
    } else {
        State::Superseded
    }
}
