//! An epoch on its way to the store. It borrows nothing, so the registry can go on to the next
//! epoch while another thread commits this one.

use coreflow_core::document::EntityType;
use coreflow_core::keys::DocKey;
use coreflow_pipeline::record::{Entry, Update};
use coreflow_pipeline::registry::{Changes, Entity, Event, Registry, Row, Settled};
use coreflow_pipeline::retention::Advance;
use hashbrown::HashSet;

use crate::entity_key::EntityKey;

#[derive(Default)]
pub struct Draft {
    pub totals: Totals,
    /// The count of input lines up to its end.
    pub lines: u64,
    /// As printed.
    pub events: Vec<u8>,
    pub(crate) event_count: usize,
    /// Where the `epoch` event starts. A restart that changes nothing has none.
    pub(crate) closing: Option<usize>,
    /// In the order of their lines, each with its document's chains.
    pub(crate) updates: Vec<(Update, Vec<NewChain>)>,
    /// Chains of documents that stay: their position, new entity and confidence.
    pub(crate) moves: Vec<(DocKey, u32, EntityKey, i16)>,
    /// The watched id, the document, and the event as JSON.
    pub(crate) alerts: Vec<(Box<str>, DocKey, String)>,
    pub(crate) history: Vec<(&'static str, EntityKey, EntityKey)>,
    pub(crate) entities: Vec<EntityRow>,
    pub(crate) ended: Vec<EntityKey>,
    pub(crate) last_entity: u64,
    pub(crate) advance: Advance,
}

/// The size of the table after an epoch.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub epoch: u64,
    pub documents: u64,
    pub chains: u64,
    pub entities: u64,
}

pub(crate) struct NewChain {
    pub id: Box<str>,
    pub entity_type: EntityType,
    pub name: Box<str>,
    /// As JSON.
    pub mentions: Option<String>,
    pub entity: EntityKey,
    pub confidence: i16,
}

pub(crate) struct EntityRow {
    pub id: EntityKey,
    pub entity_type: EntityType,
    pub name: Box<str>,
    pub watch: Option<Box<str>>,
    pub known: Option<Box<str>>,
    pub latin: Option<Box<str>>,
    pub chains: u32,
    /// As JSON.
    pub names: String,
}

impl Draft {
    /// Closes an epoch in the registry, and takes down all that the store needs of it.
    pub fn close(
        registry: &mut Registry,
        mut changes: Changes,
        advance: Advance,
        lines: u64,
        observe: &mut dyn FnMut(&Event),
    ) -> (Self, Settled) {
        let updates = take_news(&mut changes.entries);
        let rewritten = updates.iter().map(|update| update.key).collect();
        let mut draft = Self { lines, advance, ..Self::default() };
        let settled = registry.close(changes, lines, &mut |event| {
            draft.add(&event, &rewritten);
            observe(&event);
        });
        let with_chains = |update: Update| {
            let chains = registry.rows_of(update.key).map(NewChain::of).collect();
            (update, chains)
        };
        draft.updates = updates.into_iter().map(with_chains).collect();
        if draft.closing.is_some() {
            draft.entities = registry.changed(&settled).map(EntityRow::of).collect();
        }
        draft.ended = settled.ended.iter().map(|&id| id.into()).collect();
        (draft.totals, draft.last_entity) = (Totals::of(registry), registry.last_entity().0);
        (draft, settled)
    }

    /// The entities that changed or ended.
    pub fn entities(&self) -> impl Iterator<Item = EntityKey> {
        self.entities.iter().map(|entity| entity.id).chain(self.ended.iter().copied())
    }

    /// The ids that were written, deleted or expired, and the documents with a chain that moved.
    pub fn documents(&self) -> impl Iterator<Item = DocKey> {
        let moved = self.moves.chunk_by(|one, other| one.0 == other.0).map(|moves| moves[0].0);
        self.updates.iter().map(|(update, _)| update.key).chain(moved)
    }

    fn add(&mut self, event: &Event, rewritten: &HashSet<DocKey>) {
        match *event {
            Event::Assign { doc, position, entity, confidence, .. } => {
                let key = DocKey::of(doc);
                if !rewritten.contains(&key) {
                    self.moves.push((key, position, entity.into(), confidence.0));
                }
            }
            Event::Alert(alert) => {
                self.alerts.push((alert.watch.into(), DocKey::of(alert.doc), json(event)))
            }
            Event::Merge { entity, into, .. } => {
                self.history.push(("merge", entity.into(), into.into()))
            }
            Event::Split { entity, from, .. } => {
                self.history.push(("split", entity.into(), from.into()))
            }
            Event::Epoch { .. } => self.closing = Some(self.events.len()),
            _ => {}
        }
        self.event_count += 1;
        event.write(&mut self.events).expect("memory takes every write");
    }
}

/// Takes the packed documents out of `updates`. A document without one came from the store.
fn take_news(updates: &mut [Update]) -> Vec<Update> {
    let is_news = |update: &&mut Update| {
        update.packed.is_some()
            || update.is_rescreened
            || !matches!(update.entry, Entry::Document(_))
    };
    let take = |update: &mut Update| Update { packed: update.packed.take(), ..update.clone() };
    let mut news: Vec<_> = updates.iter_mut().filter(is_news).map(take).collect();
    news.sort_unstable_by_key(|update| (update.sequence, update.key));
    news
}

impl Totals {
    pub fn of(registry: &Registry) -> Self {
        let [documents, chains, entities] =
            [registry.documents(), registry.chains(), registry.entities()].map(|it| it as u64);
        Self { epoch: registry.epoch(), documents, chains, entities }
    }
}

impl NewChain {
    fn of(Row { chain, entity, confidence, .. }: Row) -> Self {
        Self {
            id: chain.id().into(),
            entity_type: chain.entity_type.clone(),
            name: chain.name.clone(),
            mentions: (!chain.mentions.is_empty()).then(|| json(&chain.mentions)),
            entity: entity.into(),
            confidence: confidence.0,
        }
    }
}

impl EntityRow {
    fn of(entity: Entity) -> Self {
        let names = entity.variants.iter().map(|it| (it.name(), it.lang.as_str(), it.chains));
        Self {
            id: entity.id.into(),
            entity_type: entity.entity_type.clone(),
            name: entity.name.into(),
            watch: entity.watch.map(Into::into),
            known: entity.known.map(Into::into),
            latin: entity.latin.map(Into::into),
            chains: entity.chains,
            names: json(&names.collect::<Vec<_>>()),
        }
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("strings and numbers always serialise")
}
