//! Carrying out a user's action as a whole, in an epoch of its own.

use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, Result, bail};
use coreflow_core::keys::DocKey;
use coreflow_store::Connection;
use coreflow_store::history::{Batch, answered, batches};
use coreflow_table::actions::{Action, Edit, Moved, Refusal, Request};
use coreflow_table::{EntityId, Entry, Snapshot, Update};
use serde::Serialize;

use crate::intake::Intake;
use crate::latest::UNKEPT;
use crate::ledger::Ledger;
use crate::locking::lock;
use crate::message::Item;

const ID_PREFIX: &str = "correction-";
const ENDED: &str = "the run is ending";

/// Any thread may hold one. Refusals are errors of the type [`Refusal`].
#[derive(Clone)]
pub struct Corrector {
    pub(crate) intake: Intake,
    pub(crate) ledger: Weak<Mutex<Ledger>>,
}

#[derive(Serialize)]
pub struct Answer {
    /// What an undo names. A preview has none.
    pub correction: Option<String>,
    pub epoch: u64,
    pub moved: Vec<Moved>,
}

/// That of an epoch's corrections. The order of such ids is that of their epochs.
pub fn correction_id(epoch: u64) -> String {
    format!("{ID_PREFIX}{epoch:010}")
}

impl Corrector {
    /// Why a run that has no state folder takes none.
    pub const UNKEPT: &str = UNKEPT;

    /// The table as of the last closed epoch, while the engine runs.
    pub fn snapshot(&self) -> Option<Snapshot> {
        Some(lock(&*self.ledger.upgrade()?).table.snapshot().clone())
    }

    /// Waits for the lines that came before it, and returns once its own epoch is finished.
    pub fn correct(
        &self,
        Request { action, preview, key, epoch: seen }: Request,
    ) -> Result<Answer> {
        let turn = self.intake.hold().context(ENDED)?;
        let shared = self.ledger.upgrade().context(ENDED)?;
        let mut ledger = lock(&shared);
        let Ledger { table, store, .. } = &mut *ledger;
        let (view, epoch) = (store.as_ref().map(|store| store.view()), table.snapshot().epoch);
        let view = view.ok_or_else(|| Refusal::Conflict(UNKEPT.into()))?;
        let earlier =
            key.as_ref().filter(|_| !preview).map(|key| view.read(|it| answered(it, key)));
        if let Some((epoch, moved)) = earlier.transpose()?.flatten() {
            return Ok(Answer { correction: Some(correction_id(epoch)), epoch, moved });
        }
        let edit = match &action {
            Action::Undo { correction } => {
                undo(view.read(|it| batch(it, correction))?, correction, table.snapshot())?
            }
            action => table.draft(action, &free_id(table.snapshot()))?,
        };
        if let Some(seen) = seen {
            let later =
                view.read(|database| batches(database, seen.saturating_add(1)..=u64::MAX))?;
            check_unchanged(&edit, &later, table.snapshot())?;
        }
        if preview {
            return Ok(Answer { correction: None, epoch, moved: table.preview(&edit) });
        } else if edit.lines.is_empty() {
            return Ok(Answer { correction: edit.existing, epoch, moved: Vec::new() });
        }
        let items = edit.lines.iter().map(|(id, line)| {
            let entry = line.clone().map_or(Entry::Absent, Entry::Correction);
            Item::Ready(Update { key: DocKey::of(id), entry })
        });
        let items = items.collect();
        ledger.edit = Some((edit, key));
        drop(ledger);
        let _turn = turn.push(items).context(ENDED)?;
        let moved = lock(&shared).moved.take().context(ENDED)?;
        Ok(Answer { correction: Some(correction_id(epoch + 1)), epoch: epoch + 1, moved })
    }
}

/// The id for a line that the next epoch adds.
fn free_id(snapshot: &Snapshot) -> String {
    let mut id = correction_id(snapshot.epoch + 1);
    while snapshot.line(&id).is_some() || snapshot.slot_of(DocKey::of(&id)).is_some() {
        id.push('+');
    }
    id
}

fn batch(database: &Connection, correction: &str) -> Result<Option<Batch>> {
    let epoch =
        correction.strip_prefix(ID_PREFIX).and_then(|it| it.trim_end_matches('+').parse().ok());
    Ok(epoch.map(|epoch| batches(database, epoch..=epoch)).transpose()?.and_then(|mut it| it.pop()))
}

/// Puts each line back as it was, provided that nobody has changed it since.
fn undo(batch: Option<Batch>, correction: &str, snapshot: &Snapshot) -> Result<Edit, Refusal> {
    let missing = || Refusal::Missing(format!("the history has no correction {correction:?}"));
    let Batch { changes, summary, claims, .. } =
        batch.filter(|it| it.is_whole).ok_or_else(missing)?;
    let mut edit = Edit { claims, summary: summary.unwrap_or_default(), ..Edit::default() };
    (edit.summary.action, edit.summary.undoes) = ("undo".into(), Some(correction.into()));
    for change in changes {
        let now = snapshot.line(&change.id).map(|line| &**line);
        if now != change.after.as_ref() || snapshot.slot_of(DocKey::of(&change.id)).is_some() {
            let cause = match now == change.before.as_ref() {
                true => "has been undone already, or replaced by a later correction",
                false => "has been changed by a later correction; undo that one first",
            };
            return Err(Refusal::Conflict(format!("{correction} {cause}")));
        }
        edit.lines.push((change.id, change.before.map(Arc::new)));
    }
    Ok(edit)
}

/// Fails if one of these later corrections is of an entity that the edit is of.
fn check_unchanged(edit: &Edit, later: &[Batch], snapshot: &Snapshot) -> Result<()> {
    let of_line = |line: &coreflow_core::correction::Correction| -> Vec<EntityId> {
        let chains = line.references().filter_map(|it| snapshot.row(snapshot.locate(it)?).entity());
        chains.chain(snapshot.known_entity(&line.id)).collect()
    };
    let mut own: Vec<_> = edit.summary.entities.iter().map(|named| named.entity).collect();
    own.extend(
        edit.lines.iter().filter_map(|(id, _)| snapshot.line(id)).flat_map(|it| of_line(it)),
    );
    for batch in later.iter().filter(|it| Some(correction_id(it.epoch)) != edit.summary.undoes) {
        let named = batch.summary.iter().flat_map(|it| &it.entities).map(|named| named.entity);
        let lines =
            batch.changes.iter().flat_map(|change| [&change.before, &change.after]).flatten();
        if let Some(entity) = named.chain(lines.flat_map(of_line)).find(|it| own.contains(it)) {
            let correction = correction_id(batch.epoch);
            bail!(Refusal::Conflict(format!(
                "{entity} has been corrected meanwhile, by {correction}; look at it again"
            )));
        }
    }
    Ok(())
}
