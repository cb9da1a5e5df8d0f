//! Leaving out the chains that `ignore` lines name, before anything is clustered.

use std::sync::Arc;

use coreflow_core::correction::{Correction, Reference};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::keys::DocKey;
use coreflow_names::NameKey;
use hashbrown::{HashMap, HashSet};

use crate::record::{Entry, Record, Update};

/// What screening makes of an epoch.
pub enum Screened {
    /// A document's record comes (+1) or goes (-1).
    Record(Arc<Record>, isize),
    Update(Update),
}

/// The live documents of one worker, and all the corrections that bear on ignoring.
#[derive(Default)]
pub struct Screen {
    /// Each record as it was read, and as it was passed on.
    documents: HashMap<DocKey, [Arc<Record>; 2]>,
    ignored: Ignored,
}

#[derive(Default)]
struct Ignored {
    /// With how many lines name each.
    names: HashMap<String, isize>,
    /// The names' stems as each type and language has them, made when first needed.
    stems: HashMap<(EntityType, Lang), HashSet<u64>>,
    /// By document: the references of known entities, which beat `ignore`.
    pins: HashMap<DocKey, Vec<Reference>>,
}

impl Screen {
    /// Whether every worker's screen must hear of it.
    pub fn needs(correction: &Correction) -> bool {
        match correction {
            Correction::Ignore(_) => true,
            Correction::Known(known) => !known.chains.is_empty(),
            Correction::Ruling(_) => false,
        }
    }

    /// Takes an epoch's updates, at most one for each id, and the corrections that came (+1) and
    /// went (-1). A change to the ignored names has every document looked at again.
    pub fn update(
        &mut self,
        updates: Vec<Update>,
        mut corrections: Vec<(Arc<Correction>, isize)>,
        emit: &mut dyn FnMut(Screened),
    ) {
        corrections.sort_by_key(|(_, diff)| *diff);
        let mut stale = HashSet::new();
        let mut names_changed = false;
        for (correction, diff) in &corrections {
            names_changed |= self.ignored.update(correction, *diff);
            stale.extend(correction.references().iter().map(|it| DocKey::of(&it.doc)));
        }
        if names_changed {
            stale.extend(self.documents.keys());
        }
        for mut update in updates {
            stale.remove(&update.key);
            if let Some([_, old]) = self.documents.remove(&update.key) {
                emit(Screened::Record(old, -1));
            }
            if let Entry::Document(record) = &mut update.entry {
                let screened = self.ignored.screen(update.key, record);
                let read = std::mem::replace(record, screened.clone());
                self.documents.insert(update.key, [read, screened.clone()]);
                emit(Screened::Record(screened, 1));
            }
            emit(Screened::Update(update));
        }
        for key in stale {
            let Some([read, passed]) = self.documents.get_mut(&key) else { continue };
            let screened = self.ignored.screen(key, read);
            if !Arc::ptr_eq(&screened, passed) && screened.chains != passed.chains {
                emit(Screened::Record(std::mem::replace(passed, screened.clone()), -1));
                emit(Screened::Record(screened.clone(), 1));
                let update = Update::new(0, key, Entry::Document(screened));
                emit(Screened::Update(Update { is_rescreened: true, ..update }));
            }
        }
    }
}

impl Ignored {
    /// Says whether the names changed.
    fn update(&mut self, correction: &Correction, diff: isize) -> bool {
        if let Correction::Ignore(ignored) = correction {
            for name in &ignored.names {
                let lines = self.names.entry_ref(name).or_default();
                *lines += diff;
                if *lines == 0 {
                    self.names.remove(name);
                }
            }
            self.stems.clear();
            return true;
        }
        for reference in correction.references() {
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
        }
        false
    }

    fn screen(&mut self, key: DocKey, record: &Arc<Record>) -> Arc<Record> {
        if self.names.is_empty() {
            return record.clone();
        }
        let pins = self.pins.get(&key).into_iter().flatten();
        let pinned: Vec<_> = pins.filter_map(|pin| record.position_of(pin)).collect();
        let mut kept = Vec::with_capacity(record.chains.len());
        for (position, label) in record.chains.iter().enumerate() {
            let stem = |name: &str| NameKey::new(name, &label.entity_type, record.lang).stem_form();
            let stems = self.stems.entry((label.entity_type.clone(), record.lang));
            let stems = stems.or_insert_with(|| self.names.keys().map(|name| stem(name)).collect());
            if !stems.contains(&stem(&label.name)) || pinned.contains(&position) {
                kept.push(position);
            }
        }
        if kept.len() == record.chains.len() {
            record.clone()
        } else {
            Arc::new(record.keep(&kept))
        }
    }
}
