//! Gathers the chains of each name, and keeps its bearers.
//!
//! Equals a `reduce` by name that sorts the chains by lot, samples the first, and places them all.
//! Its own index spares it the reading of a whole name: a chain outside the sample costs one
//! insertion, and all are placed anew only when the senses or their ranks may have changed.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use differential_dataflow::AsCollection;
use hashbrown::HashMap;
use timely::dataflow::operators::vec::Map;

use super::block::Listed;
use super::{Collection, Epoch, Note, Stream, stage};
use crate::cluster::bearers::{Bearers, Lot};
use crate::cluster::blocks::Listing;
use crate::cluster::{News, Node, Sighting};
use crate::record::{ChainKey, Record};
use crate::shared::Shared;

pub struct Output<'s> {
    pub bearers: Collection<'s, (u64, Shared<Bearers>)>,
    pub listings: Stream<'s, Listed>,
    pub placements: Stream<'s, Note>,
}

/// A chain that comes or goes, under its name's id.
type Sighted = (u64, Arc<Sighting>, isize);

#[derive(Default)]
struct Results {
    bearers: Vec<((u64, Shared<Bearers>), Epoch, isize)>,
    listings: Vec<Listed>,
    placements: Vec<Note>,
}

pub fn senses<'s>(records: Stream<'s, (Arc<Record>, isize)>, news: Arc<News>) -> Output<'s> {
    let sightings = records.flat_map(|(record, diff)| {
        (0..record.sightings().len()).map(move |index| {
            let sighting = record.sightings()[index].clone();
            (sighting.name.id(), sighting, diff)
        })
    });
    let mut names = Names { news, chains: BTreeMap::new(), bearers: HashMap::new() };
    let route = |(name, ..): &Sighted| *name;
    let results = stage::per_epoch(sightings, "Senses", route, move |epoch, mut changes, out| {
        // Removals go first, since a replaced document may bring the same chain again.
        changes.sort_unstable_by_key(|&(name, _, diff)| (name, diff));
        let mut results = Results::default();
        for changes in changes.chunk_by(|one, other| one.0 == other.0) {
            names.update(changes, epoch, &mut results);
        }
        out.extend(results.bearers.into_iter().map(Ok));
        out.extend(results.listings.into_iter().map(|listed| Err(Ok(listed))));
        out.extend(results.placements.into_iter().map(|note| Err(Err(note))));
    });
    let (bearers, rest) = stage::fork(results, |result| result);
    let (listings, placements) = stage::fork(rest, |result| result);
    Output { bearers: bearers.as_collection(), listings, placements }
}

type Position = (u64, Lot, ChainKey);

/// The names of one worker.
struct Names {
    news: Arc<News>,
    /// Each chain, with the node that it was last placed in.
    chains: BTreeMap<Position, (Arc<Sighting>, Option<Node>)>,
    /// With the last lot of a full sample: later lots change nothing.
    bearers: HashMap<u64, (Shared<Bearers>, Lot)>,
}

impl Names {
    fn update(&mut self, changes: &[Sighted], epoch: Epoch, results: &mut Results) {
        let name = changes[0].0;
        let position = |sighting: &Sighting| (name, Lot::of(sighting), sighting.chain);
        let old = self.bearers.get(&name).cloned();
        let horizon = old.as_ref().map_or(Lot::LAST, |(_, horizon)| *horizon);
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

        let old = old.map(|(bearers, _)| bearers);
        let (new, lots) = if sample_changed {
            let resampled = self.resample(name, old.as_deref(), &changes[0].1);
            self.report(old.as_ref(), resampled.0.as_ref(), epoch, results);
            resampled
        } else {
            (old.clone(), Vec::new())
        };
        let Some(new) = new else { return };

        let mut place = |lot: Lot, (sighting, node): &mut (Arc<Sighting>, Option<Node>)| {
            let placement = new.place(sighting, lots.binary_search(&lot).ok());
            if node.replace(placement.node) != Some(placement.node) {
                results.placements.push(Note::Placed(placement));
            }
        };
        if old.is_some_and(|old| old == new || old.places_like(&new)) {
            for (_, sighting, _) in changes.iter().filter(|(.., diff)| *diff > 0) {
                let position = position(sighting);
                self.chains.entry(position).and_modify(|chain| place(position.1, chain));
            }
        } else {
            let all = (name, Lot::FIRST, ChainKey::default())..=(name, Lot::LAST, ChainKey::LAST);
            self.chains.range_mut(all).for_each(|(position, chain)| place(position.1, chain));
        }
    }

    /// The name's bearers, if it still has chains, and the lots of its sample.
    fn resample(
        &mut self,
        name: u64,
        old: Option<&Bearers>,
        any: &Sighting,
    ) -> (Option<Shared<Bearers>>, Vec<Lot>) {
        let known = old.map_or_else(|| self.news.know(&any.name), |old| old.known.clone());
        let end = Included((name, Lot::LAST, ChainKey::LAST));
        let mut chains =
            self.chains.range((Included((name, Lot::FIRST, ChainKey::default())), end));
        let mut sample: Vec<(Lot, &Sighting)> = Vec::new();
        while sample.len() < known.sample_size
            && let Some((&(_, lot, _), (sighting, _))) = chains.next()
        {
            if sample.last().is_some_and(|(last, _)| *last == lot) {
                // There may be thousands of copies: jump over the rest.
                chains = self.chains.range((Excluded((name, lot, ChainKey::LAST)), end));
            } else {
                sample.push((lot, sighting));
            }
        }
        if sample.is_empty() {
            self.bearers.remove(&name);
            return (None, Vec::new());
        }
        let bearers = self.news.bearers(&known, &sample);
        let horizon = sample.get(known.sample_size - 1).map_or(Lot::LAST, |(lot, _)| *lot);
        self.bearers.insert(name, (bearers.clone(), horizon));
        (Some(bearers), sample.into_iter().map(|(lot, _)| lot).collect())
    }

    fn report(
        &self,
        old: Option<&Shared<Bearers>>,
        new: Option<&Shared<Bearers>>,
        epoch: Epoch,
        results: &mut Results,
    ) {
        if old == new {
            return;
        }
        let aliases = |side: Option<&Shared<Bearers>>| -> Vec<Listing> {
            side.map(|bearers| bearers.alias_listings()).unwrap_or_default()
        };
        let (before, after) = (aliases(old), aliases(new));
        for (side, own, others, diff) in [(old, &before, &after, -1), (new, &after, &before, 1)] {
            let Some(bearers) = side else { continue };
            results.bearers.push(((bearers.known.id, bearers.clone()), epoch, diff));
            let mut listings: Vec<_> = own
                .iter()
                .filter(|listing| others.binary_search(listing).is_err())
                .copied()
                .collect();
            if old.is_none() || new.is_none() {
                listings.extend(self.news.name_listings(&bearers.known));
            }
            let listed = listings.into_iter().map(|listing| (listing, bearers.known.clone(), diff));
            results.listings.extend(listed);
        }
    }
}
