//! The partition from scratch, without the dataflow: what the stream must equal after every epoch.

use crate::dataflow::Method;
use crate::ledger::Changes;
use crate::record::{Entry, Update};

/// Everything that the lines amount to, as the changes to an empty ledger.
///
/// `exact` has the paper's method count its prior on these lines, as published.
pub fn resolve(updates: Vec<Update>, method: &Method, exact: bool) -> Changes {
    let entries = Update::last_for_each_id(updates);
    let records = entries.iter().filter_map(|update| match &update.entry {
        Entry::Document(record) => Some(record),
        Entry::Ruling(_) | Entry::Absent => None,
    });
    let (placements, clusters) = match method {
        Method::News(news) => {
            news.resolve(records.flat_map(|record| record.sightings()).map(|sighting| &**sighting))
        }
        Method::Paper(paper) => {
            let chains = records.flat_map(|record| record.paper_chains()).map(|chain| &**chain);
            (Vec::new(), paper.resolve(&chains.collect::<Vec<_>>(), exact))
        }
    };
    let clusters = clusters.into_iter().map(|cluster| (cluster, 1)).collect();
    Changes { entries, placements, clusters }
}
