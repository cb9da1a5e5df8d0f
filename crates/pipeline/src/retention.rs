//! The stream's time, and which documents it has left behind.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use coreflow_core::keys::DocKey;

/// So many documents must be dated at or after a time before the stream is there.
const WITNESSES: usize = 5;
/// A date that no others confirm within so many dated lines is forgotten, or a few wrong dates a
/// year would add up to five.
const PATIENCE: u64 = 10_000;
/// The time of an undated document that came before the stream had one.
const NOT_YET: i64 = i64::MAX;

/// The fifth-latest date, in seconds since 1970. It never goes back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    pub now: Option<i64>,
    dated_lines: u64,
    ahead: Vec<Witness>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Witness {
    date: i64,
    doc: u64,
    line: u64,
}

impl Clock {
    pub fn tick(&mut self, doc: DocKey, date: i64) {
        self.dated_lines += 1;
        let (doc, line) = (doc.short(), self.dated_lines);
        self.ahead.retain(|witness| witness.doc != doc && witness.line + PATIENCE > line);
        if self.now < Some(date) {
            self.ahead.push(Witness { date, doc, line });
        }
        if self.ahead.len() == WITNESSES {
            let now = self.ahead.iter().map(|witness| witness.date).min();
            self.ahead.retain(|witness| Some(witness.date) > now);
            self.now = now;
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retention {
    pub seconds: i64,
    pub clock: Clock,
}

/// The times of some of the live documents.
pub struct Window {
    pub retention: Retention,
    times: HashMap<DocKey, i64>,
    oldest_first: BTreeSet<(i64, DocKey)>,
}

impl Window {
    pub fn new(retention: Retention) -> Self {
        Self { retention, times: HashMap::new(), oldest_first: BTreeSet::new() }
    }

    pub fn has_passed(&self, time: i64) -> bool {
        let Retention { seconds, clock } = &self.retention;
        clock.now.is_some_and(|now| time < now.saturating_sub(*seconds))
    }

    /// A document without a time takes the stream's, as soon as there is one.
    pub fn insert(&mut self, doc: DocKey, time: Option<i64>) {
        let time = time.or(self.retention.clock.now).unwrap_or(NOT_YET);
        self.remove(doc);
        self.times.insert(doc, time);
        self.oldest_first.insert((time, doc));
    }

    pub fn remove(&mut self, doc: DocKey) {
        if let Some(time) = self.times.remove(&doc) {
            self.oldest_first.remove(&(time, doc));
        }
    }

    /// The documents that the clock has left behind, for the caller to remove.
    pub fn expired(&mut self) -> Vec<DocKey> {
        while self.retention.clock.now.is_some()
            && let Some(&(NOT_YET, doc)) = self.oldest_first.last()
        {
            self.insert(doc, None);
        }
        let expired = self.oldest_first.iter().take_while(|(time, _)| self.has_passed(*time));
        expired.map(|&(_, doc)| doc).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_dates_far_apart_never_move_the_clock() {
        let mut clock = Clock::default();
        for line in 0..100_000 {
            let date = if line % 3000 == 0 { i64::from(u32::MAX) } else { line };
            clock.tick(DocKey::of(&line.to_string()), date);
            assert!(clock.now <= Some(line));
        }
        assert!(clock.now > Some(99_990));
    }
}
