//! What blocking loses: of one entity's names that the matcher would accept, which pairs meet.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use serde::Serialize;

use super::News;
use super::blocks;
use coreflow_names::{Spelling, Verdict};

/// Counts of pairs of distinct names.
#[derive(Default, Serialize)]
pub struct Coverage {
    pub accepted: usize,
    pub in_one_block: usize,
    /// Within a window of each other.
    pub compared: usize,
    /// Compared, or joined by a path of such pairs.
    pub connected: usize,
}

impl News {
    /// Takes each distinct name of a feed, sorted by the entity that bears it, if that is known.
    pub fn coverage(&self, names: &[(Option<&str>, Spelling)]) -> Coverage {
        let postings_of = |name: &Spelling| {
            self.name_postings(name, self.aliases.declared(name, &self.matcher).as_ref())
        };
        let listed: BTreeMap<_, _> =
            names.iter().map(|(_, name)| (name.spelling_id(), postings_of(name))).collect();
        let mut postings: Vec<_> = listed.values().flatten().copied().collect();
        postings.sort_unstable();
        let candidates = blocks::candidates(&postings, self.settings.window.0);
        let compared: HashSet<_> = candidates.map(|candidate| candidate.names).collect();

        let mut coverage = Coverage::default();
        let names: Vec<_> = names.iter().filter(|(entity, _)| entity.is_some()).collect();
        for entity in names.chunk_by(|one, other| one.0 == other.0) {
            let mut group_of: Vec<_> = (0..entity.len()).collect();
            let mut accepted = Vec::new();
            for (i, j) in (0..entity.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let [one, other] = [i, j].map(|at| self.matcher.name(&entity[at].1));
                let Verdict::Match(score) = self.matcher.compare(one, other) else {
                    continue;
                };
                if (score as i16) < self.settings.accept.0 {
                    continue;
                }
                accepted.push((i, j));
                let [one, other] = [i, j].map(|at| entity[at].1.spelling_id());
                let in_one_block = listed[&one].iter().any(|ours| {
                    let mut near = listed[&other].iter().filter(|it| it.key == ours.key);
                    near.any(|theirs| ours.meets(theirs).is_some())
                });
                coverage.in_one_block += usize::from(in_one_block);
                if compared.contains(&(one.min(other), one.max(other))) {
                    coverage.compared += 1;
                    let (gone, kept) = (group_of[i], group_of[j]);
                    group_of.iter_mut().filter(|it| **it == gone).for_each(|it| *it = kept);
                }
            }
            coverage.accepted += accepted.len();
            coverage.connected +=
                accepted.iter().filter(|&&(i, j)| group_of[i] == group_of[j]).count();
        }
        coverage
    }
}
