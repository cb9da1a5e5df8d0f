//! A user's list of names, in which a name is found in any script or inflection.

use std::hash::Hash;
use std::sync::Arc;

use hashbrown::HashMap;

use coreflow_names::{Matcher, Name, NameKey, Role, Verdict};

use crate::listed::SURE;

/// How many listed names on each side are compared, under a crowded key.
const NEIGHBOURS: usize = 32;

pub struct Directory<Value> {
    matcher: Arc<Matcher>,
    entries: Vec<(Name, Value)>,
    by_form: HashMap<u64, usize>,
    by_value: HashMap<Value, Vec<usize>>,
    /// Sorted: blocking key, order within it, entry.
    postings: Vec<(u64, u64, usize)>,
}

impl<Value: Clone + Eq + Hash> Directory<Value> {
    /// Of two entries that fit a name equally well, the first is found.
    pub fn new(matcher: Arc<Matcher>, listed: Vec<(NameKey, Value)>) -> Self {
        let (mut entries, mut by_form, mut postings) = (Vec::new(), HashMap::new(), Vec::new());
        let mut by_value = HashMap::<_, Vec<_>>::new();
        for (entry, (key, value)) in listed.into_iter().enumerate() {
            let name = matcher.analyse(&key);
            by_form.entry(key.form()).or_insert(entry);
            postings.extend(peer_keys(&matcher, &name).map(|key| (key, name.order(), entry)));
            by_value.entry(value.clone()).or_default().push(entry);
            entries.push((name, value));
        }
        postings.sort_unstable();
        Self { matcher, entries, by_form, by_value, postings }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// A sure match, with its score.
    pub fn find(&self, key: &NameKey) -> Option<(&Value, u16)> {
        if self.is_empty() {
            return None;
        }
        let exact = self.by_form.get(&key.form()).map(|&entry| (entry, 1000));
        let (entry, score) = exact.or_else(|| self.closest(key))?;
        Some((&self.entries[entry].1, score))
    }

    /// The best score of a name against those listed with this value.
    pub fn score(&self, key: &NameKey, value: &Value) -> Option<(&Value, u16)> {
        let (value, entries) = self.by_value.get_key_value(value)?;
        let name = self.matcher.analyse(key);
        let score = |&entry: &usize| self.matcher.compare(&name, &self.entries[entry].0).score();
        Some((value, entries.iter().take(NEIGHBOURS).map(score).max()?))
    }

    fn closest(&self, key: &NameKey) -> Option<(usize, u16)> {
        let name = self.matcher.analyse(key);
        let near = peer_keys(&self.matcher, &name).flat_map(|key| {
            let middle = self.postings.partition_point(|other| *other < (key, name.order(), 0));
            let near = self.postings[middle.saturating_sub(NEIGHBOURS)..].iter();
            near.take(2 * NEIGHBOURS).filter(move |other| other.0 == key)
        });
        let scored = near.filter_map(|&(.., entry)| {
            match self.matcher.compare(&name, &self.entries[entry].0) {
                Verdict::Match(score) if score >= SURE => Some((u16::MAX - score, entry)),
                _ => None,
            }
        });
        scored.min().map(|(rank, entry)| (entry, u16::MAX - rank))
    }
}

fn peer_keys(matcher: &Matcher, name: &Name) -> impl Iterator<Item = u64> + use<> {
    let keys = matcher.blocking_keys(name).into_iter();
    keys.filter(|it| it.role == Role::Peer).map(|it| it.key)
}
