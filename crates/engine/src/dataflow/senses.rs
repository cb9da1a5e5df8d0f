//! Gathers the chains of each name, and keeps its senses.
//!
//! Equals a `reduce` by name that sorts the chains by story, samples the first, and places them all.
//! Its own index spares it the reading of a whole name: a chain outside the sample costs one
//! insertion, and all are placed anew only when the senses or their ranks may have changed.

use std::sync::Arc;

use coreflow_core::shared::Shared;
use coreflow_resolve::blocks::Posting;
use coreflow_resolve::graph::Revision;
use coreflow_resolve::senses::NameSenses;
use coreflow_resolve::{News, Placement, Record};
use hashbrown::HashMap;
use smallvec::SmallVec;
use timely::dataflow::operators::vec::Map;

use super::link::{Worker, worker_of};
use super::name_chains::{Held, NameChains};
use super::note::{Note, Stream};
use super::stage;
use crate::message::Chains;

/// A chain that comes or goes, under its name's id.
type ChainUpdate<'a> = (u64, i32, &'a Arc<Record>, u32);
type Output = Result<(Worker, Revision), Note>;

/// Gives each changed name to the workers that list it, and a note of each chain's new node.
pub fn senses<'s>(
    documents: Stream<'s, (Chains, isize)>,
    news: Arc<News>,
) -> (Stream<'s, (Worker, Revision)>, Stream<'s, Note>) {
    let (workers, own) = (documents.scope().peers(), documents.scope().index() as u64);
    let owner = move |name: u64| name % workers as u64;
    // A document goes once to each worker that owns any of its names.
    let addressed = documents.flat_map(move |(chains, diff)| {
        let mut owners = SmallVec::<[u64; 8]>::new();
        for name in chains.record.names.iter().take_while(|_| workers > 1) {
            owners.extend(Some(owner(name.id())).filter(|it| !owners.contains(it)));
        }
        owners.extend((workers == 1).then_some(0));
        owners.into_iter().map(move |owner| (owner, chains.clone(), diff))
    });
    let mut names = Names { news, workers, names: HashMap::new() };
    let route = |(owner, ..): &(u64, Chains, isize)| *owner;
    let results = stage::per_epoch(addressed, "Senses", route, move |_, documents, out| {
        let mut changes: Vec<ChainUpdate> = Vec::new();
        for (_, chains, diff) in &documents {
            let named = chains.indices().map(|index| (&chains.record.names[index], index as u32));
            let named = named.filter(|(name, _)| owner(name.id()) == own && name.is_readable());
            changes.extend(
                named.map(|(name, index)| (name.id(), *diff as i32, &chains.record, index)),
            );
        }
        // Removals go first, since a replaced document may bring the same chain again.
        changes
            .sort_unstable_by_key(|&(name, diff, ..)| u128::from(name) << 1 | u128::from(diff > 0));
        let mut placements = Vec::with_capacity(changes.len());
        for changes in changes.chunk_by(|one, other| one.0 == other.0) {
            names.update(changes, &mut placements, out);
        }
        out.push(Err(Note::Placed(placements)));
    });
    stage::fork(results, |result| result)
}

/// The names of one worker.
struct Names {
    news: Arc<News>,
    workers: usize,
    names: HashMap<u64, Name>,
}

#[derive(Default)]
struct Name {
    chains: NameChains,
    listed: Option<Listed>,
}

/// What the blocks have been told of a name.
struct Listed {
    senses: Shared<NameSenses>,
    /// The last story of a full sample: later ones change nothing.
    threshold: u64,
    /// Where it is listed whatever its aliases.
    homes: SmallVec<[Worker; 4]>,
}

impl Names {
    fn update(
        &mut self,
        changes: &[ChainUpdate],
        placements: &mut Vec<Placement>,
        out: &mut Vec<Output>,
    ) {
        let id = changes[0].0;
        let name = self.names.entry(id).or_default();
        let threshold = name.listed.as_ref().map_or(u64::MAX, |it| it.threshold);
        let mut sample_changed = false;
        for &(_, diff, record, index) in changes {
            sample_changed |= record.evidence.story <= threshold;
            if diff > 0 {
                name.chains.insert(record, index);
            } else {
                name.chains.remove(record, index);
            }
        }
        let old = name.listed.as_ref().map(|listed| listed.senses.clone());
        let sample =
            if sample_changed { name.resample(&self.news, self.workers, out) } else { Vec::new() };
        if name.chains.is_empty() {
            self.names.remove(&id);
            return;
        }
        let Some(Listed { senses: new, .. }) = &name.listed else { return };
        let place = |chain: &Held| chain.place(new, &sample);
        if old.is_some_and(|old| old == *new || old.places_like(new)) {
            let added = changes.iter().filter(|(_, diff, ..)| *diff > 0);
            placements.extend(added.filter_map(|it| place(name.chains.get(it.2, it.3)?)));
        } else {
            placements.extend(name.chains.all().filter_map(place));
        }
    }
}

impl Name {
    /// Finds the senses anew, and gives the sample's stories.
    fn resample(&mut self, news: &News, workers: usize, out: &mut Vec<Output>) -> Vec<u64> {
        let usual = news.usual_name(self.chains.originals().map(Held::name));
        // To the blocks, another spelling is another name.
        let is_outdated = |listed: &mut Listed| {
            usual.is_none_or(|usual| usual.spelling_id() != listed.senses.analysed.id)
        };
        if let Some(Listed { senses, homes, .. }) = self.listed.take_if(is_outdated) {
            let own = news.name_postings(&senses.analysed);
            revise(news, [Some(&senses), None], own, &homes, workers, out);
            self.chains.all().for_each(Held::unplace);
        }
        let Some(usual) = usual else { return Vec::new() };
        let old = self.listed.take();
        let analysed =
            old.as_ref().map_or_else(|| news.analyse(usual), |old| old.senses.analysed.clone());
        let sampled = self.chains.originals().take(analysed.sample_size);
        let chains: Vec<_> = sampled.filter_map(Held::features).collect();
        let (stories, sample): (Vec<_>, Vec<_>) = chains.iter().map(|it| (it.story, it)).unzip();
        let senses = news.senses(&analysed, &sample);

        let own = if old.is_none() { news.name_postings(&analysed) } else { Vec::new() };
        let homes = old.as_ref().map_or_else(|| homes_of(&own, workers), |old| old.homes.clone());
        revise(
            news,
            [old.as_ref().map(|old| &old.senses), Some(&senses)],
            own,
            &homes,
            workers,
            out,
        );
        let threshold = stories.get(analysed.sample_size - 1).copied();
        let threshold = threshold.unwrap_or(u64::MAX);
        self.listed = Some(Listed { senses, threshold, homes });
        stories
    }
}

fn homes_of(postings: &[Posting], workers: usize) -> SmallVec<[Worker; 4]> {
    let mut homes: Vec<_> = postings.iter().map(|posting| worker_of(posting, workers)).collect();
    homes.sort_unstable();
    homes.dedup();
    SmallVec::from_slice(&homes)
}

/// Tells the workers that list a name, or did, of its new senses. `own` are the postings that come
/// or go with the name itself.
fn revise(
    news: &News,
    [old, new]: [Option<&Shared<NameSenses>>; 2],
    own: Vec<Posting>,
    homes: &[Worker],
    workers: usize,
    out: &mut Vec<Output>,
) {
    let Some(senses) = new.or(old).filter(|_| old != new) else { return };
    let worker = |posting: &Posting| worker_of(posting, workers);
    let [before, after] = [old, new].map(|it| it.map(|it| it.alias_postings()).unwrap_or_default());
    let gone = before.iter().filter(|posting| !after.contains(posting)).map(|&it| (it, -1));
    let come = after.iter().filter(|posting| !before.contains(posting)).map(|&it| (it, 1));
    let own = own.into_iter().map(|posting| (posting, if new.is_some() { 1 } else { -1 }));
    let mut changes: Vec<_> = own.chain(gone).chain(come).collect();
    let [was, is] = [old, new].map(|senses| i32::from(senses.is_some_and(|it| it.is_prominent())));
    if was != is {
        let postings = news.prominent_postings(&senses.analysed);
        changes.extend(postings.into_iter().map(|posting| (posting, is - was)));
    }
    let mut audience = SmallVec::<[Worker; 8]>::from_slice(homes);
    audience.extend(before.iter().chain(&after).map(worker));
    audience.sort_unstable();
    audience.dedup();
    out.extend(audience.into_iter().map(|listener| {
        let postings = changes.iter().filter(|(posting, _)| worker(posting) == listener);
        Ok((listener, Revision { senses: senses.clone(), postings: postings.copied().collect() }))
    }));
}
