//! The first steps of the `news` method: chains go to the workers that own their names, and names to
//! those that hold their blocks.

use std::sync::{Arc, Mutex};

use coreflow_resolve::graph::{Graph, Revision};
use coreflow_resolve::rounds::GraphUpdate;
use coreflow_resolve::samples::{ChainUpdate, Resampled, Samples, Worker};
use coreflow_resolve::{News, Node};
use differential_dataflow::AsCollection;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use timely::dataflow::operators::vec::Map;

use super::note::{Collection, Note, Stream};
use super::stage;
use crate::locking::lock;
use crate::message::Chains;

/// What one worker keeps of the names. Between epochs a checkpoint may read it.
#[derive(Serialize, Deserialize)]
pub struct Share {
    pub samples: Samples,
    pub graph: Graph,
}

impl Share {
    pub fn new(news: &News, workers: usize) -> Self {
        Self { samples: Samples::new(workers), graph: Graph::new(news.settings.window.0) }
    }
}

/// Gives each changed name to the workers that list it, and a note of each chain's new node.
pub fn senses<'s>(
    documents: Stream<'s, (Chains, isize)>,
    (news, share): (Arc<News>, Arc<Mutex<Share>>),
) -> (Stream<'s, (Worker, Revision)>, Stream<'s, Note>) {
    let (workers, own) = (documents.scope().peers() as u64, documents.scope().index() as u64);
    // A document goes once to each worker that owns any of its names.
    let addressed = documents.flat_map(move |(chains, diff)| {
        let mut owners = SmallVec::<[u64; 8]>::new();
        for name in chains.record.names.iter().take_while(|_| workers > 1) {
            owners.extend(Some(name.id() % workers).filter(|it| !owners.contains(it)));
        }
        owners.extend((workers == 1).then_some(0));
        owners.into_iter().map(move |owner| (owner, chains.clone(), diff))
    });
    let route = |(owner, ..): &(u64, Chains, isize)| *owner;
    let results = stage::from_first_epoch(addressed, "Senses", route, move |_, documents, out| {
        let all: usize = documents.iter().map(|(_, chains, _)| chains.record.names.len()).sum();
        let mut changes = Vec::with_capacity(all / workers as usize);
        for (_, chains @ Chains { record, .. }, diff) in &documents {
            for (name, index) in chains.indices().map(|it| (&record.names[it], it as u32)) {
                if name.id() % workers == own && name.is_readable() {
                    changes.push(ChainUpdate { name: name.id(), comes: *diff > 0, record, index });
                }
            }
        }
        let Resampled { placements, revisions, .. } = lock(&share).samples.update(changes, &news);
        out.extend(revisions.into_iter().map(Ok).chain([Err(Note::Placed(placements))]));
    });
    stage::fork(results, |result| result)
}

/// Gives each link and each linked node, once for every worker that finds it.
pub fn link<'s>(
    revisions: Stream<'s, (Worker, Revision)>,
    (news, share): (Arc<News>, Arc<Mutex<Share>>),
) -> Collection<'s, (Node, GraphUpdate)> {
    let route = |(worker, _): &(Worker, Revision)| u64::from(*worker);
    let updates =
        stage::from_first_epoch(revisions, "Link", route, move |epoch, revisions, out| {
            let (graph, emit) =
                (&mut lock(&share).graph, &mut |it, diff| out.push((it, epoch, diff)));
            if epoch == 0 {
                graph.recount(emit);
            }
            graph.update(
                revisions.into_iter().map(|(_, revision)| revision).collect(),
                &news,
                emit,
            );
        });
    updates.as_collection()
}
