//! The partition from scratch, without the dataflow: what the stream must equal after every epoch.

use crate::config::Method;
use crate::pairs::{PairUpdate, Pairs};
use crate::reader::Reader;
use crate::record::{Entry, Update};
use crate::registry::Changes;
use crate::screen::{Screen, Screened};

/// Everything that the lines amount to, as the changes to an empty registry.
///
/// `exact` has the paper's method count its prior on these lines, as published.
pub fn resolve(updates: Vec<Update>, reader: &Reader, exact: bool) -> Changes {
    let entries = screened(with_pairs_read(Update::last_for_each_id(updates), reader));
    let records = entries.iter().filter_map(|update| match &update.entry {
        Entry::Document(record) => Some(record),
        Entry::PairSide(_) | Entry::Correction(_) | Entry::Absent => None,
    });
    let (placements, clusters) = match &reader.dataflow.method {
        Method::News(news) => {
            let packed = records.filter_map(|record| record.features());
            let chains: Vec<_> = packed.flat_map(|features| features.unpack_all()).collect();
            news.resolve(chains.iter())
        }
        Method::Paper(paper) => {
            let chains = records.flat_map(|record| record.paper_chains()).map(|chain| &**chain);
            (Vec::new(), paper.resolve(&chains.collect::<Vec<_>>(), exact))
        }
    };
    let clusters = clusters.into_iter().map(|cluster| (cluster, 1)).collect();
    Changes { entries, placements, clusters }
}

fn screened(updates: Vec<Update>) -> Vec<Update> {
    let corrections = updates.iter().filter_map(|update| match &update.entry {
        Entry::Correction(correction) if Screen::needs(correction) => Some((correction.clone(), 1)),
        _ => None,
    });
    let (corrections, mut entries) = (corrections.collect(), Vec::new());
    Screen::default().update(updates, corrections, &mut |screened| {
        if let Screened::Update(update) = screened {
            entries.push(update);
        }
    });
    entries
}

fn with_pairs_read(mut entries: Vec<Update>, reader: &Reader) -> Vec<Update> {
    let mut pair_updates = Vec::new();
    entries.retain(|update| {
        let Entry::PairSide(document) = &update.entry else { return true };
        pair_updates.push(PairUpdate {
            document: document.clone(),
            time: update.time,
            joins: true,
        });
        false
    });
    entries.extend(Pairs::default().update(pair_updates, reader));
    entries
}
