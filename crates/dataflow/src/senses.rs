//! Gathers the chains of each name, and keeps its senses.
//!
//! Equals a `reduce` by name that sorts the chains by priority, samples the first, and places them all.
//! Its own index spares it the reading of a whole name: a chain outside the sample costs one
//! insertion, and all are placed anew only when the senses or their ranks may have changed.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};
use std::ops::RangeInclusive;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;
use timely::dataflow::operators::OkErr;
use timely::dataflow::operators::vec::Map;

use crate::link::{Worker, worker_of};
use crate::message::{Note, Stream};
use crate::stage;
use coreflow_cluster::blocks::Posting;
use coreflow_cluster::graph::Revision;
use coreflow_cluster::senses::{NameSenses, SamplePriority};
use coreflow_cluster::{ChainFeatures, News, Node};
use coreflow_core::keys::ChainKey;
use coreflow_core::shared::Shared;
use coreflow_pipeline::record::Record;

/// A chain that comes or goes, under its name's id.
type ChainUpdate = (u64, Arc<ChainFeatures>, isize);
type Output = Result<(Worker, Revision), Note>;

/// Gives each changed name to the workers that list it, and a note of each chain's new node.
pub fn senses<'s>(
    records: Stream<'s, (Arc<Record>, isize)>,
    news: Arc<News>,
) -> (Stream<'s, (Worker, Revision)>, Stream<'s, Note>) {
    let workers = records.scope().peers();
    let all_features = records.flat_map(|(record, diff)| {
        (0..record.chain_features().len()).map(move |index| {
            let features = record.chain_features()[index].clone();
            (features.name.id(), features, diff)
        })
    });
    let mut names = Names { news, workers, chains: BTreeMap::new(), names: HashMap::new() };
    let route = |(name, ..): &ChainUpdate| *name;
    let results = stage::per_epoch(all_features, "Senses", route, move |_, mut changes, out| {
        // Removals go first, since a replaced document may bring the same chain again.
        changes.sort_unstable_by_key(|&(name, _, diff)| (name, diff));
        for changes in changes.chunk_by(|one, other| one.0 == other.0) {
            names.update(changes, out);
        }
    });
    results.ok_err(|result| result)
}

type Position = (u64, SamplePriority, ChainKey);

/// The names of one worker.
struct Names {
    news: Arc<News>,
    workers: usize,
    /// Each chain, with the node that it was last placed in.
    chains: BTreeMap<Position, (Arc<ChainFeatures>, Option<Node>)>,
    names: HashMap<u64, Name>,
}

struct Name {
    senses: Shared<NameSenses>,
    /// The last priority of a full sample: later priorities change nothing.
    threshold: SamplePriority,
    /// Where it is listed whatever its aliases.
    homes: SmallVec<[Worker; 4]>,
}

impl Names {
    fn update(&mut self, changes: &[ChainUpdate], out: &mut Vec<Output>) {
        let id = changes[0].0;
        let position =
            |features: &ChainFeatures| (id, SamplePriority::of(features), features.chain);
        let (mut old, threshold) = match self.names.get(&id) {
            Some(name) => (Some(name.senses.clone()), name.threshold),
            None => (None, SamplePriority::LAST),
        };
        let mut sample_changed = false;
        for (_, features, diff) in changes {
            let position = position(features);
            sample_changed |= position.1 <= threshold;
            if *diff > 0 {
                self.chains.insert(position, (features.clone(), None));
            } else {
                self.chains.remove(&position);
            }
        }

        let (mut new, mut priorities) = (old.clone(), Vec::new());
        if sample_changed {
            let first = self.sample(id, self.news.least_sample_size());
            let usual = self.news.usual_name(first.iter().map(|(_, features)| *features));
            let analysed = match (&old, usual) {
                (Some(old), Some(usual)) if old.analysed.id == usual.spelling_id() => {
                    old.analysed.clone()
                }
                (_, Some(usual)) => self.news.analyse(usual),
                (Some(old), None) => old.analysed.clone(),
                (None, None) => return,
            };
            if old.as_ref().is_some_and(|old| old.analysed.id != analysed.id) {
                // To the blocks, another spelling is another name.
                self.revise(id, old.take().as_ref(), None, threshold, out);
            }
            let sample = self.sample(id, analysed.sample_size);
            new = (!sample.is_empty()).then(|| self.news.senses(&analysed, &sample));
            priorities = sample.into_iter().map(|(priority, _)| priority).collect();
            let threshold =
                priorities.get(analysed.sample_size - 1).copied().unwrap_or(SamplePriority::LAST);
            self.revise(id, old.as_ref(), new.as_ref(), threshold, out);
        }
        let Some(new) = new else { return };

        let mut place =
            |priority: SamplePriority,
             (features, node): &mut (Arc<ChainFeatures>, Option<Node>)| {
                let placement = new.place(features, priorities.binary_search(&priority).ok());
                if node.replace(placement.node) != Some(placement.node) {
                    out.push(Err(Note::Placed(placement)));
                }
            };
        if old.is_some_and(|old| old == new || old.places_like(&new)) {
            for (_, features, _) in changes.iter().filter(|(.., diff)| *diff > 0) {
                let position = position(features);
                self.chains.entry(position).and_modify(|chain| place(position.1, chain));
            }
        } else {
            self.chains
                .range_mut(all_of(id))
                .for_each(|(position, chain)| place(position.1, chain));
        }
    }

    fn sample(&self, id: u64, size: usize) -> Vec<(SamplePriority, &ChainFeatures)> {
        let mut chains = self.chains.range(all_of(id));
        let mut sample: Vec<(SamplePriority, &ChainFeatures)> = Vec::new();
        while sample.len() < size
            && let Some((&(id, priority, _), (features, _))) = chains.next()
        {
            if sample.last().is_some_and(|(last, _)| *last == priority) {
                // There may be thousands of copies: jump over the rest.
                let rest = (Excluded((id, priority, ChainKey::LAST)), Included(*all_of(id).end()));
                chains = self.chains.range(rest);
            } else {
                sample.push((priority, features));
            }
        }
        sample
    }

    /// Keeps a name's new senses, and tells the workers that list it or did.
    fn revise(
        &mut self,
        id: u64,
        old: Option<&Shared<NameSenses>>,
        new: Option<&Shared<NameSenses>>,
        threshold: SamplePriority,
        out: &mut Vec<Output>,
    ) {
        let Some(senses) = new.or(old) else { return };
        let (analysed, worker) =
            (&senses.analysed, |posting: &Posting| worker_of(posting, self.workers));
        let [before, after] =
            [old, new].map(|it| it.map(|it| it.alias_postings()).unwrap_or_default());
        let own =
            if old.and(new).is_none() { self.news.name_postings(analysed) } else { Vec::new() };

        let name = self.names.entry(id).or_insert_with(|| {
            let mut homes: SmallVec<_> = own.iter().map(worker).collect();
            homes.sort_unstable();
            homes.dedup();
            homes.shrink_to_fit();
            Name { senses: senses.clone(), threshold, homes }
        });
        (name.senses, name.threshold) = (senses.clone(), threshold);
        let mut audience = name.homes.clone();
        if new.is_none() {
            self.names.remove(&id);
        }
        if old == new {
            return;
        }

        let gone = before.iter().filter(|posting| !after.contains(posting)).map(|&it| (it, -1));
        let come = after.iter().filter(|posting| !before.contains(posting)).map(|&it| (it, 1));
        let own = own.into_iter().map(|posting| (posting, if new.is_some() { 1 } else { -1 }));
        let changes: Vec<_> = own.chain(gone).chain(come).collect();
        audience.extend(before.iter().chain(&after).map(worker));
        audience.sort_unstable();
        audience.dedup();
        out.extend(audience.into_iter().map(|listener| {
            let postings = changes.iter().filter(|(posting, _)| worker(posting) == listener);
            Ok((
                listener,
                Revision { senses: senses.clone(), postings: postings.copied().collect() },
            ))
        }));
    }
}

fn all_of(name: u64) -> RangeInclusive<Position> {
    (name, SamplePriority::FIRST, ChainKey::default())
        ..=(name, SamplePriority::LAST, ChainKey::LAST)
}
