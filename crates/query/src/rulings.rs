//! The corrections in force, and whether the table obeys them.

use std::cmp::Reverse;
use std::sync::Arc;

use coreflow_core::correction::{Correction, Move, Reference, Statement};
use coreflow_core::document::ChainRef;
use coreflow_core::keys::DocKey;
use coreflow_formats::input::format_date;
use coreflow_table::{EntityId, Line, Snapshot};
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use crate::lines::{holding, texts};
use crate::paging::{More, Page};

#[derive(Serialize)]
pub struct Rulings {
    pub epoch: u64,
    pub rulings: Vec<Ruled>,
    #[serde(flatten)]
    pub more: More,
}

/// Which of them to list, and in what order.
#[derive(Default, Deserialize)]
pub struct RulingsQuery {
    #[serde(default, rename = "q")]
    pub text: String,
    pub kind: Option<RulingKind>,
    #[serde(default)]
    pub order: RulingOrder,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RulingKind {
    Same,
    Different,
    Known,
    /// The watches, and the known entities that are watched.
    Watch,
    Label,
    Ignore,
    Join,
    Move,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RulingOrder {
    #[default]
    Id,
    Newest,
}

#[derive(Clone, Serialize)]
pub struct Ruled {
    pub id: String,
    pub kind: &'static str,
    /// Whether it holds its chains together.
    pub same: bool,
    pub chains: Vec<RuledChain>,
    /// When it was made; unknown for one from format 1 of the state folder.
    pub time: Option<String>,
    /// That of a known entity, a label or a watch of chains, once it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<EntityId>,
    /// The table does not obey it, because of another line.
    pub overridden: bool,
    /// One of its chains is.
    pub stale: bool,
    pub line: Arc<Correction>,
}

/// It has no entity while its document is not there.
#[derive(Clone, Serialize)]
pub struct RuledChain {
    pub doc: String,
    /// As it is now, which an edit may have changed.
    pub chain: String,
    pub name: Option<String>,
    pub entity: Option<EntityId>,
    /// In Latin letters.
    pub entity_name: Option<String>,
    /// Its document is there, and has no such chain.
    pub stale: bool,
}

pub fn rulings(table: &Snapshot, query: &RulingsQuery, page: Page) -> Rulings {
    let is_wanted = holding(&query.text);
    let kind = query.kind.map(|kind| format!("{kind:?}").to_lowercase());
    let is_listed = |line: &Correction| {
        let is_of_kind =
            |kind| if kind == "watch" { line.watched().is_some() } else { line.kind() == kind };
        let chains = line.references().map(|chain| RuledChain::of(table, chain));
        let mut names = chains.flat_map(|chain| [chain.name, chain.entity_name]).flatten();
        kind.as_deref().is_none_or(is_of_kind)
            && (texts(line).any(&is_wanted) || names.any(|it| is_wanted(&it)))
    };
    let found = table.lines.iter().filter(|(_, line)| is_listed(&line.correction));
    let is_by_time = query.order == RulingOrder::Newest;
    let found =
        found.map(|(key, it)| (Reverse(it.made.filter(|_| is_by_time)), &it.correction.id, key));
    let (found, more) = page.cut_least(found.collect());
    let rulings = found.into_iter().map(|(.., key)| Ruled::of(table, &table.lines[key])).collect();
    Rulings { epoch: table.epoch, rulings, more }
}

/// Those that join or part chains, in the order of their ids.
pub(crate) fn verdicts(table: &Snapshot) -> Vec<Ruled> {
    let lines = table
        .lines
        .values()
        .filter(|it| it.correction.places_chains() && it.correction.known().is_none());
    let mut rulings: Vec<_> = lines.map(|line| Ruled::of(table, line)).collect();
    rulings.sort_by(|one, other| one.id.cmp(&other.id));
    rulings
}

impl RuledChain {
    pub(crate) fn of(table: &Snapshot, reference: &Reference) -> Self {
        let found = table.locate(reference);
        let entity = found.and_then(|chain| table.entity(table.row(chain).entity()?));
        let Reference { doc, chain, name, .. } =
            found.map_or(reference.clone(), |it| table.reference(it));
        let stale = found.is_none() && table.slot_of(DocKey::of(&doc)).is_some();
        let entity_name = entity.map(|entity| entity.heading.readable().to_owned());
        Self { doc, chain, name, entity: entity.map(|entity| entity.id), entity_name, stale }
    }
}

impl Ruled {
    pub(crate) fn of(table: &Snapshot, Line { correction: line, made }: &Line) -> Self {
        let chains: Vec<_> = line.references().map(|chain| RuledChain::of(table, chain)).collect();
        let live =
            HashSet::<_>::from_iter(line.references().filter_map(|chain| table.locate(chain)));
        let entities = HashSet::<_>::from_iter(chains.iter().filter_map(|chain| chain.entity));
        let (entity, overridden) = match &line.says {
            Statement::Same(_) | Statement::Join(_) => (None, entities.len() > 1),
            Statement::Different(_) => (None, entities.len() < live.len()),
            Statement::Known(_) => {
                let entity = table.known_entity(&line.id);
                (entity, entities.iter().any(|other| Some(*other) != entity))
            }
            Statement::Watch(watch) => (table.holder(&watch.chains), false),
            Statement::Label(label) => {
                let entity = table.holder(&label.chains).and_then(|id| table.entity(id));
                (entity.map(|it| it.id), entity.is_some_and(|it| *it.heading.name != label.name))
            }
            Statement::Move(Move { chains, from, to, .. }) => {
                let [here, from, to] = [chains, from, to].map(|chains| table.holder(chains));
                (None, here.is_some() && (here == from || to.is_some_and(|to| Some(to) != here)))
            }
            Statement::Ignore(names) => (None, is_pinned(table, names)),
        };
        Self {
            id: line.id.clone(),
            kind: line.kind(),
            same: matches!(
                line.says,
                Statement::Same(_) | Statement::Join(_) | Statement::Known(_)
            ),
            time: made.and_then(format_date),
            entity,
            overridden,
            stale: chains.iter().any(|chain| chain.stale),
            chains,
            line: line.clone(),
        }
    }

    pub(crate) fn names(&self, chain: &ChainRef) -> bool {
        self.chains.iter().any(|ruled| ruled.doc == chain.doc && ruled.chain == chain.chain)
    }

    pub(crate) fn chains_in(&self, entity: EntityId) -> usize {
        self.chains.iter().filter(|ruled| ruled.entity == Some(entity)).count()
    }
}

/// Whether a known entity holds a chain with one of these names, as only a pin lets it.
fn is_pinned(table: &Snapshot, ignored: &[String]) -> bool {
    let known = table.entities().filter(|entity| entity.heading.known.is_some());
    let mut names = known.flat_map(|entity| entity.variants.all());
    names.any(|variant| ignored.iter().any(|name| name == variant.spelling.written()))
}
