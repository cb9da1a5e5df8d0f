//! What all requests share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use coreflow_engine::{Corrector, Intake};
use coreflow_query::Models;
use coreflow_sources::Health;
use coreflow_table::EntityId;
use prometheus::{IntCounterVec, Opts};
use tokio::sync::watch;

use crate::failure::Failure;
use crate::indexer::Index;
use crate::pool::{Lane, Pool};
use crate::receipts::Receipts;
use crate::tally::Tally;
use crate::uploads::Uploads;

/// How long a question waits for an epoch that is still on its way.
const PATIENCE: Duration = Duration::from_millis(5);

pub struct Shared {
    pub token: Option<String>,
    pub models: Arc<Models>,
    pub intake: Intake,
    pub corrector: Corrector,
    /// Without a state folder of the user's, they would be lost at the end of the run.
    pub keeps_corrections: bool,
    /// Why the feed stands still, if it does.
    pub stall: fn() -> Option<String>,
    /// The followed files and fetched feeds.
    pub sources: Vec<Arc<Health>>,
    pub pool: Pool,
    pub uploads: Uploads,
    pub receipts: Receipts,
    /// By class of status, such as `2xx`.
    pub responses: IntCounterVec,
    /// As of the last flushed epoch.
    pub tally: watch::Receiver<Tally>,
    /// Once it has been built.
    pub indexed: watch::Receiver<Option<Arc<Index>>>,
}

impl Shared {
    pub fn indexed_epoch(&self) -> u64 {
        self.indexed.borrow().as_ref().map_or(0, |index| index.flushed)
    }

    pub async fn await_indexed(&self, epoch: u64) -> Result<Arc<Index>, Failure> {
        let mut indexed = self.indexed.clone();
        let reached =
            indexed.wait_for(|index| index.as_ref().is_some_and(|it| it.flushed >= epoch)).await;
        reached.ok().and_then(|index| index.clone()).ok_or_else(Failure::stopping)
    }

    /// When the feed is at rest, a question sees all of it. While it runs, the index may be behind.
    pub async fn index(&self) -> Result<Arc<Index>, Failure> {
        let unfinished = self.intake.unfinished();
        // A lone epoch may have been printed a moment ago, and its reader be the one who asks.
        if unfinished.end - unfinished.start == 1
            && self.tally.borrow().flushed + 1 >= unfinished.start
        {
            let _ = tokio::time::timeout(PATIENCE, self.await_indexed(unfinished.start)).await;
        }
        let at_rest = self.intake.unfinished().is_empty();
        let flushed = self.tally.borrow().flushed;
        self.await_indexed(if at_rest { flushed } else { 0 }).await
    }

    /// An id may have been printed for an epoch that is not indexed yet.
    pub async fn index_with(&self, entity: EntityId) -> Result<Arc<Index>, Failure> {
        let (index, tally) = (self.index().await?, *self.tally.borrow());
        if entity.0 > index.catalog.table.last_entity {
            self.await_indexed(tally.flushed).await
        } else {
            Ok(index)
        }
    }

    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        lane: Lane,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.clone();
        self.pool.run(lane, move || work(&shared)).await
    }
}

pub fn response_counters() -> prometheus::Result<IntCounterVec> {
    let options = Opts::new("http_responses_total", "Responses by class of status.");
    let counters = IntCounterVec::new(options, &["class"])?;
    for class in ["2xx", "3xx", "4xx", "5xx"] {
        counters.with_label_values(&[class]).reset();
    }
    Ok(counters)
}
