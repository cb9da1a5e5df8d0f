//! The chains and senses of some of the names, kept up to date.
//!
//! Equals a `reduce` by name that sorts the chains by story, samples the first, and places them all.
//! Its own index spares it the reading of a whole name: a chain outside the sample costs one
//! insertion, and all are placed anew only when the senses or their ranks may have changed.

use std::sync::Arc;

use coreflow_core::shared::Shared;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::blocks::Posting;
use crate::graph::Revision;
use crate::name_chains::{Held, NameChains};
use crate::senses::{NameSenses, fingerprint};
use crate::{News, Placement, Record};

/// The index of the worker that holds a share of the blocks.
pub type Worker = u32;

/// A chain that comes or goes.
pub struct ChainUpdate<'a> {
    /// The id that its name's inflections share.
    pub name: u64,
    pub comes: bool,
    pub record: &'a Arc<Record>,
    pub index: u32,
}

#[derive(Default)]
pub struct Resampled {
    pub placements: Vec<Placement>,
    /// Each for a worker that lists the name, or did.
    pub revisions: Vec<(Worker, Revision)>,
    revised: usize,
}

/// It is serialised without its chains. The first update after that brings all the live ones, and
/// only the names whose samples then differ are worked out again.
#[derive(Serialize, Deserialize)]
pub struct Samples {
    workers: usize,
    names: HashMap<u64, Name>,
    /// How often names have changed, since it was last set to 0.
    #[serde(skip)]
    pub revised: usize,
    #[serde(skip)]
    has_chains: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Name {
    #[serde(skip)]
    chains: NameChains,
    /// What the blocks have been told.
    senses: Option<Shared<NameSenses>>,
    /// The last story of a full sample: later ones change nothing.
    #[serde(skip)]
    threshold: Option<std::num::NonZeroU64>,
    /// Where it is listed whatever its aliases.
    homes: Audience,
}

/// Some workers, as a bit for each. Beyond 64 they share bits, and some hear of a name needlessly.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Audience(u64);

impl Samples {
    pub fn new(workers: usize) -> Self {
        Self { workers, names: HashMap::new(), revised: 0, has_chains: true }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn senses(&self) -> impl Iterator<Item = &Shared<NameSenses>> {
        self.names.values().filter_map(|name| name.senses.as_ref())
    }

    pub fn update(&mut self, mut changes: Vec<ChainUpdate>, news: &News) -> Resampled {
        // Removals go first, since a replaced document may bring the same chain again.
        changes.sort_unstable_by_key(|it| u128::from(it.name) << 1 | u128::from(it.comes));
        let mut out = Resampled::default();
        for changes in changes.chunk_by(|one, other| one.name == other.name) {
            let name = self.names.entry(changes[0].name).or_default();
            name.update(changes, (news, self.workers), &mut out);
            if name.chains.is_empty() {
                self.names.remove(&changes[0].name);
            }
        }
        if !std::mem::replace(&mut self.has_chains, true) {
            for (_, mut gone) in self.names.extract_if(|_, name| name.chains.is_empty()) {
                gone.revise(None, (news, self.workers), &mut out);
            }
        }
        self.revised += out.revised;
        out
    }
}

impl Name {
    fn update(
        &mut self,
        changes: &[ChainUpdate],
        (news, workers): (&News, usize),
        out: &mut Resampled,
    ) {
        let (is_new, mut is_resampled) = (self.chains.is_empty(), false);
        for &ChainUpdate { comes, record, index, .. } in changes {
            is_resampled |= self.threshold.is_none_or(|last| record.evidence.story <= last.get());
            if comes {
                self.chains.insert(record, index);
            } else {
                self.chains.remove(record, index);
            }
        }
        let chains = std::mem::take(&mut self.chains);
        let (mut sample, mut moves_all) = (SmallVec::<[_; 16]>::new(), is_new);
        if is_resampled {
            let usual = news.usual_name(chains.originals().map(Held::name));
            // To the blocks, another spelling is another name.
            if self
                .senses
                .as_ref()
                .is_some_and(|old| Some(old.id()) != usual.map(|it| it.spelling_id()))
            {
                self.revise(None, (news, workers), out);
                chains.all().for_each(Held::unplace);
            }
            let Some(usual) = usual else { return };
            let size = news.sample_size(usual, self.senses.as_deref());
            sample.extend(chains.originals().take(size).map(Held::chain));
            self.threshold =
                sample.get(size - 1).and_then(|it| it.0.evidence.story.try_into().ok());
            if self
                .senses
                .as_ref()
                .is_none_or(|old| old.fingerprint() != fingerprint(usual, &sample))
            {
                let new = news.senses(usual, &sample);
                moves_all |= self.senses.as_ref().is_none_or(|old| !old.places_like(&new));
                self.revise(Some(new), (news, workers), out);
            }
        }
        if let Some(senses) = &self.senses {
            let place = |chain: &Held| chain.place(senses, &sample);
            if moves_all {
                senses.place(chains.all().filter_map(place), &mut out.placements);
            } else {
                let come = changes.iter().filter(|it| it.comes);
                let come = come.filter_map(|it| place(chains.get(it.record, it.index)?));
                senses.place(come, &mut out.placements);
            }
        }
        drop(sample);
        self.chains = chains;
    }

    /// Takes the name's new senses, if it has any, and tells the workers that list it or did.
    fn revise(
        &mut self,
        new: Option<Shared<NameSenses>>,
        (news, workers): (&News, usize),
        out: &mut Resampled,
    ) {
        let old = std::mem::replace(&mut self.senses, new);
        let (old, new) = (old.as_ref(), self.senses.as_ref());
        let Some(senses) = new.or(old) else { return };
        out.revised += 1;
        let [was, is] = [old, new].map(|it| it.is_some_and(|it| it.is_prominent()));
        let comes_or_goes = old.is_none() || new.is_none();
        let mut changes = [Vec::new(), Vec::new()];
        if comes_or_goes || was != is {
            let mut own = news.name_postings(&senses.spelling, senses.declared.as_deref());
            self.homes = Audience::default().with(&own, workers);
            let twins: Vec<_> =
                own.iter().filter(|_| was != is).filter_map(Posting::twin).collect();
            own.truncate(if comes_or_goes { usize::MAX } else { 0 });
            own.extend(twins);
            changes[usize::from(old.is_none() || is)] = own;
        }
        let [mut gone, mut come] = changes;
        let [before, after] =
            [old, new].map(|it| it.map(|it| it.alias_postings()).unwrap_or_default());
        gone.extend(before.iter().filter(|posting| !after.contains(posting)));
        come.extend(after.iter().filter(|posting| !before.contains(posting)));
        let audience = self.homes.with(&before, workers).with(&after, workers);
        let mut listeners = audience.members(workers).peekable();
        while let Some(worker) = listeners.next() {
            let [gone, come] = [&mut gone, &mut come].map(|postings| match listeners.peek() {
                Some(_) => postings.extract_if(.., |it| it.shard() % workers == worker).collect(),
                None => std::mem::take(postings),
            });
            out.revisions.push((worker as Worker, Revision { senses: senses.clone(), gone, come }));
        }
    }
}

impl Audience {
    fn with(self, postings: &[Posting], workers: usize) -> Self {
        Self(postings.iter().fold(self.0, |bits, it| bits | 1 << (it.shard() % workers % 64)))
    }

    fn members(self, workers: usize) -> impl Iterator<Item = usize> {
        (0..workers).filter(move |worker| self.0 >> (worker % 64) & 1 == 1)
    }
}
