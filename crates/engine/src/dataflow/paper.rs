//! The 2011 paper's method as two steps: match names, then cluster each type's chains.
//!
//! Unlike the steps of `news`, neither is bounded. Every worker holds all names and compares its
//! share of the pairs. A type is clustered on one worker, where an epoch replays the earlier merges
//! and measures distances only around the chains that changed.

use std::sync::Arc;

use differential_dataflow::AsCollection;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::Concat;
use timely::dataflow::operators::vec::Map;

use super::note::{Collection, Stream};
use super::stage;
use crate::message::Chains;
use crate::method::paper_chains;
use coreflow_core::shared::Shared;
use coreflow_paper::{Match, Name, Pairs, Paper, PaperChain, Partition, Share};
use coreflow_resolve::Cluster;

type Records<'s> = Stream<'s, (Vec<Arc<PaperChain>>, isize)>;

#[derive(Clone, Serialize, Deserialize)]
enum Fact {
    Chain(Arc<PaperChain>, isize),
    Match(Match),
}

pub fn paper_method<'s>(
    records: Stream<'s, (Chains, isize)>,
    paper: &Arc<Paper>,
) -> Collection<'s, Shared<Cluster>> {
    let records = records.map(|(chains, diff)| (paper_chains(&chains), diff));
    let matches = match_names(records.clone(), paper.clone());
    let chains =
        records.flat_map(|(chains, diff)| chains.into_iter().map(move |it| Fact::Chain(it, diff)));
    cluster(chains.concat(matches), paper.clone())
}

/// The names of a document's chains, for the worker with that index.
type Names = (u64, Vec<Arc<Name>>, isize);

fn match_names<'s>(records: Records<'s>, paper: Arc<Paper>) -> Stream<'s, Fact> {
    let scope = records.scope();
    let share = Share { index: scope.index() as u64, of: scope.peers() as u64 };
    let names = records.flat_map(move |(chains, diff)| {
        let names: Vec<_> = chains.iter().map(|chain| chain.name.clone()).collect();
        (0..share.of).map(move |worker| (worker, names.clone(), diff))
    });
    let mut pairs = Pairs::default();
    let route = |(worker, ..): &Names| *worker;
    stage::per_epoch(names, "MatchNames", route, move |_, documents, matches| {
        let changes = documents
            .iter()
            .flat_map(|(_, names, diff)| names.iter().map(move |name| (&**name, *diff)));
        matches.extend(pairs.update(changes.collect(), &paper, share).into_iter().map(Fact::Match));
    })
}

fn cluster<'s>(facts: Stream<'s, Fact>, paper: Arc<Paper>) -> Collection<'s, Shared<Cluster>> {
    let mut partition = Partition::default();
    let route = |fact: &Fact| match fact {
        Fact::Chain(chain, _) => chain.name.kind,
        Fact::Match(found) => found.kind,
    };
    let changes = stage::per_epoch(facts, "ClusterChains", route, move |epoch, facts, changes| {
        let (mut chains, mut matches) = (Vec::new(), Vec::new());
        for fact in &facts {
            match fact {
                Fact::Chain(chain, diff) => chains.push((&**chain, *diff)),
                Fact::Match(found) => matches.push(*found),
            }
        }
        let clusters = partition.update(chains, &matches, &paper.frozen_prior, &paper.settings);
        changes.extend(clusters.into_iter().map(|(cluster, diff)| (cluster, epoch, diff)));
    });
    changes.as_collection()
}
