//! The registry, and what can be read from it.

use std::sync::Arc;

use coreflow_cluster::CERTAIN;
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::keys::DocKey;
use coreflow_core::text::Script;
use coreflow_knowledge::Knowledge;
use coreflow_names::Matcher;

use super::alerts::Alerts;
use super::anchors::Anchors;
use super::display::Variant;
use super::event::{Confidence, EntityId, Heading};
use super::memory::Memory;
use super::must_link::Contradiction;
use super::rulings::Rulings;
use super::table::{At, Group, Slot, Table};
use crate::config::Dataflow;
use crate::record::Label;

/// The confidence of a chain that its name would have put elsewhere.
const SET_APART: Confidence = Confidence(300);

pub struct Registry {
    pub(super) knowledge: Arc<Knowledge>,
    matcher: Arc<Matcher>,
    /// Until the first epoch of a restart has closed.
    pub(super) memory: Option<Memory>,
    pub(super) epoch: u64,
    pub(super) last_entity: u64,
    pub(super) chains: usize,
    pub(super) entities: usize,
    pub(super) table: Table,
    pub(super) anchors: Anchors,
    pub(super) rulings: Rulings,
    pub(super) alerts: Alerts,
}

/// A line of the table.
pub struct Row<'a> {
    pub doc: &'a str,
    pub lang: Lang,
    pub chain: &'a Label,
    pub entity: EntityId,
    pub confidence: Confidence,
}

pub struct Entity<'a> {
    pub id: EntityId,
    pub entity_type: &'a EntityType,
    pub name: &'a str,
    /// A romanisation, if the entity has no name in Latin letters.
    pub latin: Option<String>,
    pub watch: Option<&'a str>,
    pub known: Option<&'a str>,
    pub variants: &'a [Variant],
    pub chains: u32,
}

/// What an epoch leaves to be done besides its events.
pub struct Settled {
    /// Among the user's corrections, and new in this epoch.
    pub contradictions: Vec<Contradiction>,
    pub ended: Vec<EntityId>,
    pub(super) touched_groups: Vec<Slot>,
}

impl Registry {
    pub fn new(dataflow: &Dataflow) -> Self {
        Self {
            knowledge: dataflow.knowledge.clone(),
            matcher: dataflow.matcher.clone(),
            memory: None,
            epoch: 0,
            last_entity: 0,
            chains: 0,
            entities: 0,
            table: Table::default(),
            anchors: Anchors::new(dataflow),
            rulings: Rulings::default(),
            alerts: Alerts::default(),
        }
    }

    /// For an empty registry, whose next epoch brings all the remembered documents. That epoch is
    /// not counted unless it has something to say.
    pub fn remember(&mut self, mut memory: Memory) {
        (self.epoch, self.last_entity) = (memory.epoch, memory.last_entity);
        self.alerts = std::mem::take(&mut memory.alerts);
        self.memory = Some(memory);
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn last_entity(&self) -> EntityId {
        EntityId(self.last_entity)
    }

    pub fn documents(&self) -> usize {
        self.table.docs.len()
    }

    pub fn chains(&self) -> usize {
        self.chains
    }

    pub fn entities(&self) -> usize {
        self.entities
    }

    /// The table, by document id.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut docs: Vec<_> = self.table.doc_slots.values().copied().collect();
        docs.sort_unstable_by_key(|&doc| &self.table.record(doc).id);
        docs.into_iter().flat_map(|doc| self.rows_in(doc))
    }

    pub fn rows_of(&self, doc: DocKey) -> impl Iterator<Item = Row<'_>> {
        self.table.doc_slots.get(&doc).into_iter().flat_map(|&doc| self.rows_in(doc))
    }

    pub fn listed(&self) -> impl Iterator<Item = Entity<'_>> {
        self.table.groups.iter().filter_map(|(_, group)| self.describe(group))
    }

    /// The entities whose chains may have changed in the epoch that was closed last.
    pub fn changed<'a>(&'a self, settled: &'a Settled) -> impl Iterator<Item = Entity<'a>> {
        let groups = settled.touched_groups.iter();
        groups.filter_map(|&slot| self.describe(self.table.groups.get(slot as usize)?))
    }

    pub(super) fn describe<'a>(&self, group: &'a Group) -> Option<Entity<'a>> {
        let (shown, known) = (group.variants.best()?, group.known.as_deref());
        let entity_type = known.and_then(|known| known.entity_type.as_ref());
        let entity_type = entity_type.unwrap_or(&shown.typed_name.entity_type);
        let name = known.map_or(shown.name(), |known| &known.name);
        let lang = if known.is_some() { Lang::UNKNOWN } else { shown.lang };
        let is_latin = |variant: &Variant| Script::of_text(variant.name()) == Some(Script::Latin);
        let lacks_latin = !group.variants.all().iter().any(is_latin);
        let latin = lacks_latin.then(|| self.matcher.latin(name, entity_type, lang)).flatten();
        Some(Entity {
            id: group.entity?.id,
            entity_type,
            name,
            latin,
            watch: group.watch_id(),
            known: group.known_id(),
            variants: group.variants.all(),
            chains: group.chains,
        })
    }

    pub(super) fn confidence(&self, chain: At) -> Confidence {
        let assignment = self.table.assignment(chain);
        if self.table.groups[assignment.group as usize].apart {
            return SET_APART;
        }
        if let Some(anchor) = self.anchors.of(chain).filter(|anchor| anchor.score > 0) {
            return Confidence(anchor.score as i16);
        }
        let by_edge = i32::from(self.table.nodes[assignment.node as usize].confidence);
        Confidence((by_edge * i32::from(assignment.confidence) / i32::from(CERTAIN)) as i16)
    }

    fn rows_in(&self, doc: Slot) -> impl Iterator<Item = Row<'_>> {
        let record = self.table.record(doc);
        self.table.chains_in(doc).filter_map(|at| {
            Some(Row {
                doc: &record.id,
                lang: record.lang,
                chain: self.table.label(at),
                entity: self.table.entity_of(self.table.assignment(at).group)?,
                confidence: self.confidence(at),
            })
        })
    }
}

impl Entity<'_> {
    pub(super) fn heading(&self) -> Heading<'_> {
        let Self { name, watch, known, .. } = *self;
        let (entity_type, latin) = (self.entity_type.as_str(), self.latin.as_deref());
        Heading { entity_type, name, latin, watch, known }
    }
}
