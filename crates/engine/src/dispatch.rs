//! Leaves out the ignored chains, and tells each later step what an epoch's changes mean to it.

use std::sync::Arc;

use coreflow_core::correction::{Correction, Reference, Statement};
use coreflow_core::keys::DocKey;
use coreflow_names::Spelling;
use coreflow_resolve::Record;
use coreflow_resolve::lists::{Ignored, Notice, Tables, listed_names};
use coreflow_table::{Body, Entry, Live, Update};
use hashbrown::{HashMap, HashSet};
use thin_vec::ThinVec;

use crate::message::{Chains, Taken};

#[derive(Default)]
pub struct Dispatch {
    documents: HashMap<DocKey, Chains>,
    ignored: Ignored,
    /// By document: the references of known entities, which beat `ignore`.
    pins: HashMap<DocKey, Vec<Reference>>,
    /// How many chains have each spelling, from the time that any name is listed.
    in_feed: Option<Uses>,
    listed: Uses,
    watches: isize,
}

/// By a spelling's id.
#[derive(Default)]
struct Uses(HashMap<u64, isize>);

#[derive(Default)]
pub struct Dispatched {
    /// For the table.
    pub updates: Vec<Update>,
    /// For the method: those that come (+1) and go (-1).
    pub chains: Vec<(Chains, isize)>,
    /// For the screens.
    pub notices: Vec<Notice>,
    pub texts: Vec<Body>,
}

impl Dispatch {
    pub fn new(tables: &Tables) -> Self {
        let in_feed = (!tables.names.is_empty()).then(Uses::default);
        let mut dispatch = Self { in_feed, watches: tables.has_watches.into(), ..Self::default() };
        for (name, entity_type) in &tables.ignored {
            dispatch.ignored.update(name, Some(entity_type), 1);
        }
        dispatch
    }

    /// A change to the ignored names has every document looked at again.
    pub fn take(&mut self, taken: Vec<Taken>) -> Dispatched {
        let (mut out, mut stale) = (Dispatched::default(), HashSet::new());
        for Taken { update, replaces, .. } in &taken {
            let new = if let Entry::Correction(line) = &update.entry { Some(line) } else { None };
            for (line, diff) in [(new, 1), (replaces.as_ref(), -1)] {
                line.inspect(|line| self.take_line(line, diff, &mut stale, &mut out));
            }
        }
        for Taken { mut update, .. } in taken {
            stale.remove(&update.key);
            let old = self.documents.remove(&update.key);
            if let Entry::Document(live) = &mut update.entry {
                live.ignored = self.ignored_in(&live.record);
                out.texts.extend(live.body.clone().filter(|_| self.watches > 0));
                self.send(
                    Chains { record: live.record.clone(), ignored: live.ignored.clone() },
                    1,
                    &mut out,
                );
            }
            old.into_iter().for_each(|old| self.send(old, -1, &mut out));
            out.updates.push(update);
        }
        let mut stale = Vec::from_iter(stale);
        stale.sort_unstable();
        for key in stale {
            let Some(old) = self.documents.get(&key).cloned() else { continue };
            let (record, ignored) = (old.record.clone(), self.ignored_in(&old.record));
            if ignored != old.ignored {
                self.send(Chains { record: record.clone(), ignored: ignored.clone() }, 1, &mut out);
                self.send(old, -1, &mut out);
                let live = Live { record, ignored, body: None, time: None, follows_delete: false };
                out.updates.push(Update { key, entry: Entry::Document(live) });
            }
        }
        out
    }

    fn take_line(
        &mut self,
        line: &Arc<Correction>,
        diff: isize,
        stale: &mut HashSet<DocKey>,
        out: &mut Dispatched,
    ) {
        if let Statement::Ignore(names) = &line.says {
            names.iter().for_each(|name| self.ignored.update(name, None, diff));
            if stale.len() < self.documents.len() {
                stale.extend(self.documents.keys());
            }
        }
        for reference in line.known().iter().flat_map(|known| &known.chains) {
            let doc = DocKey::of(&reference.doc);
            let pins = self.pins.entry(doc).or_default();
            if diff > 0 {
                pins.push(reference.clone());
            } else if let Some(position) = pins.iter().position(|pin| pin == reference) {
                pins.swap_remove(position);
            }
            if pins.is_empty() {
                self.pins.remove(&doc);
            }
            stale.extend(self.documents.contains_key(&doc).then_some(doc));
        }
        let names = listed_names(line);
        self.watches += diff * isize::from(line.watched().is_some() && !names.is_empty());
        if self.in_feed.is_none() && !names.is_empty() {
            let uses = self.in_feed.insert(Uses::default());
            self.documents.values().for_each(|chains| uses.count_chains(chains, 1, out));
        }
        for (name, _) in names {
            out.notices
                .extend(self.listed.count(&name, diff).then(|| Notice::Listed(name, diff > 0)));
        }
    }

    fn send(&mut self, chains: Chains, diff: isize, out: &mut Dispatched) {
        if let Some(uses) = &mut self.in_feed {
            uses.count_chains(&chains, diff, out);
        }
        if diff > 0 {
            self.documents.insert(chains.record.key, chains.clone());
        }
        out.chains.push((chains, diff));
    }

    fn ignored_in(&mut self, record: &Record) -> ThinVec<u32> {
        if self.ignored.is_empty() {
            return ThinVec::new();
        }
        let pins = self.pins.get(&record.key).into_iter().flatten();
        let pinned: Vec<_> = pins.filter_map(|pin| record.index_of(pin)).collect();
        let is_ignored = |&it: &usize| self.ignored.has(&record.names[it]) && !pinned.contains(&it);
        (0..record.names.len()).filter(is_ignored).map(|index| index as u32).collect()
    }
}

impl Uses {
    /// Says whether the spelling has come into use or gone out of it.
    fn count(&mut self, name: &Spelling, diff: isize) -> bool {
        let uses = self.0.entry(name.spelling_id()).or_default();
        *uses += diff;
        *uses == diff || *uses == 0 && self.0.remove(&name.spelling_id()).is_some()
    }

    fn count_chains(&mut self, chains: &Chains, diff: isize, out: &mut Dispatched) {
        for name in
            chains.indices().map(|it| &chains.record.names[it]).filter(|it| it.is_readable())
        {
            out.notices
                .extend(self.count(name, diff).then(|| Notice::InFeed(name.clone(), diff > 0)));
        }
    }
}
