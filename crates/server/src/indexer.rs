//! Keeping the search index up to date, on a thread of its own.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

use super::{Failure, Shared};
use coreflow_dataflow::Epoch;
use coreflow_pipeline::registry::EntityId;
use coreflow_store::View;
use coreflow_store::query::Index;

/// How many entities are revised while searches wait.
const BATCH: usize = 64;
/// How long a search waits for an epoch that is still on its way.
const PATIENCE: Duration = Duration::from_millis(5);

/// An epoch, and the entities that it changed.
type Changed = (Epoch, Vec<EntityId>);

pub fn start(
    shared: Arc<Shared>,
    view: View,
    indexed: watch::Sender<Option<Epoch>>,
) -> Sender<Changed> {
    let (send, changes) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        if let Err(error) = follow(&shared, &view, &changes, &indexed) {
            eprintln!("coreflow: search has stopped: {error:#}");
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
    let matcher = shared.models.matcher();
    let lock = || shared.index.write().unwrap_or_else(PoisonError::into_inner);
    let built = view.read(|database| Index::build(database, matcher))?;
    *lock() = built;
    indexed.send_replace(Some(0));
    while let Ok((mut epoch, mut entities)) = changes.recv() {
        for (later, more) in changes.try_iter() {
            epoch = later;
            entities.extend(more);
        }
        entities.sort_unstable();
        entities.dedup();
        for batch in entities.chunks(BATCH) {
            let revisions: Vec<_> = view.read(|database| {
                batch.iter().map(|&entity| Index::revision(database, entity)).collect()
            })?;
            let mut index = lock();
            revisions.into_iter().for_each(|revision| index.apply(revision, matcher));
        }
        indexed.send_replace(Some(epoch));
    }
    Ok(())
}

impl Shared {
    pub async fn await_indexed(&self, epoch: Epoch) -> Result<(), Failure> {
        let mut indexed = self.indexed.clone();
        let reached = indexed.wait_for(|indexed| *indexed >= Some(epoch)).await;
        reached.map(drop).map_err(|_| Failure::stopping())
    }

    /// When the feed is at rest, a search sees all of it. While it runs, the index may be behind.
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
