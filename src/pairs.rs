//! Documents that are annotated together with their translations, under `[annotate] parallel`.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::document::Document;
use crate::reader::Reader;
use crate::record::{DocKey, Entry, Record, Update};
use crate::store::Guessed;

/// So many documents of a pair are read together, by order of id. Any others are read alone.
const MOST_TOGETHER: usize = 24;

/// A document joins or leaves its pair.
#[derive(Clone, Serialize, Deserialize)]
pub struct Turn {
    pub document: Arc<Document>,
    /// What retention goes by.
    pub time: Option<i64>,
    pub joins: bool,
}

/// A half's record is withdrawn, or made anew.
pub enum Outcome {
    Withdrawn(Arc<Record>),
    Read(Update),
}

struct Half {
    turn: Turn,
    record: Option<Arc<Record>>,
    was_together: bool,
}

#[derive(Default)]
pub struct Pairs(HashMap<String, BTreeMap<String, Half>>);

impl Turn {
    pub fn pair(&self) -> &str {
        self.document.pair.as_deref().unwrap_or_default()
    }
}

impl Pairs {
    pub fn update(&mut self, mut turns: Vec<Turn>, reader: &Reader) -> Vec<Outcome> {
        turns.sort_by(|a, b| (a.pair(), a.joins).cmp(&(b.pair(), b.joins)));
        let mut outcomes = Vec::new();
        for turns in turns.chunk_by(|a, b| a.pair() == b.pair()) {
            let halves = self.0.entry_ref(turns[0].pair()).or_default();
            for turn in turns {
                let id = &turn.document.id;
                outcomes
                    .extend(halves.remove(id).and_then(|old| old.record).map(Outcome::Withdrawn));
                if turn.joins {
                    halves.insert(
                        id.clone(),
                        Half { turn: turn.clone(), record: None, was_together: false },
                    );
                }
            }
            let halves_count = halves.len();
            let mut all: Vec<_> = halves.values_mut().collect();
            let (together, others) = all.split_at_mut(MOST_TOGETHER.min(halves_count));
            read(together, true, reader, &mut outcomes);
            for other in others.chunks_mut(1) {
                if other[0].was_together || other[0].record.is_none() {
                    read(other, false, reader, &mut outcomes);
                }
            }
            if halves.is_empty() {
                self.0.remove(turns[0].pair());
            }
        }
        outcomes
    }
}

fn read(
    halves: &mut [&mut Half],
    are_together: bool,
    reader: &Reader,
    outcomes: &mut Vec<Outcome>,
) {
    let mut documents: Vec<_> =
        halves.iter().map(|half| Document::clone(&half.turn.document)).collect();
    reader.dataflow.annotator.annotate_pair(&mut documents);
    for (half, document) in halves.iter_mut().zip(&documents) {
        half.was_together = are_together;
        let guessed = Guessed::in_document(&half.turn.document);
        // It was within the limits when read alone; if its pronouns carry it past them, it drops out.
        let update = reader.keep(0, document, guessed, false);
        let update =
            update.unwrap_or_else(|_| Update::new(0, DocKey::of(&document.id), Entry::Absent));
        let record = match &update.entry {
            Entry::Document(record) => Some(record.clone()),
            _ => None,
        };
        if record.is_none() || record != half.record {
            outcomes.extend(std::mem::replace(&mut half.record, record).map(Outcome::Withdrawn));
            outcomes.push(Outcome::Read(Update { time: half.turn.time, ..update }));
        }
    }
}
