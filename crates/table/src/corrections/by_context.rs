//! Sharing out chains whose names do not decide, by a rule that is found from a sample of them.
//!
//! The sample is the stories with the lowest hashes, so it is bounded and free of arrival order. It
//! seldom changes, and until it does the rule and its decisions are remembered.

use coreflow_context::Bag;
use coreflow_core::shared::digest;
use hashbrown::HashMap;

use crate::ids::At;
use crate::snapshot::Snapshot;

const SAMPLE: usize = 256;
/// All are forgotten when there are more, which only costs time.
const MOST_REMEMBERED: usize = 4096;

/// The side that a chain goes to, if any.
pub type Choice = Option<u8>;
/// Decides a context, given its position in the sample if it is there.
pub type Rule = Box<dyn Fn(&Bag, Option<usize>) -> Choice + Send>;

/// By a hash of who contends, and where.
#[derive(Default)]
pub struct ContextChoices(HashMap<u64, Choices>);

struct Choices {
    /// Of the sample and of the sides' contexts.
    fingerprint: u64,
    rule: Rule,
    decided: HashMap<At, Choice>,
}

impl ContextChoices {
    /// A choice for each chain. `sides` is a hash of all that `find_rule` reads but its sample.
    pub(super) fn decide(
        &mut self,
        [id, sides]: [u64; 2],
        (snapshot, chains): (&Snapshot, &[At]),
        find_rule: impl FnOnce(&[&Bag]) -> Rule,
    ) -> Vec<Choice> {
        let bag = |chain: At| snapshot.record(chain).bag(chain.index());
        let priority = |&chain: &At| {
            let record = snapshot.record(chain);
            (record.evidence.story, record.chain_key(chain.index()), chain)
        };
        let mut sample: Vec<_> = chains.iter().map(priority).collect();
        if sample.len() > SAMPLE {
            sample.select_nth_unstable(SAMPLE);
            sample.truncate(SAMPLE);
        }
        sample.sort_unstable();
        let fingerprint = digest(sample.iter().map(|it| it.2.number()).chain([sides]));
        let remembered = self.0.remove(&id).filter(|it| it.fingerprint == fingerprint);
        let mut known = remembered.unwrap_or_else(|| {
            let bags: Vec<_> = sample.iter().map(|it| bag(it.2)).collect();
            let rule = find_rule(&Vec::from_iter(&bags));
            let sampled = sample.iter().zip(&bags).enumerate();
            let decided = sampled.map(|(at, (it, bag))| (it.2, rule(bag, Some(at)))).collect();
            Choices { fingerprint, rule, decided }
        });
        let Choices { rule, decided, .. } = &mut known;
        let decide = |&chain: &At| *decided.entry(chain).or_insert_with(|| rule(&bag(chain), None));
        let choices = chains.iter().map(decide).collect();
        if self.0.len() >= MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.insert(id, known);
        choices
    }
}
