//! Compares the names that meet in a block, and weighs the links between their bearers.
//!
//! A worker holds some of the blocks, and hears of every change to a name that is listed in them.

use std::sync::Arc;

use differential_dataflow::AsCollection;

use super::{Collection, Stream, stage};
use crate::cluster::blocks::Listing;
use crate::cluster::graph::{Graph, Revision};
use crate::cluster::rounds::Fact;
use crate::cluster::{News, Node};

pub type Worker = u32;

pub fn worker_of(listing: &Listing, workers: usize) -> Worker {
    (listing.key % workers as u64) as Worker
}

/// Out: each link and each linked node, once for every worker that finds it.
pub fn link<'s>(
    revisions: Stream<'s, (Worker, Revision)>,
    news: Arc<News>,
) -> Collection<'s, (Node, Fact)> {
    let mut graph = Graph::new(news.settings.window.0);
    let route = |(worker, _): &(Worker, Revision)| u64::from(*worker);
    let facts = stage::per_epoch(revisions, "Link", route, move |epoch, revisions, facts| {
        let revisions = revisions.into_iter().map(|(_, revision)| revision).collect();
        graph.update(revisions, &news, &mut |fact, diff| facts.push((fact, epoch, diff)));
    });
    facts.as_collection()
}
