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

/// A side's record is withdrawn, or made anew.
pub enum Outcome {
    Withdrawn(Arc<Record>),
    Read(Update),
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
    pub fn update(&mut self, mut pair_updates: Vec<PairUpdate>, reader: &Reader) -> Vec<Outcome> {
        pair_updates.sort_by(|a, b| (a.pair(), a.joins).cmp(&(b.pair(), b.joins)));
        let mut outcomes = Vec::new();
        for pair_updates in pair_updates.chunk_by(|a, b| a.pair() == b.pair()) {
            let sides = self.0.entry_ref(pair_updates[0].pair()).or_default();
            for pair_update in pair_updates {
                let id = &pair_update.document.id;
                outcomes
                    .extend(sides.remove(id).and_then(|old| old.record).map(Outcome::Withdrawn));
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
            read(together, true, reader, &mut outcomes);
            for other in others.chunks_mut(1) {
                if other[0].was_together || other[0].record.is_none() {
                    read(other, false, reader, &mut outcomes);
                }
            }
            if sides.is_empty() {
                self.0.remove(pair_updates[0].pair());
            }
        }
        outcomes
    }
}

fn read(
    sides: &mut [&mut PairSide],
    are_together: bool,
    reader: &Reader,
    outcomes: &mut Vec<Outcome>,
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
            outcomes.extend(std::mem::replace(&mut side.record, record).map(Outcome::Withdrawn));
            outcomes.push(Outcome::Read(Update { time: side.pair_update.time, ..update }));
        }
    }
}
