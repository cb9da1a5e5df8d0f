//! The run's counts, as of its last flushed epoch.

use coreflow_table::Snapshot;
use serde::Serialize;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    /// As the intake counts, from the start of this run.
    #[serde(skip)]
    pub flushed: u64,
    pub epoch: u64,
    pub lines: u64,
    pub rejected: u64,
    pub documents: u64,
    pub chains: u64,
    pub entities: u64,
}

impl Tally {
    pub fn of(table: &Snapshot) -> Self {
        let [documents, chains, entities] =
            [table.docs.len(), table.chains, table.entity_count()].map(|it| it as u64);
        Self { epoch: table.epoch, documents, chains, entities, ..Self::default() }
    }
}
