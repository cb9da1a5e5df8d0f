//! Compares the names that meet in a block, and weighs the links between their senses.
//!
//! A worker holds some of the blocks, and hears of every change to a name that is listed in them.

use std::sync::Arc;

use differential_dataflow::AsCollection;

use super::note::{Collection, Stream};
use super::stage;
use coreflow_resolve::blocks::Posting;
use coreflow_resolve::graph::{Graph, Revision};
use coreflow_resolve::rounds::GraphUpdate;
use coreflow_resolve::{News, Node};

pub type Worker = u32;

pub fn worker_of(posting: &Posting, workers: usize) -> Worker {
    (posting.shard() % workers) as Worker
}

/// Out: each link and each linked node, once for every worker that finds it.
pub fn link<'s>(
    revisions: Stream<'s, (Worker, Revision)>,
    news: Arc<News>,
) -> Collection<'s, (Node, GraphUpdate)> {
    let mut graph = Graph::new(news.settings.window.0);
    let route = |(worker, _): &(Worker, Revision)| u64::from(*worker);
    let updates = stage::per_epoch(revisions, "Link", route, move |epoch, revisions, updates| {
        let revisions = revisions.into_iter().map(|(_, revision)| revision).collect();
        graph.update(revisions, &news, &mut |update, diff| updates.push((update, epoch, diff)));
    });
    updates.as_collection()
}
