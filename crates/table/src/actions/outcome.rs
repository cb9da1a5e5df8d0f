//! Which chains an edit would move, or has moved.

use coreflow_core::correction::{Reference, Statement};
use coreflow_core::keys::DocKey;
use serde::{Deserialize, Serialize};

use super::draft::Edit;
use crate::changes::Claim;
use crate::delta::Delta;
use crate::ids::{At, EntityId};
use crate::snapshot::{Line, Snapshot};
use crate::state::{Dirty, Table};

/// A chain that changes its entity. One that is ignored has none.
#[derive(Clone, Serialize, Deserialize)]
pub struct Moved {
    pub doc: String,
    pub chain: String,
    pub name: String,
    pub from: Option<EntityId>,
    pub to: Option<EntityId>,
    #[serde(skip)]
    pub(super) at: Option<At>,
}

impl Moved {
    fn new(snapshot: &Snapshot, chain: At, from: EntityId, to: EntityId) -> Self {
        let (at, Reference { doc, chain, name, .. }) = (Some(chain), snapshot.reference(chain));
        Self { doc, chain, name: name.unwrap_or_default(), from: from.some(), to: to.some(), at }
    }

    /// What an epoch that held nothing but an edit has moved.
    pub fn all([before, after]: [&Snapshot; 2], delta: &Delta) -> Vec<Self> {
        let retracted = delta.retracted.iter();
        let retracted =
            retracted.filter_map(|(it, index)| Some(At::new(before.slot_of(it.key)?, *index)));
        let entity = |snapshot: &Snapshot, chain: At| {
            snapshot
                .docs
                .get(chain.slot())
                .map_or(EntityId::NONE, |it| it.rows[chain.index()].entity)
        };
        let moved = |chain| Self::new(before, chain, entity(before, chain), entity(after, chain));
        retracted.chain(delta.assigned.iter().copied()).map(moved).collect()
    }

    /// The claims by which an undo gives each entity that had a part in the moves its id back.
    pub fn claims_before(moved: &[Self], before: &Snapshot) -> Vec<Claim> {
        let mut entities: Vec<_> = moved.iter().flat_map(|it| [it.from, it.to]).flatten().collect();
        entities.sort_unstable();
        entities.dedup();
        let claim = |entity| {
            Some(Claim { entity, chain: before.reference(*before.entity(entity)?.chains.first()?) })
        };
        entities.into_iter().filter_map(claim).collect()
    }
}

impl Table {
    /// What the edit would move, worked out as its epoch would. For names that come to be ignored it
    /// gives their own chains, and not what their absence does to others.
    pub fn preview(&mut self, edit: &Edit) -> Vec<Moved> {
        let (lines, mut dirty) = (self.snapshot.lines.clone(), Dirty::default());
        let mut ignored = Vec::new();
        for (id, new) in &edit.lines {
            let old = self.snapshot.lines.remove(&DocKey::of(id)).map(|line| line.correction);
            old.iter().chain(new).for_each(|line| self.disturb(line, &mut dirty));
            let line = |correction| (DocKey::of(id), Line { correction, made: None });
            self.snapshot.lines.extend(new.clone().map(line));
            if let Some(Statement::Ignore(names)) = new.as_ref().map(|line| &line.says) {
                ignored.extend(self.chains_named(names));
            }
        }
        let steps = self.plan(&self.region(&mut dirty), &edit.claims).steps;
        self.snapshot.lines = lines;
        let snapshot = &self.snapshot;
        let steps =
            steps.into_iter().map(|step| Moved::new(snapshot, step.chain, step.from, step.to));
        let retract =
            |chain| Moved::new(snapshot, chain, snapshot.row(chain).entity, EntityId::NONE);
        ignored.into_iter().map(retract).chain(steps).collect()
    }
}
