//! The seam for the 2000 paper's translations: under `[annotate] parallel`, documents are annotated
//! together with the others of their pair, and again whenever one of those changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use coreflow_core::body::Guessed;
use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_table::{Entry, Update};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::message::Taken;
use crate::reader::Reader;

/// So many documents of a pair are read together, by order of id. Any others are read alone.
const MOST_TOGETHER: usize = 24;

/// A document joins or leaves its pair.
#[derive(Clone, Serialize, Deserialize)]
pub struct PairUpdate {
    pub sequence: u64,
    pub document: Arc<Document>,
    /// What retention goes by.
    pub time: Option<i64>,
    pub joins: bool,
}

struct Side {
    joined: PairUpdate,
    /// Of the record that was last passed on.
    version: Option<u64>,
    was_together: bool,
}

#[derive(Default)]
pub struct Pairs(HashMap<String, BTreeMap<String, Side>>);

impl PairUpdate {
    pub fn pair(&self) -> &str {
        self.document.pair.as_deref().unwrap_or_default()
    }
}

impl Pairs {
    /// Gives the sides whose records are new or have changed.
    pub fn update(&mut self, mut updates: Vec<PairUpdate>, reader: &Reader) -> Vec<Taken> {
        updates.sort_by(|one, other| (one.pair(), one.joins).cmp(&(other.pair(), other.joins)));
        let mut taken = Vec::new();
        for updates in updates.chunk_by(|one, other| one.pair() == other.pair()) {
            let sides = self.0.entry_ref(updates[0].pair()).or_default();
            for update in updates {
                let side = Side { joined: update.clone(), version: None, was_together: false };
                sides.remove(&update.document.id);
                sides.extend(update.joins.then(|| (update.document.id.clone(), side)));
            }
            let mut all: Vec<_> = sides.values_mut().collect();
            let together = MOST_TOGETHER.min(all.len());
            let (together, others) = all.split_at_mut(together);
            read(together, true, reader, &mut taken);
            for other in
                others.chunks_mut(1).filter(|it| it[0].was_together || it[0].version.is_none())
            {
                read(other, false, reader, &mut taken);
            }
            if sides.is_empty() {
                self.0.remove(updates[0].pair());
            }
        }
        taken
    }
}

fn read(sides: &mut [&mut Side], are_together: bool, reader: &Reader, taken: &mut Vec<Taken>) {
    let mut documents: Vec<_> =
        sides.iter().map(|it| Document::clone(&it.joined.document)).collect();
    reader.dataflow.annotator.annotate_pair(&mut documents);
    for (side, document) in sides.iter_mut().zip(&documents) {
        side.was_together = are_together;
        // It was within the limits when read alone; if its pronouns carry it past them, it drops out.
        let update = reader.keep(document, Guessed::in_document(&side.joined.document));
        let mut update =
            update.unwrap_or(Update { key: DocKey::of(&document.id), entry: Entry::Absent });
        let mut version = None;
        if let Entry::Document(live) = &mut update.entry {
            (live.time, version) = (side.joined.time, Some(live.record.header.version));
        }
        if version.is_none() || std::mem::replace(&mut side.version, version) != version {
            taken.push(Taken { sequence: side.joined.sequence, update, replaces: None });
        }
    }
}
