//! What one epoch changed in the table. Read beside that epoch's snapshot, it gives the events, the
//! rows to store and the entities to index.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_names::Spelling;
use coreflow_resolve::Record;

use crate::alert_log::Alerted;
use crate::changes::Body;
use crate::corrections::Contradiction;
use crate::event::{Alert, Confidence, Event};
use crate::ids::{At, EntityId, Slot};
use crate::snapshot::{Doc, Snapshot};

#[derive(Default)]
pub struct Delta {
    /// By the machine's clock.
    pub time: i64,
    /// False for a restart that has changed nothing.
    pub is_counted: bool,
    /// Documents in lower slots came in earlier epochs.
    pub first_slot: Slot,
    /// In the order of their slots.
    pub arrivals: Vec<Arrival>,
    /// Each with whether it was deleted or has expired, rather than replaced.
    pub departures: Vec<(Slot, Arc<Record>, bool)>,
    /// The earlier documents whose rows have changed.
    pub reassigned: Vec<Slot>,
    pub lines: Vec<LineChange>,
    /// Each chain by its index.
    pub retracted: Vec<(Arc<Record>, usize)>,
    pub assigned: Vec<At>,
    /// The entities that are new, or have a new heading.
    pub announced: Vec<EntityId>,
    /// Those that gained or lost a chain.
    pub touched: Vec<EntityId>,
    pub ended: Vec<EntityId>,
    /// Each new entity with the one that it split from.
    pub splits: Vec<(EntityId, EntityId)>,
    pub merges: Vec<Merge>,
    pub alerts: Vec<Alert>,
    /// By document, in order.
    pub alerted: Vec<(DocKey, Option<Alerted>)>,
    /// Among the user's corrections, and new in this epoch.
    pub contradictions: Vec<Contradiction>,
}

pub struct Arrival {
    pub slot: Slot,
    pub body: Body,
    /// What retention goes by.
    pub time: Option<i64>,
}

pub struct LineChange {
    pub key: DocKey,
    pub before: Option<Arc<Correction>>,
    pub after: Option<Arc<Correction>>,
}

pub struct Merge {
    pub entity: EntityId,
    pub into: EntityId,
    pub name: Box<str>,
    /// A sample of its own chains, each as its document and its [`name_hash`].
    pub chains: Vec<(DocKey, u32)>,
}

/// It only has to tell apart the names of one document, or of one entity.
pub fn name_hash(name: &Spelling) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.written().as_bytes()) as u32
}

impl Delta {
    /// The events that change the table. Alerts and the `epoch` event follow them.
    pub fn events<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Event<'a>> {
        let epoch = snapshot.epoch;
        let retracts = self.retracted.iter().map(move |(record, index)| Event::Retract {
            epoch,
            doc: record.id(),
            chain: record.chain_id(*index),
        });
        let splits =
            self.splits.iter().map(move |&(entity, from)| Event::Split { epoch, entity, from });
        let merges = self.merges.iter().map(move |it| Event::Merge {
            epoch,
            entity: it.entity,
            into: it.into,
        });
        let assigns = self
            .assigned
            .iter()
            .map(|it| snapshot.assign_event(&snapshot.docs[it.slot()], it.index()));
        let entities = self.announced.iter().map(|&id| snapshot.entity_event(id));
        retracts.chain(entities).chain(splits).chain(merges).chain(assigns)
    }
}

impl Snapshot {
    /// The events that give a consumer the whole table, in place of what it has.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let entities = self.entities().map(|entity| self.entity_event(entity.id));
        let chains =
            self.docs.iter().flat_map(|(_, doc)| doc.assigned().map(move |it| (doc, it.0)));
        let assigns = chains.map(|(doc, index)| self.assign_event(doc, index));
        [Event::Snapshot { epoch: self.epoch }].into_iter().chain(entities).chain(assigns)
    }

    fn entity_event(&self, entity: EntityId) -> Event<'_> {
        Event::Entity { epoch: self.epoch, entity, heading: &self.entities[entity.0].heading }
    }

    fn assign_event<'a>(&'a self, Doc { record, rows }: &'a Doc, index: usize) -> Event<'a> {
        let (row, name) = (rows[index], &record.names[index]);
        let heading = &self.entities[row.entity.0].heading;
        Event::Assign {
            epoch: self.epoch,
            doc: record.id(),
            chain: record.chain_id(index),
            entity: row.entity,
            entity_type: name.entity_type().as_str(),
            name: name.written(),
            confidence: Confidence(row.confidence),
            watch: heading.watch.as_deref(),
            known: heading.known.as_deref(),
            mentions: record.mentions(index),
        }
    }
}
