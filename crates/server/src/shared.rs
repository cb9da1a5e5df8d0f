//! What all requests share.

use std::sync::Arc;

use anyhow::Result;
use coreflow_dataflow::Epoch;
use coreflow_engine::Intake;
use coreflow_store::query::Models;
use prometheus::{IntCounterVec, Opts};
use tokio::sync::watch;

use crate::index::Index;
use crate::pool::{Lane, Pool};
use crate::receipts::Receipts;
use crate::tally::Tally;
use crate::uploads::Uploads;

pub struct Shared {
    pub token: Option<String>,
    pub models: Models,
    pub intake: Intake,
    /// Why the feed stands still, if it does.
    pub stall: fn() -> Option<String>,
    pub pool: Pool,
    pub index: Index,
    pub uploads: Uploads,
    pub receipts: Receipts,
    /// By class of status, such as `2xx`.
    pub responses: IntCounterVec,
    /// As of the last flushed epoch.
    pub tally: watch::Receiver<Tally>,
    /// The last epoch that the index holds, once it has been built.
    pub indexed: watch::Receiver<Option<Epoch>>,
}

impl Shared {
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
