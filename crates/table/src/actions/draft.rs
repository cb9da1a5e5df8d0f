//! From an action to the lines that carry it out.

use std::sync::Arc;

use coreflow_context::most_typical;
use coreflow_core::correction::{Correction, Label, Listed, Move, Reference, Statement};
use coreflow_core::keys::DocKey;
use coreflow_resolve::lists::Ignored;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::request::{Action, Refusal, Selection};
use crate::changes::Claim;
use crate::ids::{At, EntityId};
use crate::snapshot::Entity;
use crate::state::Table;

/// The typical chain is chosen among so many of the latest.
const MOST_WEIGHED: usize = 64;

/// A change to the lines in force.
#[derive(Default)]
pub struct Edit {
    /// Each id with what it is to stand for.
    pub lines: Vec<(String, Option<Arc<Correction>>)>,
    pub claims: Vec<Claim>,
    pub summary: Summary,
    /// The line that does already what is asked, in which case there are no others.
    pub existing: Option<String>,
}

/// What the history says of an action.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub action: String,
    /// As they were before it. That of `to` comes last.
    pub entities: Vec<Named>,
    /// Those that the user gave or chose.
    pub names: Vec<String>,
    /// How many chains the user chose.
    pub chains: usize,
    /// The correction that an undo takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Named {
    pub entity: EntityId,
    pub name: String,
    pub latin: Option<String>,
}

type Drafted<Value = ()> = Result<Value, Refusal>;

struct Draft<'a> {
    table: &'a Table,
    id: &'a str,
    edit: Edit,
}

impl Table {
    /// The edit for any action but an undo. A line that it adds has this id.
    pub fn draft(&mut self, action: &Action, id: &str) -> Drafted<Edit> {
        let mut draft = Draft { table: self, id, edit: Edit::default() };
        let kind = draft.act(action)?;
        let mut edit = draft.edit;
        edit.summary.action = kind.into();
        if matches!(action, Action::Part { .. } | Action::Move { .. } | Action::Ignore { .. }) {
            self.keep_other_lines(&mut edit);
        }
        Ok(edit)
    }

    /// Lines that refer to an entity by chains that now leave it, or are ignored, are given others.
    fn keep_other_lines(&mut self, edit: &mut Edit) {
        let moved = self.preview(edit);
        let leaving = moved.iter().filter_map(|it| Some((it.at?, it.to.is_none())));
        let leaving: HashMap<At, bool> = leaving.collect();
        let keys = leaving.keys().flat_map(|&it| self.referrers(self.snapshot.record(it).key));
        let mut lines: Vec<_> = keys.filter_map(|key| self.definition(key)).collect();
        lines.sort_unstable_by_key(|line| &line.id);
        lines.dedup_by_key(|line| &line.id);
        let replace = |references: &mut Vec<Reference>, if_moved: bool| {
            for reference in references.iter_mut() {
                let chain = self.snapshot.locate(reference);
                let is_lost =
                    |chain: &At| leaving.get(chain).is_some_and(|&ignored| ignored || if_moved);
                if let Some(other) =
                    chain.filter(is_lost).and_then(|it| self.stand_in(it, &leaving))
                {
                    *reference = self.snapshot.reference(other);
                }
            }
            let mut seen = HashSet::new();
            references.retain(|reference| seen.insert(reference.clone()));
        };
        for line in lines {
            let mut kept = Correction::clone(line);
            match &mut kept.says {
                Statement::Label(Label { chains, .. })
                | Statement::Watch(Listed { chains, .. }) => {
                    replace(chains, true);
                }
                Statement::Join(chains) => replace(chains, false),
                Statement::Move(Move { chains, from, to, .. }) => {
                    [chains, from, to].into_iter().for_each(|chains| replace(chains, false));
                }
                _ => {}
            }
            edit.lines.extend((kept != **line).then(|| (kept.id.clone(), Some(kept.into()))));
        }
    }

    /// A chain of the same entity that stays, from the same cluster if there is one.
    fn stand_in(&self, lost: At, leaving: &HashMap<At, bool>) -> Option<At> {
        let cluster = |chain: At| self.nodes[self.snapshot.row(chain).node].cluster_key();
        let entity = self.snapshot.entity(self.snapshot.row(lost).entity()?)?;
        let staying = entity.chains.iter().copied().filter(|chain| !leaving.contains_key(chain));
        let near: Vec<_> =
            staying.clone().filter(|&chain| cluster(chain) == cluster(lost)).collect();
        self.typical(near).or_else(|| self.typical(staying.collect()))
    }

    /// Of the chains that go by the commonest node among these, the one whose context is most usual.
    fn typical(&self, mut chains: Vec<At>) -> Option<At> {
        let mut counts = HashMap::<_, usize>::new();
        chains
            .iter()
            .for_each(|&chain| *counts.entry(self.snapshot.row(chain).node).or_default() += 1);
        let merit = |&chain: &At| {
            let row = self.snapshot.row(chain);
            (!row.is_apart, counts[&row.node], self.nodes[row.node].node)
        };
        let best = chains.iter().map(merit).max()?;
        chains.retain(|chain| merit(chain) == best);
        let latest = &chains[chains.len().saturating_sub(MOST_WEIGHED)..];
        let bags: Vec<_> =
            latest.iter().map(|&it| self.snapshot.record(it).bag(it.index())).collect();
        let found = self.news.as_ref().and_then(|news| most_typical(&bags, &news.context));
        Some(latest[found.unwrap_or(0)])
    }

    /// The chains that have one of these names, unless they are pinned.
    pub(super) fn chains_named(&self, names: &[String]) -> Vec<At> {
        let mut ignored = Ignored::default();
        names.iter().for_each(|name| ignored.update(name, None, 1));
        let mut chains = Vec::new();
        for entity in self.snapshot.entities() {
            if entity.variants.all().iter().any(|variant| ignored.has(&variant.spelling)) {
                let named = entity.chains.iter().filter(|&&it| ignored.has(self.snapshot.name(it)));
                chains.extend(named);
            }
        }
        let pins = self.lines_on(&chains).into_iter().filter_map(|line| line.known());
        let pins = pins.flat_map(|known| &known.chains).filter_map(|it| self.snapshot.locate(it));
        let pins: HashSet<_> = pins.collect();
        chains.retain(|chain| !pins.contains(chain));
        chains
    }

    /// The lines that refer to the documents of these chains, in the order of their ids.
    fn lines_on(&self, chains: &[At]) -> Vec<&Arc<Correction>> {
        let keys = chains.iter().flat_map(|&chain| self.referrers(self.snapshot.record(chain).key));
        let keys: HashSet<_> = keys.collect();
        let mut lines: Vec<_> = keys.into_iter().filter_map(|key| self.definition(key)).collect();
        lines.sort_unstable_by_key(|line| &line.id);
        lines
    }
}

impl<'a> Draft<'a> {
    /// Gives the action's name.
    fn act(&mut self, action: &Action) -> Drafted<&'static str> {
        let invalid = |cause: &str| Err(Refusal::Invalid(cause.into()));
        match action {
            Action::Rename { entity, name } => self.rename(*entity, name).map(|()| "rename"),
            Action::Join { entities } => self.join(entities).map(|()| "join"),
            Action::Part { entity, selection } => {
                self.take(*entity, selection, None).map(|()| "part")
            }
            Action::Move { entity, selection, to } => {
                self.take(*entity, selection, Some(*to)).map(|()| "move")
            }
            Action::Watch { entity: Some(entity), .. } => self.follow(*entity).map(|()| "watch"),
            Action::Watch { name, names, entity_type, country, .. } => {
                let mut names = self.names(name.iter().chain(names))?;
                let (entity_type, country) =
                    (entity_type.clone(), country.as_deref().map(Into::into));
                let name = names.remove(0);
                self.watch(Listed { entity_type, name, names, country, ..Listed::default() });
                Ok("watch")
            }
            Action::Unwatch { entity: None, watch: None } => invalid("give an entity or a watch"),
            Action::Unwatch { entity, watch } => {
                self.unwatch(*entity, watch.as_deref()).map(|()| "unwatch")
            }
            Action::Ignore { entity, name, names } => {
                let entity = entity.map(|entity| self.entity(entity)).transpose()?;
                let all = entity.iter().filter(|_| name.is_none() && names.is_empty());
                let all = all.flat_map(|it| it.variants.all()).map(|it| it.spelling.written());
                let names = self.names(name.iter().chain(names).map(String::as_str).chain(all))?;
                self.add(Statement::Ignore(names));
                Ok("ignore")
            }
            Action::Confirm { chains, same } => self.confirm(chains, *same).map(|()| "confirm"),
            Action::Undo { .. } => invalid("an undo needs the history"),
        }
    }

    fn rename(&mut self, id: EntityId, name: &str) -> Drafted {
        let (entity, name) = (self.entity(id)?, self.names([name])?.remove(0));
        for line in self.table.lines_on(&entity.chains) {
            if matches!(&line.says, Statement::Label(label) if self.is_held(&label.chains, id)) {
                self.edit.lines.push((line.id.clone(), None));
            }
        }
        self.add(Statement::Label(Label { name, chains: self.stand_for(&entity.chains) }));
        Ok(())
    }

    fn join(&mut self, ids: &[EntityId]) -> Drafted {
        if ids.len() < 2 || HashSet::<_>::from_iter(ids).len() < ids.len() {
            return Err(Refusal::Invalid("a join needs two or more different entities".into()));
        }
        let entities = ids.iter().map(|&id| self.entity(id)).collect::<Drafted<Vec<_>>>()?;
        let mut known = entities.iter().filter_map(|entity| entity.heading.known.as_deref());
        if let (Some(one), Some(other)) = (known.next(), known.next()) {
            return Err(Refusal::Conflict(format!(
                "the known entities {one:?} and {other:?} are never one; delete either first"
            )));
        }
        self.retire_differences(&Vec::from_iter(entities.iter().map(|entity| &*entity.chains)));
        self.add(Statement::Join(
            entities.iter().flat_map(|it| self.stand_for(&it.chains)).collect(),
        ));
        Ok(())
    }

    fn take(&mut self, id: EntityId, selection: &Selection, to: Option<EntityId>) -> Drafted {
        let (table, snapshot) = (self.table, &self.table.snapshot);
        let (source, target) = (self.entity(id)?, to.map(|to| self.entity(to)).transpose()?);
        let (chosen, stay) =
            (self.chains(&selection.chains, Some(id))?, self.chains(&selection.stay, Some(id))?);
        let rest =
            source.chains.iter().copied().filter(|chain| chosen.binary_search(chain).is_err());
        let rest: Vec<_> = rest.collect();
        let fault = match target {
            _ if chosen.is_empty() => Some("choose one or more chains"),
            _ if stay.iter().any(|it| chosen.contains(it)) => {
                Some("a chain cannot both move and stay")
            }
            None if rest.is_empty() => {
                Some("those are all of its chains, so nothing would be parted")
            }
            Some(target) if target.id == id => Some("the chains are in that entity already"),
            _ => None,
        };
        fault.map_or(Ok(()), |cause| Err(Refusal::Invalid(cause.into())))?;
        // Where the user leaves some chains of a name behind, the name alone must not decide.
        let name_of = |&chain: &At| table.nodes[snapshot.row(chain).node].spelling.spelling_id();
        let names: HashSet<_> = chosen.iter().map(name_of).collect();
        let mut by_name = HashMap::<u64, Vec<At>>::new();
        for chain in rest.iter().filter(|chain| names.contains(&name_of(chain))) {
            by_name.entry(name_of(chain)).or_default().push(*chain);
        }
        let typical = table.typical(rest.clone());
        let mut staying: Vec<_> =
            by_name.into_values().filter_map(|it| table.typical(it)).collect();
        staying.extend(stay.into_iter().chain(typical));
        staying.sort_unstable_by_key(|&chain| (Some(chain) != typical, chain));
        staying.dedup();
        let references =
            |chains: &[At]| Vec::from_iter(chains.iter().map(|&it| snapshot.reference(it)));
        let to = target.map(|target| self.stand_for(&target.chains)).unwrap_or_default();
        let (chains, from) = (references(&chosen), references(&staying));
        for (entity, chain) in [(Some(id), from.first()), (target.map(|it| it.id), to.first())] {
            let claim = |(entity, chain): (_, &Reference)| Claim { entity, chain: chain.clone() };
            self.edit.claims.extend(entity.zip(chain).map(claim));
        }
        let mut names: Vec<_> =
            chosen.iter().map(|&it| snapshot.name(it).written().to_owned()).collect();
        names.sort_unstable();
        names.dedup();
        (self.edit.summary.names, self.edit.summary.chains) = (names, chosen.len());
        self.unpin(&chosen);
        self.retire_differences(&[&chosen, target.map_or(&[], |target| &target.chains)]);
        self.add(Statement::Move(Move { chains, from, to, only: selection.only }));
        Ok(())
    }

    fn follow(&mut self, id: EntityId) -> Drafted {
        let entity = self.entity(id)?;
        let follows = |line: &&Arc<Correction>| matches!(&line.says, Statement::Watch(watch) if self.is_held(&watch.chains, id));
        match self.table.lines_on(&entity.chains).into_iter().find(follows) {
            Some(line) => self.edit.existing = Some(line.id.clone()),
            None => self.add(Statement::Watch(Listed {
                chains: self.stand_for(&entity.chains),
                ..Listed::default()
            })),
        }
        Ok(())
    }

    fn watch(&mut self, listed: Listed) {
        let (says, mut lines) = (Statement::Watch(listed), self.table.snapshot.lines.values());
        match lines.find(|line| line.correction.says == says) {
            Some(line) => self.edit.existing = Some(line.correction.id.clone()),
            None => self.add(says),
        }
    }

    fn unwatch(&mut self, entity: Option<EntityId>, watch: Option<&str>) -> Drafted {
        let mut ids = Vec::from_iter(watch);
        if let Some(entity) =
            entity.map(|id| self.entity(id)).transpose()?.filter(|_| ids.is_empty())
        {
            let follows = |line: &&Arc<Correction>| matches!(&line.says, Statement::Watch(watch) if self.is_held(&watch.chains, entity.id));
            ids.extend(
                self.table.lines_on(&entity.chains).into_iter().filter(follows).map(|it| &*it.id),
            );
            ids.extend(entity.heading.watch.as_deref().filter(|best| !ids.contains(best)));
        }
        if ids.is_empty() {
            return Err(Refusal::Conflict("nobody watches it".into()));
        }
        for id in ids {
            let line =
                self.table.definition(DocKey::of(id)).filter(|line| line.watched().is_some());
            let line = line.ok_or_else(|| Refusal::Missing(format!("there is no watch {id:?}")))?;
            self.edit.summary.names.extend(line.names().first().map(|name| (*name).to_owned()));
            let unwatched = line.known().map(|known| Listed { watch: false, ..known.clone() });
            if unwatched.is_none() && self.table.snapshot.line(id).is_none() {
                return Err(Refusal::Conflict(format!(
                    "{id:?} is on the watchlist; take it off there"
                )));
            }
            let line = unwatched.map(|it| Correction { id: id.into(), says: Statement::Known(it) });
            self.edit.lines.push((id.into(), line.map(Arc::new)));
        }
        Ok(())
    }

    fn confirm(&mut self, references: &[Reference], same: bool) -> Drafted {
        let (snapshot, chains) = (&self.table.snapshot, self.chains(references, None)?);
        let mut entities: Vec<_> =
            chains.iter().filter_map(|&it| snapshot.row(it).entity()).collect();
        entities.sort_unstable();
        entities.dedup();
        if chains.len() < 2 {
            return Err(Refusal::Invalid("give two or more chains".into()));
        } else if entities.len() != if same { 1 } else { chains.len() } {
            let now = if same { "are no longer one entity" } else { "are no longer apart" };
            return Err(Refusal::Conflict(format!("these chains {now}")));
        }
        entities.into_iter().try_for_each(|id| self.entity(id).map(drop))?;
        self.edit.summary.names =
            chains.iter().map(|&it| snapshot.name(it).written().into()).collect();
        let chains = chains.into_iter().map(|chain| snapshot.reference(chain)).collect();
        self.add(if same { Statement::Same(chains) } else { Statement::Different(chains) });
        Ok(())
    }

    /// A pin would hold a chain where it is.
    fn unpin(&mut self, chains: &[At]) {
        for line in self.table.lines_on(chains) {
            let Some(mut known) = line.known().cloned() else { continue };
            let moves = |it: &Reference| {
                self.table.snapshot.locate(it).is_some_and(|it| chains.contains(&it))
            };
            if known.chains.extract_if(.., |it| moves(it)).count() > 0 {
                let says = Statement::Known(known);
                self.edit
                    .lines
                    .push((line.id.clone(), Some(Correction { id: line.id.clone(), says }.into())));
            }
        }
    }

    /// Deletes the `different` rulings that would keep these sorted sets of chains apart.
    fn retire_differences(&mut self, sides: &[&[At]]) {
        for line in self.table.lines_on(&sides.concat()) {
            let Statement::Different(references) = &line.says else { continue };
            let chains = references.iter().filter_map(|it| self.table.snapshot.locate(it));
            let side_of =
                |chain: At| sides.iter().position(|side| side.binary_search(&chain).is_ok());
            if HashSet::<_>::from_iter(chains.filter_map(side_of)).len() > 1 {
                self.edit.lines.push((line.id.clone(), None));
            }
        }
    }

    fn add(&mut self, says: Statement) {
        self.edit
            .lines
            .push((self.id.into(), Some(Correction { id: self.id.into(), says }.into())));
    }

    /// Also notes it as one that the action names.
    fn entity(&mut self, id: EntityId) -> Drafted<&'a Entity> {
        let entity = self.table.snapshot.entity(id).ok_or_else(|| {
            match id.0 <= self.table.snapshot.last_entity {
                true => Refusal::Conflict(format!(
                    "{id} has been merged into another entity, or has ended"
                )),
                false => Refusal::Missing(format!("there is no entity {id}")),
            }
        })?;
        let (name, latin) =
            (entity.heading.name.to_string(), entity.heading.latin.as_deref().map(Into::into));
        self.edit.summary.entities.push(Named { entity: id, name, latin });
        Ok(entity)
    }

    /// Sorted and distinct. Each must be in the entity, if one is given.
    fn chains(&self, references: &[Reference], entity: Option<EntityId>) -> Drafted<Vec<At>> {
        let snapshot = &self.table.snapshot;
        let locate = |reference: &Reference| {
            let Reference { doc, chain, .. } = reference;
            let found = snapshot.locate(reference);
            let found = found
                .ok_or_else(|| Refusal::Conflict(format!("{doc:?} has no chain {chain:?}")))?;
            match entity.filter(|entity| snapshot.row(found).entity() != Some(*entity)) {
                Some(entity) => {
                    Err(Refusal::Conflict(format!("chain {chain:?} of {doc:?} is not in {entity}")))
                }
                None => Ok(found),
            }
        };
        let mut chains = references.iter().map(locate).collect::<Drafted<Vec<_>>>()?;
        chains.sort_unstable();
        chains.dedup();
        Ok(chains)
    }

    /// One or more, trimmed and distinct.
    fn names(&mut self, given: impl IntoIterator<Item = impl AsRef<str>>) -> Drafted<Vec<String>> {
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        for name in given.into_iter().map(|name| name.as_ref().trim().to_owned()) {
            coreflow_formats::input::check_name(&name)
                .map_err(|it| Refusal::Invalid(it.to_string()))?;
            names.extend(seen.insert(name.clone()).then_some(name));
        }
        self.edit.summary.names.clone_from(&names);
        if names.is_empty() {
            Err(Refusal::Invalid("give a name or an entity".into()))
        } else {
            Ok(names)
        }
    }

    /// The typical chain, and a second of its node in case its document is deleted.
    fn stand_for(&self, chains: &[At]) -> Vec<Reference> {
        let snapshot = &self.table.snapshot;
        let first = self.table.typical(chains.into());
        let is_twin = |&chain: &At| {
            first.is_some_and(|first| {
                first != chain && snapshot.row(first).node == snapshot.row(chain).node
            })
        };
        let second = self.table.typical(chains.iter().copied().filter(is_twin).collect());
        first.into_iter().chain(second).map(|chain| snapshot.reference(chain)).collect()
    }

    fn is_held(&self, chains: &[Reference], entity: EntityId) -> bool {
        self.table.snapshot.holder(chains) == Some(entity)
    }
}
