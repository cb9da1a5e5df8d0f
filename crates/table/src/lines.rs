//! The corrections in force, by the documents and the names that they bear on.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::keys::DocKey;
use coreflow_names::Spelling;
use coreflow_resolve::lists::{Fit, Holder, listed_names};
use hashbrown::HashSet;

use crate::delta::{Delta, LineChange};
use crate::snapshot::Line;
use crate::state::{Dirty, Table};

impl Table {
    /// Takes the line, if any, that an id now stands for.
    pub(crate) fn put_line(
        &mut self,
        key: DocKey,
        new: Option<Arc<Correction>>,
        dirty: &mut Dirty,
        delta: &mut Delta,
    ) {
        let old = self.snapshot.lines.get(&key).map(|line| line.correction.clone());
        if old.is_none() && new.is_none() {
            return;
        }
        if !self.is_restoring {
            old.inspect(|old| self.index_line(key, old, false, dirty));
            let before = self.snapshot.lines.remove(&key).map(|line| line.correction);
            let line = |correction| (key, Line { correction, made: Some(delta.time) });
            self.snapshot.lines.extend(new.clone().map(line));
            delta.lines.push(LineChange { key, before, after: new.clone() });
        }
        new.inspect(|new| self.index_line(key, new, true, dirty));
        // The line may have taken the place of an entry of a table.
        let shadowed = self.tables.entries.get(&key).map(|entry| listed_names(entry));
        dirty.listed.extend(shadowed.iter().flatten().map(|(name, _)| name.spelling_id()));
    }

    fn index_line(&mut self, key: DocKey, line: &Arc<Correction>, comes: bool, dirty: &mut Dirty) {
        let (index, names) = (&mut self.lines, listed_names(line));
        let docs = line.references().map(|reference| DocKey::of(&reference.doc));
        if comes {
            docs.for_each(|doc| _ = index.referrers.entry(doc).or_default().insert(key));
            index.holders.insert(line, &names);
            index.watches += usize::from(line.watched().is_some());
        } else {
            for doc in docs {
                let referrers = index.referrers.entry(doc).or_default();
                referrers.remove(&key);
                if referrers.is_empty() {
                    index.referrers.remove(&doc);
                }
            }
            index.holders.remove(line, &names);
            index.watches -= usize::from(line.watched().is_some());
            self.told.remove(&key);
        }
        dirty.listed.extend(names.iter().map(|(name, _)| name.spelling_id()));
        self.disturb(line, dirty);
    }

    /// Marks all that a line may have had, or will have, a part in.
    pub(crate) fn disturb(&self, line: &Correction, dirty: &mut Dirty) {
        dirty.lines.push(DocKey::of(&line.id));
        dirty.lines.extend(self.linked_through_absent(line));
        dirty.entities.extend(self.snapshot.known_entity(&line.id));
        let chains = line.references().filter_map(|reference| self.snapshot.locate(reference));
        dirty.entities.extend(chains.filter_map(|chain| self.snapshot.row(chain).entity()));
    }

    /// Two rulings bear on each other through a chain that both name, even while it is not there.
    pub(crate) fn linked_through_absent(&self, line: &Correction) -> Vec<DocKey> {
        let absent =
            line.references().filter(|it| line.is_ruling() && self.snapshot.locate(it).is_none());
        absent.flat_map(|reference| self.referrers(DocKey::of(&reference.doc))).collect()
    }

    /// To be called when a document has come, gone or changed.
    pub(crate) fn disturb_referrers(&self, doc: DocKey, dirty: &mut Dirty) {
        for key in self.referrers(doc) {
            dirty.lines.push(key);
            // A known entity's pinned chains are its context.
            let known = self.snapshot.lines.get(&key).filter(|it| it.correction.known().is_some());
            let names = known.map(|line| listed_names(&line.correction));
            dirty.listed.extend(names.iter().flatten().map(|(name, _)| name.spelling_id()));
        }
    }

    pub(crate) fn referrers(&self, doc: DocKey) -> impl Iterator<Item = DocKey> {
        self.lines.referrers.get(&doc).into_iter().flatten().copied()
    }

    pub(crate) fn add_fit(&mut self, own: u64, fit: Fit) {
        let fits = self.lines.fits.entry(own).or_default();
        if fits.iter().all(|other| other.listed.spelling_id() != fit.listed.spelling_id()) {
            fits.push(fit);
            fits.sort_by_key(|fit| (-fit.score, fit.listed.spelling_id()));
        }
    }

    /// Marks the nodes and entities with a spelling that fits a listed name that has changed. It
    /// looks at every name, but only if there is such a spelling.
    pub(crate) fn disturb_fitting(&self, dirty: &mut Dirty) {
        if dirty.listed.is_empty() {
            return;
        }
        let listed: HashSet<_> = dirty.listed.drain(..).collect();
        let is_changed = |fit: &Fit| listed.contains(&fit.listed.spelling_id());
        let fitting = self.lines.fits.iter().filter(|(_, fits)| fits.iter().any(is_changed));
        let fitting: HashSet<_> = fitting.map(|(own, _)| *own).collect();
        if fitting.is_empty() {
            return;
        }
        let fits = |spelling: &Spelling| fitting.contains(&spelling.spelling_id());
        let nodes = self.nodes.iter().filter(|(_, node)| fits(&node.spelling));
        dirty.nodes.extend(nodes.map(|(slot, _)| slot));
        for entity in self.snapshot.entities() {
            if entity.variants.all().iter().any(|variant| fits(&variant.spelling)) {
                dirty.entities.push(entity.id);
                dirty.watched.extend(&entity.chains);
            }
        }
    }

    pub fn has_watches(&self) -> bool {
        // The stored lines are indexed in the first epoch.
        let mut stored = self.snapshot.lines.values().take_while(|_| self.is_restoring);
        self.tables.has_watches
            || self.lines.watches > 0
            || stored.any(|line| line.correction.watched().is_some())
    }

    /// The best first.
    pub(crate) fn fits(&self, own: &Spelling) -> &[Fit] {
        self.lines.fits.get(&own.spelling_id()).map_or(&[], |fits| fits)
    }

    /// The watches and known entities in force that list a name.
    pub(crate) fn holders(&self, listed: &Spelling) -> impl Iterator<Item = &Holder> {
        let stands = |holder: &&Holder| {
            self.snapshot.line(&holder.line.id).is_none_or(|line| line.kind() != holder.line.kind())
        };
        self.lines
            .holders
            .of(listed)
            .iter()
            .chain(self.tables.holders.of(listed).iter().filter(stands))
    }

    /// The line with this id, or else the entry of a table.
    pub(crate) fn definition(&self, key: DocKey) -> Option<&Arc<Correction>> {
        let line = self.snapshot.lines.get(&key).map(|line| &line.correction);
        line.or_else(|| self.tables.entries.get(&key))
    }
}
