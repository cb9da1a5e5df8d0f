//! The chains that fit the same known entities by name, and which of those each belongs to.

use std::collections::BTreeMap;

use coreflow_context::{Ambiguity, Anchoring, Bag, Settings};
use coreflow_core::keys::{ChainKey, DocKey};

use super::table::At;

/// How many chains are clustered around the known entities. The others go to the nearest group.
const SAMPLE: usize = 256;

/// A chain's place in the queue for the sample: its story's hash, whatever the order of arrival.
pub type Priority = (u64, ChainKey);

/// What is known of the entities that contend, in the order of their ids.
pub struct Contenders<'a> {
    pub with_context: Vec<(DocKey, Vec<Bag>)>,
    /// The first that has no context, and so cannot turn a chain away.
    pub without_context: Option<DocKey>,
    pub is_name_shared: bool,
    pub ambiguity: Ambiguity,
    pub settings: &'a Settings,
}

#[derive(Default)]
pub struct Contest {
    chains: BTreeMap<Priority, (At, Bag)>,
    undecided: Vec<Priority>,
    /// `None` if all chains must be decided anew.
    rule: Option<Rule>,
}

struct Rule {
    by_context: Option<Anchoring>,
    anchors: Vec<DocKey>,
    otherwise: Option<DocKey>,
    /// The last priority of a full sample. Later chains do not change the rule.
    threshold: Option<Priority>,
}

impl Contest {
    pub fn insert(&mut self, priority: Priority, chain: At, bag: Bag) {
        self.chains.insert(priority, (chain, bag));
        self.undecided.push(priority);
        self.notice(priority);
    }

    pub fn remove(&mut self, priority: Priority) {
        self.chains.remove(&priority);
        self.notice(priority);
    }

    pub fn chains(&self) -> impl Iterator<Item = At> {
        self.chains.values().map(|(chain, _)| *chain)
    }

    pub fn is_empty(&self) -> bool {
        self.chains.is_empty()
    }

    /// To be called when a contender has changed.
    pub fn reopen(&mut self) {
        self.rule = None;
    }

    /// The known entity, if any, of each chain for which that may have changed.
    pub fn decide<'a>(
        &mut self,
        contenders: impl FnOnce() -> Contenders<'a>,
    ) -> Vec<(At, Option<DocKey>)> {
        let undecided = std::mem::take(&mut self.undecided);
        if let Some(rule) = &self.rule {
            let chains = undecided.iter().filter_map(|priority| self.chains.get(priority));
            return chains.map(|(chain, bag)| (*chain, rule.apply(bag, None))).collect();
        }
        let Contenders {
            with_context,
            without_context: otherwise,
            is_name_shared,
            ambiguity,
            settings,
        } = contenders();
        let (anchors, contexts): (Vec<_>, Vec<_>) = with_context.into_iter().unzip();
        let by_context = (!anchors.is_empty()).then(|| {
            let sample: Vec<_> = self.chains.values().take(SAMPLE).map(|(_, bag)| bag).collect();
            Anchoring::find(&contexts, &sample, ambiguity, is_name_shared, settings)
        });
        let threshold = self.chains.keys().nth(SAMPLE - 1).copied();
        let rule = self.rule.insert(Rule { by_context, anchors, otherwise, threshold });
        let decide = |(position, (chain, bag)): (usize, &(At, Bag))| {
            (*chain, rule.apply(bag, (position < SAMPLE).then_some(position)))
        };
        self.chains.values().enumerate().map(decide).collect()
    }

    fn notice(&mut self, priority: Priority) {
        self.rule.take_if(|rule| {
            rule.by_context.is_some() && rule.threshold.is_none_or(|last| priority <= last)
        });
    }
}

impl Rule {
    fn apply(&self, bag: &Bag, sampled: Option<usize>) -> Option<DocKey> {
        let choice = self.by_context.as_ref().and_then(|anchoring| match sampled {
            Some(position) => anchoring.of_sample(position),
            None => anchoring.place(bag),
        });
        choice.map(|anchor| self.anchors[anchor]).or(self.otherwise)
    }
}
