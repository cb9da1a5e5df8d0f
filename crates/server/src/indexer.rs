//! Making what questions are answered from, on a thread of its own. Each epoch gives a new [`Index`],
//! and a question keeps the one that it began with, so neither ever waits for the other.

use std::sync::Arc;

use coreflow_engine::Epoch;
use coreflow_query::{Catalog, Models, SearchIndex, Stories};
use coreflow_table::{EntityId, Slot, Snapshot};
use crossbeam_channel::{Receiver, Sender};
use tokio::sync::watch;

#[derive(Clone)]
pub struct Index {
    /// The last epoch in it, as the intake counts.
    pub flushed: u64,
    pub catalog: Catalog,
    pub names: SearchIndex,
}

/// What an epoch changed.
pub struct Changed {
    flushed: u64,
    table: Snapshot,
    came: Vec<Slot>,
    went: Vec<Slot>,
    entities: Vec<EntityId>,
}

impl Changed {
    pub fn by(Epoch { number, delta, snapshot, .. }: &Epoch) -> Self {
        let lines = delta
            .lines
            .iter()
            .filter_map(|change| change.after.as_ref().or(change.before.as_ref()));
        let known = lines.filter_map(|line| snapshot.known_entity(&line.id));
        Self {
            flushed: *number,
            table: snapshot.clone(),
            came: delta.arrivals.iter().map(|arrival| arrival.slot).collect(),
            went: delta.departures.iter().map(|departure| departure.0).collect(),
            entities: [&delta.touched, &delta.announced, &delta.ended]
                .into_iter()
                .flatten()
                .copied()
                .chain(known)
                .collect(),
        }
    }
}

pub fn start(
    models: Arc<Models>,
    table: Snapshot,
    indexed: watch::Sender<Option<Arc<Index>>>,
) -> Sender<Changed> {
    let (send, changes) = crossbeam_channel::unbounded();
    std::thread::spawn(move || follow(&models, table, &changes, &indexed));
    send
}

fn follow(
    models: &Models,
    table: Snapshot,
    changes: &Receiver<Changed>,
    indexed: &watch::Sender<Option<Arc<Index>>>,
) {
    let (names, mut stories) = (SearchIndex::build(&table, models), Stories::default());
    let mut index = Index { flushed: 0, catalog: Catalog::of(table, &mut stories), names };
    loop {
        indexed.send_replace(Some(Arc::new(index.clone())));
        let Ok(first) = changes.recv() else { return };
        let mut entities = Vec::new();
        for changed in [first].into_iter().chain(changes.try_iter().take(changes.len())) {
            index.flushed = changed.flushed;
            index.catalog.advance(changed.table, (&changed.came, &changed.went), &mut stories);
            entities.extend(changed.entities);
        }
        entities.sort_unstable();
        entities.dedup();
        entities
            .into_iter()
            .for_each(|entity| index.names.revise(&index.catalog.table, models, entity));
    }
}
