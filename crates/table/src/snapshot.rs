//! The table as of one epoch. Cloning it is cheap, and a clone never changes.

use std::sync::Arc;

use coreflow_core::correction::{Correction, Reference};
use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_names::Spelling;
use coreflow_resolve::Record;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::display::Variants;
use crate::ids::{At, EntityId, Slot};
use crate::pages::Pages;

type ById<Value> = imbl::GenericHashMap<
    DocKey,
    Value,
    hashbrown::DefaultHashBuilder,
    imbl::shared_ptr::DefaultSharedPtr,
>;

#[derive(Clone, Default)]
pub struct Snapshot {
    pub epoch: u64,
    /// The highest that have been given out.
    pub last_entity: u64,
    pub last_slot: Slot,
    /// How many are in an entity.
    pub chains: usize,
    pub docs: Pages<Doc>,
    pub(crate) slots: ById<Slot>,
    pub(crate) entities: Pages<Arc<Entity>>,
    /// The corrections in force, by id.
    pub lines: ById<Line>,
    /// By the id of a known entity that has chains.
    pub(crate) known: ById<EntityId>,
}

#[derive(Clone)]
pub struct Doc {
    pub record: Arc<Record>,
    /// One for each of the record's chains.
    pub rows: Arc<[Row]>,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Row {
    pub(crate) entity: EntityId,
    /// In thousandths, as of its last `assign` event.
    pub confidence: i16,
    pub(crate) node: NodeSlot,
    /// How safely it is in its node.
    pub(crate) placed: i16,
    pub(crate) standing: Standing,
    /// Its cluster holds a stronger chain of its document.
    pub(crate) is_apart: bool,
}

pub(crate) type NodeSlot = u32;
pub(crate) const NO_NODE: NodeSlot = NodeSlot::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Ignored,
    /// New in this epoch. Its entity, if any, is that of the chain that it replaces.
    Arriving,
    /// The same, but events show it just as they did that chain.
    Succeeding,
    InEntity,
}

#[derive(Clone)]
pub struct Entity {
    pub id: EntityId,
    pub heading: Heading,
    /// In order.
    pub chains: SmallVec<[At; 2]>,
    pub variants: Variants,
    /// Those of its chains.
    pub(crate) nodes: SmallVec<[NodeSlot; 4]>,
    /// A hash of the watches that follow it.
    pub(crate) watches: u64,
}

/// What an `entity` event says of its entity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    #[serde(rename = "type")]
    pub entity_type: EntityType,
    pub name: Box<str>,
    /// A romanisation, if the entity has no name in Latin letters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latin: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<Box<str>>,
}

#[derive(Clone)]
pub struct Line {
    pub correction: Arc<Correction>,
    /// By the machine's clock; unknown for one from the first format of state folders.
    pub made: Option<i64>,
}

impl Row {
    /// One that is in this entity, or is ignored.
    pub fn new(entity: EntityId, confidence: i16) -> Self {
        let standing = entity.some().map_or(Standing::Ignored, |_| Standing::InEntity);
        Self { entity, confidence, node: NO_NODE, placed: 0, standing, is_apart: false }
    }

    /// `None` for an ignored chain.
    pub fn entity(self) -> Option<EntityId> {
        self.entity.some()
    }
}

impl Doc {
    /// The index and entity of each chain that has one.
    pub fn assigned(&self) -> impl Iterator<Item = (usize, EntityId)> + Clone {
        self.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.entity()?)))
    }

    pub fn has(&self, entity: EntityId) -> bool {
        self.rows.iter().any(|row| row.entity() == Some(entity))
    }
}

impl Heading {
    /// The name that a reader of Latin letters can read.
    pub fn readable(&self) -> &str {
        self.latin.as_deref().unwrap_or(&self.name)
    }
}

impl Snapshot {
    pub fn slot_of(&self, key: DocKey) -> Option<Slot> {
        self.slots.get(&key).copied()
    }

    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(id.0).map(|entity| &**entity)
    }

    pub fn entities(&self) -> impl Iterator<Item = &Entity> + Clone {
        self.entities.iter().map(|(_, entity)| &**entity)
    }

    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// That of the known entity with this id, if it has chains.
    pub fn known_entity(&self, id: &str) -> Option<EntityId> {
        self.known.get(&DocKey::of(id)).copied()
    }

    pub fn line(&self, id: &str) -> Option<&Arc<Correction>> {
        self.lines.get(&DocKey::of(id)).map(|line| &line.correction)
    }

    pub fn record(&self, chain: At) -> &Record {
        &self.docs[chain.slot()].record
    }

    pub fn row(&self, chain: At) -> Row {
        self.docs[chain.slot()].rows[chain.index()]
    }

    pub fn name(&self, chain: At) -> &Spelling {
        &self.record(chain).names[chain.index()]
    }

    pub fn reference(&self, chain: At) -> Reference {
        self.record(chain).reference(chain.index())
    }

    /// `None` if the document is not there, or the reference is stale or to an ignored chain.
    pub fn locate(&self, reference: &Reference) -> Option<At> {
        let slot = self.slot_of(DocKey::of(&reference.doc))?;
        let chain = At::new(slot, self.docs[slot].record.index_of(reference)?);
        (self.row(chain).standing != Standing::Ignored).then_some(chain)
    }

    /// The entity that holds most of these chains; between equals, that of the earliest.
    pub fn holder(&self, chains: &[Reference]) -> Option<EntityId> {
        let located = chains.iter().filter_map(|chain| self.row(self.locate(chain)?).entity());
        let mut entities: Vec<_> = located.zip(0..).collect();
        entities.sort_unstable();
        let alike = entities.chunk_by(|one, other| one.0 == other.0);
        alike.max_by_key(|alike| (alike.len(), -alike[0].1)).map(|alike| alike[0].0)
    }

    /// Every chain with its entity, by the id of its document.
    pub fn rows_by_id(&self) -> impl Iterator<Item = (&Doc, usize, EntityId)> {
        let mut docs: Vec<_> = self.docs.iter().map(|(_, doc)| doc).collect();
        docs.sort_unstable_by_key(|doc| doc.record.id());
        docs.into_iter().flat_map(|doc| doc.assigned().map(move |(index, id)| (doc, index, id)))
    }

    /// Adds a stored entity, before its documents.
    pub fn restore_entity(&mut self, id: EntityId, heading: Heading) {
        self.known.extend(heading.known.as_deref().map(|known| (DocKey::of(known), id)));
        let (chains, variants, nodes) = Default::default();
        let entity = Entity { id, heading, chains, variants, nodes, watches: 0 };
        self.entities.insert(id.0, Arc::new(entity));
    }

    /// Adds a stored document, after those of lower slots. `None` if it names a missing entity.
    pub fn restore_document(&mut self, slot: Slot, doc: Doc) -> Option<()> {
        for (index, id) in doc.assigned() {
            let entity = Arc::make_mut(self.entities.get_mut(id.0)?);
            entity.chains.push(At::new(slot, index));
            entity.variants.add(doc.record.names.get(index)?);
            self.chains += 1;
        }
        self.slots.insert(doc.record.key, slot);
        self.docs.insert(slot, doc);
        Some(())
    }

    pub(crate) fn entity_mut(&mut self, id: EntityId) -> &mut Entity {
        Arc::make_mut(self.entities.get_mut(id.0).expect("the entity lives"))
    }

    pub(crate) fn rows_mut(&mut self, slot: Slot) -> &mut [Row] {
        Arc::make_mut(&mut self.docs.get_mut(slot).expect("the document lives").rows)
    }
}
