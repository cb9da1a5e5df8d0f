//! Documents that are annotated together with their translations, under `[annotate] parallel`.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::packing::Guessed;
use crate::reader::Reader;
use crate::record::{Entry, Record, Update};
use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;

/// So many documents of a pair are read together, by order of id. Any others are read alone.
const MOST_TOGETHER: usize = 24;

/// A document joins or leaves its pair.
#[derive(Clone, Serialize, Deserialize)]
pub struct PairUpdate {
    pub document: Arc<Document>,
    /// What retention goes by.
    pub time: Option<i64>,
    pub joins: bool,
}

struct PairSide {
    pair_update: PairUpdate,
    record: Option<Arc<Record>>,
    was_together: bool,
}

#[derive(Default)]
pub struct Pairs(HashMap<String, BTreeMap<String, PairSide>>);

impl PairUpdate {
    pub fn pair(&self) -> &str {
        self.document.pair.as_deref().unwrap_or_default()
    }
}

impl Pairs {
    /// Gives the sides whose records are new or have changed.
    pub fn update(&mut self, mut pair_updates: Vec<PairUpdate>, reader: &Reader) -> Vec<Update> {
        pair_updates.sort_by(|a, b| (a.pair(), a.joins).cmp(&(b.pair(), b.joins)));
        let mut updates = Vec::new();
        for pair_updates in pair_updates.chunk_by(|a, b| a.pair() == b.pair()) {
            let sides = self.0.entry_ref(pair_updates[0].pair()).or_default();
            for pair_update in pair_updates {
                let id = &pair_update.document.id;
                sides.remove(id);
                if pair_update.joins {
                    sides.insert(
                        id.clone(),
                        PairSide {
                            pair_update: pair_update.clone(),
                            record: None,
                            was_together: false,
                        },
                    );
                }
            }
            let sides_count = sides.len();
            let mut all: Vec<_> = sides.values_mut().collect();
            let (together, others) = all.split_at_mut(MOST_TOGETHER.min(sides_count));
            read(together, true, reader, &mut updates);
            for other in others.chunks_mut(1) {
                if other[0].was_together || other[0].record.is_none() {
                    read(other, false, reader, &mut updates);
                }
            }
            if sides.is_empty() {
                self.0.remove(pair_updates[0].pair());
            }
        }
        updates
    }
}

fn read(
    sides: &mut [&mut PairSide],
    are_together: bool,
    reader: &Reader,
    updates: &mut Vec<Update>,
) {
    let mut documents: Vec<_> =
        sides.iter().map(|side| Document::clone(&side.pair_update.document)).collect();
    reader.dataflow.annotator.annotate_pair(&mut documents);
    for (side, document) in sides.iter_mut().zip(&documents) {
        side.was_together = are_together;
        let guessed = Guessed::in_document(&side.pair_update.document);
        // It was within the limits when read alone; if its pronouns carry it past them, it drops out.
        let update = reader.keep(0, document, guessed, false);
        let update =
            update.unwrap_or_else(|_| Update::new(0, DocKey::of(&document.id), Entry::Absent));
        let record = match &update.entry {
            Entry::Document(record) => Some(record.clone()),
            _ => None,
        };
        if record.is_none() || record != side.record {
            side.record = record;
            updates.push(Update { time: side.pair_update.time, ..update });
        }
    }
}
