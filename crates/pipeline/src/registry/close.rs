//! The steps of one epoch, in order.

use coreflow_cluster::{Cluster, Placement};
use coreflow_core::shared::Shared;

use super::alerts::alert;
use super::event::Event;
use super::state::{Registry, Settled};
use super::table::Work;
use crate::record::Update;

/// What one epoch changed.
#[derive(Default)]
pub struct Changes {
    /// At most one for each id.
    pub entries: Vec<Update>,
    /// At most one for each chain. A new chain without one stays alone.
    pub placements: Vec<Placement>,
    /// Clusters that came (+1) and went (-1). A node in none is a cluster of its own.
    pub clusters: Vec<(Shared<Cluster>, isize)>,
}

impl Registry {
    /// Takes in an epoch that ends after `lines` lines, and emits its events.
    pub fn close(&mut self, changes: Changes, lines: u64, emit: &mut dyn FnMut(Event)) -> Settled {
        self.epoch += 1;
        let mut work = Work::default();
        self.enter(changes.entries, changes.placements, &mut work);
        self.recluster(changes.clusters, &mut work);
        let (anchored, mut contradictions) = self.anchors.settle(&mut self.table, &mut work);
        contradictions.extend(self.rulings.apply(&mut self.table, &self.anchors, &mut work));
        self.regroup(&mut work);
        self.reassign(&mut work);

        let mut is_silent = true;
        let mut tell = |event: Event| {
            is_silent = false;
            emit(event);
        };
        let ended = self.identify(&mut work, &mut tell);
        let arrivals = if self.memory.is_some() { &[][..] } else { &work.entered };
        for (chain, watch, score) in
            self.alerts.raise(anchored, &work, &self.table, &self.anchors, &self.knowledge)
        {
            let late = arrivals.binary_search(&chain.0).is_err();
            tell(Event::Alert(alert(&self.table, self.epoch, chain, &watch, score, late)));
        }
        if self.memory.take().is_some() && is_silent {
            self.epoch -= 1;
        } else {
            emit(Event::Epoch { epoch: self.epoch, lines });
        }
        Settled { contradictions, ended, touched_groups: work.touched_groups }
    }
}
