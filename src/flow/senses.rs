//! Gathers the chains of each name, and keeps its bearers.
//!
//! Equals a `reduce` by name that sorts the chains by lot, samples the first, and places them all.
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

use super::link::{Worker, worker_of};
use super::{Note, Stream, stage};
use crate::cluster::bearers::{Bearers, Known, Lot};
use crate::cluster::blocks::Listing;
use crate::cluster::graph::Revision;
use crate::cluster::{News, Node, Sighting};
use crate::record::{ChainKey, Record};
use crate::shared::Shared;

/// A chain that comes or goes, under its name's id.
type Sighted = (u64, Arc<Sighting>, isize);
type Output = Result<(Worker, Revision), Note>;

/// Gives each changed name to the workers that list it, and a note of each chain's new node.
pub fn senses<'s>(
    records: Stream<'s, (Arc<Record>, isize)>,
    news: Arc<News>,
) -> (Stream<'s, (Worker, Revision)>, Stream<'s, Note>) {
    let workers = records.scope().peers();
    let sightings = records.flat_map(|(record, diff)| {
        (0..record.sightings().len()).map(move |index| {
            let sighting = record.sightings()[index].clone();
            (sighting.name.id(), sighting, diff)
        })
    });
    let mut names = Names { news, workers, chains: BTreeMap::new(), names: HashMap::new() };
    let route = |(name, ..): &Sighted| *name;
    let results = stage::per_epoch(sightings, "Senses", route, move |_, mut changes, out| {
        // Removals go first, since a replaced document may bring the same chain again.
        changes.sort_unstable_by_key(|&(name, _, diff)| (name, diff));
        for changes in changes.chunk_by(|one, other| one.0 == other.0) {
            names.update(changes, out);
        }
    });
    results.ok_err(|result| result)
}

type Position = (u64, Lot, ChainKey);

/// The names of one worker.
struct Names {
    news: Arc<News>,
    workers: usize,
    /// Each chain, with the node that it was last placed in.
    chains: BTreeMap<Position, (Arc<Sighting>, Option<Node>)>,
    names: HashMap<u64, Name>,
}

struct Name {
    bearers: Shared<Bearers>,
    /// The last lot of a full sample: later lots change nothing.
    horizon: Lot,
    /// Where it is listed whatever its aliases.
    homes: SmallVec<[Worker; 4]>,
}

impl Names {
    fn update(&mut self, changes: &[Sighted], out: &mut Vec<Output>) {
        let id = changes[0].0;
        let position = |sighting: &Sighting| (id, Lot::of(sighting), sighting.chain);
        let (old, horizon) = match self.names.get(&id) {
            Some(name) => (Some(name.bearers.clone()), name.horizon),
            None => (None, Lot::LAST),
        };
        let mut sample_changed = false;
        for (_, sighting, diff) in changes {
            let position = position(sighting);
            sample_changed |= position.1 <= horizon;
            if *diff > 0 {
                self.chains.insert(position, (sighting.clone(), None));
            } else {
                self.chains.remove(&position);
            }
        }

        let (mut new, mut lots) = (old.clone(), Vec::new());
        if sample_changed {
            let known = || self.news.know(&changes[0].1.name);
            let known = old.as_ref().map_or_else(known, |old| old.known.clone());
            let sample = self.sample(&known);
            new = (!sample.is_empty()).then(|| self.news.bearers(&known, &sample));
            lots = sample.into_iter().map(|(lot, _)| lot).collect();
            let horizon = lots.get(known.sample_size - 1).copied().unwrap_or(Lot::LAST);
            self.revise(old.as_ref(), new.as_ref(), horizon, out);
        }
        let Some(new) = new else { return };

        let mut place = |lot: Lot, (sighting, node): &mut (Arc<Sighting>, Option<Node>)| {
            let placement = new.place(sighting, lots.binary_search(&lot).ok());
            if node.replace(placement.node) != Some(placement.node) {
                out.push(Err(Note::Placed(placement)));
            }
        };
        if old.is_some_and(|old| old == new || old.places_like(&new)) {
            for (_, sighting, _) in changes.iter().filter(|(.., diff)| *diff > 0) {
                let position = position(sighting);
                self.chains.entry(position).and_modify(|chain| place(position.1, chain));
            }
        } else {
            self.chains
                .range_mut(all_of(id))
                .for_each(|(position, chain)| place(position.1, chain));
        }
    }

    fn sample(&self, known: &Known) -> Vec<(Lot, &Sighting)> {
        let mut chains = self.chains.range(all_of(known.id));
        let mut sample: Vec<(Lot, &Sighting)> = Vec::new();
        while sample.len() < known.sample_size
            && let Some((&(id, lot, _), (sighting, _))) = chains.next()
        {
            if sample.last().is_some_and(|(last, _)| *last == lot) {
                // There may be thousands of copies: jump over the rest.
                let rest = (Excluded((id, lot, ChainKey::LAST)), Included(*all_of(id).end()));
                chains = self.chains.range(rest);
            } else {
                sample.push((lot, sighting));
            }
        }
        sample
    }

    /// Keeps a name's new bearers, and tells the workers that list it or did.
    fn revise(
        &mut self,
        old: Option<&Shared<Bearers>>,
        new: Option<&Shared<Bearers>>,
        horizon: Lot,
        out: &mut Vec<Output>,
    ) {
        let Some(bearers) = new.or(old) else { return };
        let (known, worker) =
            (&bearers.known, |listing: &Listing| worker_of(listing, self.workers));
        let [before, after] =
            [old, new].map(|it| it.map(|it| it.alias_listings()).unwrap_or_default());
        let own = if old.and(new).is_none() { self.news.name_listings(known) } else { Vec::new() };

        let name = self.names.entry(known.id).or_insert_with(|| {
            let mut homes: SmallVec<_> = own.iter().map(worker).collect();
            homes.sort_unstable();
            homes.dedup();
            homes.shrink_to_fit();
            Name { bearers: bearers.clone(), horizon, homes }
        });
        (name.bearers, name.horizon) = (bearers.clone(), horizon);
        let mut audience = name.homes.clone();
        if new.is_none() {
            self.names.remove(&known.id);
        }
        if old == new {
            return;
        }

        let gone = before.iter().filter(|listing| !after.contains(listing)).map(|&it| (it, -1));
        let come = after.iter().filter(|listing| !before.contains(listing)).map(|&it| (it, 1));
        let own = own.into_iter().map(|listing| (listing, if new.is_some() { 1 } else { -1 }));
        let changes: Vec<_> = own.chain(gone).chain(come).collect();
        audience.extend(before.iter().chain(&after).map(worker));
        audience.sort_unstable();
        audience.dedup();
        out.extend(audience.into_iter().map(|listener| {
            let listings = changes.iter().filter(|(listing, _)| worker(listing) == listener);
            Ok((
                listener,
                Revision { bearers: bearers.clone(), listings: listings.copied().collect() },
            ))
        }));
    }
}

fn all_of(name: u64) -> RangeInclusive<Position> {
    (name, Lot::FIRST, ChainKey::default())..=(name, Lot::LAST, ChainKey::LAST)
}
