//! The rulings, known entities and `ignore` lines in force, and whether the table obeys them.

use std::cmp::Reverse;

use anyhow::Result;
use hashbrown::HashSet;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::known::entity_of;
use super::lines::{Line, holding};
use super::paging::{More, Page};
use super::summary::Heading;
use crate::sql::count;
use coreflow_core::correction::{Correction, Reference};
use coreflow_core::document::ChainRef;
use coreflow_core::keys::DocKey;
use coreflow_formats::input::format_date;

use crate::entity_key::EntityKey;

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

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RulingKind {
    Same,
    Different,
    Known,
    /// The known entities that are watched.
    Watch,
    Ignore,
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
    /// A known entity's own, once a document names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<EntityKey>,
    /// The table does not obey it, because of another line.
    pub overridden: bool,
    /// One of its chains is.
    pub stale: bool,
    pub line: Line,
}

/// It has no entity while its document is not there.
#[derive(Clone, Serialize)]
pub struct RuledChain {
    pub doc: String,
    /// As it is now, which an edit may have changed.
    pub chain: String,
    pub name: Option<String>,
    pub entity: Option<EntityKey>,
    /// In Latin letters.
    pub entity_name: Option<String>,
    /// Its document is there, and has no such chain.
    pub stale: bool,
}

pub fn rulings(database: &Connection, query: &RulingsQuery, page: Page) -> Result<Rulings> {
    let (is_wanted, has_text) = (holding(&query.text), !query.text.trim().is_empty());
    // The pattern spares reading half a million known entities for the few that are watched.
    let (kind, pattern) = match query.kind {
        None => (None, ""),
        Some(RulingKind::Same | RulingKind::Different) => (Some("ruling"), ""),
        Some(RulingKind::Known) => (Some("known"), ""),
        Some(RulingKind::Watch) => (Some("known"), r#""watch":true"#),
        Some(RulingKind::Ignore) => (Some("ignore"), ""),
    };
    let mut select = database.prepare_cached(
        "SELECT ruling, made FROM rulings WHERE (?1 IS NULL OR kind = ?1) AND instr(ruling, ?2)",
    )?;
    let (mut rows, mut found) = (select.query((kind, pattern))?, Vec::new());
    while let Some(row) = rows.next()? {
        let (line, made) =
            (Line::unpack(row.get_ref(0)?.as_str()?)?, row.get::<_, Option<i64>>(1)?);
        if query.kind.is_some_and(|kind| !kind.takes(&line)) {
            continue;
        }
        if has_text && !line.texts().into_iter().any(&is_wanted) {
            let chains = locate_all(database, line.0.references())?;
            let names = chains.iter().flat_map(|chain| [&chain.name, &chain.entity_name]).flatten();
            if !names.map(String::as_str).any(&is_wanted) {
                continue;
            }
        }
        found.push((
            Reverse(made.filter(|_| query.order == RulingOrder::Newest)),
            line.0.id().to_owned(),
            made,
        ));
    }
    let (found, more) = page.cut_least(found);
    let mut rulings = Vec::new();
    for (_, id, made) in found {
        let line = Line::find(database, &id)?;
        rulings.extend(line.map(|line| Ruled::of(database, line, made)).transpose()?);
    }
    Ok(Rulings { epoch: count(database, "epoch")?, rulings, more })
}

/// The `same` and `different` rulings, in the order of their ids.
pub(super) fn verdicts(database: &Connection) -> Result<Vec<Ruled>> {
    let mut select =
        database.prepare_cached("SELECT ruling, made FROM rulings WHERE kind = 'ruling'")?;
    let rows = select.query_and_then([], |row| {
        Ruled::of(database, Line::unpack(row.get_ref(0)?.as_str()?)?, row.get(1)?)
    })?;
    let mut rulings = rows.collect::<Result<Vec<_>>>()?;
    rulings.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(rulings)
}

pub(super) fn locate_all(database: &Connection, chains: &[Reference]) -> Result<Vec<RuledChain>> {
    chains.iter().map(|chain| RuledChain::of(database, chain)).collect()
}

impl RulingKind {
    fn takes(self, Line(correction): &Line) -> bool {
        match (self, correction) {
            (Self::Same, Correction::Ruling(ruling)) => ruling.same,
            (Self::Different, Correction::Ruling(ruling)) => !ruling.same,
            (Self::Watch, Correction::Known(known)) => known.watch,
            (Self::Known, Correction::Known(_)) | (Self::Ignore, Correction::Ignore(_)) => true,
            _ => false,
        }
    }
}

impl RuledChain {
    fn of(database: &Connection, reference: &Reference) -> Result<Self> {
        let key = DocKey::of(&reference.doc).bytes();
        let mut select = database.prepare_cached(
            "SELECT chains.id, name, entity FROM documents JOIN chains ON document = slot
             WHERE key = ? ORDER BY position",
        )?;
        let chains = select.query_map([key], |row| row.try_into())?;
        let chains: Vec<(String, String, EntityKey)> = chains.collect::<Result<_, _>>()?;
        let found = reference.find(chains.iter().map(|(id, name, _)| (&**id, &**name)));
        let Reference { doc, chain, name, .. } = reference.clone();
        let Some((chain, name, entity)) = found.map(|at| chains[at].clone()) else {
            let mut select = database.prepare_cached("SELECT 1 FROM documents WHERE key = ?")?;
            let stale = select.exists([key])?;
            return Ok(Self { doc, chain, name, entity: None, entity_name: None, stale });
        };
        let entity_name = Some(Heading::read(database, entity)?.readable().to_owned());
        Ok(Self { doc, chain, name: Some(name), entity: Some(entity), entity_name, stale: false })
    }
}

impl Ruled {
    pub(super) fn of(database: &Connection, line: Line, made: Option<i64>) -> Result<Self> {
        let chains = locate_all(database, line.0.references())?;
        let live = chains.iter().filter_map(|at| Some((at.entity?, &at.doc, &at.chain)));
        let live = HashSet::<_>::from_iter(live);
        let entities = HashSet::<_>::from_iter(live.iter().map(|(entity, ..)| *entity));
        let mut entity = None;
        let overridden = match &line.0 {
            Correction::Ruling(ruling) if ruling.same => entities.len() > 1,
            Correction::Ruling(_) => entities.len() < live.len(),
            Correction::Known(known) => {
                entity = entity_of(database, &known.id)?;
                entities.iter().any(|other| Some(*other) != entity)
            }
            Correction::Ignore(ignored) => is_pinned(database, &ignored.names)?,
        };
        drop(live);
        Ok(Self {
            id: line.0.id().to_owned(),
            kind: line.kind(),
            same: matches!(line.kind(), "same" | "known"),
            time: made.and_then(format_date),
            entity,
            overridden,
            stale: chains.iter().any(|chain| chain.stale),
            chains,
            line,
        })
    }

    pub(super) fn names(&self, chain: &ChainRef) -> bool {
        self.chains.iter().any(|ruled| ruled.doc == chain.doc && ruled.chain == chain.chain)
    }

    pub(super) fn chains_in(&self, entity: EntityKey) -> usize {
        self.chains.iter().filter(|ruled| ruled.entity == Some(entity)).count()
    }
}

/// Whether a known entity holds a chain with one of these names, as only a pin lets it.
fn is_pinned(database: &Connection, ignored: &[String]) -> Result<bool> {
    let mut select = database.prepare_cached(
        "SELECT 1 FROM entities, json_each(names)
         WHERE known IS NOT NULL AND value ->> 0 IN (SELECT value FROM json_each(?))",
    )?;
    Ok(select.exists([serde_json::to_string(ignored)?])?)
}
