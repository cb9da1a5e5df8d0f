//! Keeping the catalog and the index of names up to date, on a thread of its own.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use coreflow_dataflow::Epoch;
use coreflow_store::EntityKey;
use coreflow_store::query::{Catalog, EntityNames, Key, NameIndex, Revision};
use coreflow_store::{View, count};
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

use crate::failure::Failure;
use crate::shared::Shared;

/// How many entities' names are revised while searches wait.
const BATCH: usize = 64;
/// How long a question waits for an epoch that is still on its way.
const PATIENCE: Duration = Duration::from_millis(5);

/// What an epoch changed.
pub struct Changed {
    /// As the intake counts.
    pub epoch: Epoch,
    /// As the store counts.
    pub stored: u64,
    pub entities: Vec<EntityKey>,
    /// Of documents that came, went or had a chain moved, and of rulings and known entities.
    pub keys: Vec<Key>,
}

pub fn start(
    shared: Arc<Shared>,
    view: View,
    indexed: watch::Sender<Option<Epoch>>,
) -> Sender<Changed> {
    let (send, changes) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        if let Err(error) = follow(&shared, &view, &changes, &indexed) {
            eprintln!("coreflow: questions can no longer be answered: {error:#}");
        }
    });
    send
}

fn follow(
    shared: &Shared,
    view: &View,
    changes: &Receiver<Changed>,
    indexed: &watch::Sender<Option<Epoch>>,
) -> Result<()> {
    let catalog = view.read(Catalog::load)?;
    let names = view.read(|database| NameIndex::build(database, &catalog, &shared.models))?;
    *shared.index.catalog_mut() = catalog;
    *shared.index.names_mut() = names;
    indexed.send_replace(Some(0));

    let (mut entities, mut keys) = (Vec::new(), Vec::new());
    while let Ok(first) = changes.recv() {
        let (mut epoch, mut stored) = (first.epoch, first.stored);
        for changed in [first].into_iter().chain(changes.try_iter()) {
            (epoch, stored) = (changed.epoch, changed.stored);
            entities.extend(changed.entities);
            keys.extend(changed.keys);
        }
        // If the store is an epoch ahead, that epoch's changes are about to come. Only with them
        // is the catalog of one epoch again.
        let revision = view.read(|database| {
            let is_level = count(database, "epoch")? == stored;
            is_level
                .then(|| Revision::of(database, distinct(&mut keys), distinct(&mut entities)))
                .transpose()
        })?;
        let Some(revision) = revision else { continue };
        shared.index.catalog_mut().apply(revision);
        let catalog = shared.index.catalog();
        entities.extend(keys.drain(..).filter_map(|key| catalog.known_entity(&key)));
        revise_names(shared, view, &catalog, &std::mem::take(&mut entities))?;
        indexed.send_replace(Some(epoch));
    }
    Ok(())
}

fn distinct<Item: Ord>(items: &mut Vec<Item>) -> &[Item] {
    items.sort_unstable();
    items.dedup();
    items
}

fn revise_names(
    shared: &Shared,
    view: &View,
    catalog: &Catalog,
    entities: &[EntityKey],
) -> Result<()> {
    for batch in entities.chunks(BATCH) {
        let revised: Vec<_> = view.read(|database| {
            let read = |&entity| EntityNames::read(database, (catalog, &shared.models), entity);
            batch.iter().map(read).collect()
        })?;
        let mut index = shared.index.names_mut();
        revised.into_iter().for_each(|names| index.apply(names, shared.models.matcher()));
    }
    Ok(())
}

impl Shared {
    pub fn indexed_epoch(&self) -> Epoch {
        self.indexed.borrow().unwrap_or(0)
    }

    pub async fn await_indexed(&self, epoch: Epoch) -> Result<(), Failure> {
        let mut indexed = self.indexed.clone();
        let reached = indexed.wait_for(|indexed| *indexed >= Some(epoch)).await;
        reached.map(drop).map_err(|_| Failure::stopping())
    }

    /// When the feed is at rest, a question sees all of it. While it runs, the index may be behind.
    pub async fn await_index(&self) -> Result<(), Failure> {
        let unfinished = self.intake.unfinished();
        // A lone epoch may have been printed a moment ago, and its reader be the one who asks.
        if unfinished.end - unfinished.start == 1 {
            let _ = tokio::time::timeout(PATIENCE, self.await_indexed(unfinished.start)).await;
        }
        let at_rest = self.intake.unfinished().is_empty();
        let flushed = self.tally.borrow().flushed;
        self.await_indexed(if at_rest { flushed } else { 0 }).await
    }
}
