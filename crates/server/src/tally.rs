//! The run's counts, as of its last flushed epoch.

use coreflow_dataflow::Epoch;
use coreflow_store::Totals;
use serde::Serialize;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    /// As the intake counts, from the start of this run.
    #[serde(skip)]
    pub flushed: Epoch,
    pub epoch: u64,
    pub lines: u64,
    pub rejected: u64,
    pub documents: u64,
    pub chains: u64,
    pub entities: u64,
}

impl From<Totals> for Tally {
    fn from(Totals { epoch, documents, chains, entities }: Totals) -> Self {
        Self { epoch, documents, chains, entities, ..Self::default() }
    }
}
