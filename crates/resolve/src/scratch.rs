//! The steps run once over all chains, with sorting in place of arrangements.

use hashbrown::HashMap;

use super::edge::Edge;
use super::rounds::{self, GraphUpdate, Outcome, Proposal, REACH, Round};
use super::senses::NameSenses;
use super::{Cluster, NamedChain, News, Node, Placement, blocks};
use coreflow_core::shared::Shared;

impl News {
    pub fn resolve(&self, chains: &[NamedChain]) -> (Vec<Placement>, Vec<Shared<Cluster>>) {
        let (placements, names) = self.find_senses(chains);
        let updates = self.find_links(&names);
        let updates = Round::schedule(&self.settings).into_iter().fold(updates, play);
        let clusters = updates.into_iter().filter_map(|(_, update)| match update {
            GraphUpdate::Cluster(cluster) => Some(cluster),
            GraphUpdate::Edge(..) => None,
        });
        (placements, clusters.collect())
    }

    pub(super) fn find_senses(
        &self,
        chains: &[NamedChain],
    ) -> (Vec<Placement>, HashMap<u64, Shared<NameSenses>>) {
        let keyed = chains.iter().map(|it| ((it.name().id(), it.record.evidence.story), it));
        let mut chains: Vec<_> = keyed.collect();
        chains.sort_unstable_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| one.1.key().cmp(&other.1.key()))
        });
        let (mut placements, mut names) = (Vec::new(), HashMap::new());
        for chains in chains.chunk_by(|one, other| one.0.0 == other.0.0) {
            let stories = chains.chunk_by(|one, other| one.0 == other.0);
            let firsts = stories.clone().map(|copies| copies[0].1);
            let Some(usual) = self.usual_name(firsts.clone().map(NamedChain::name)) else {
                continue;
            };
            let sampled = firsts.take(self.sample_size(usual, None));
            let sample: Vec<_> = sampled.map(|it| (&*it.record, it.index)).collect();
            let senses = self.senses(usual, &sample);
            let chains = stories
                .enumerate()
                .flat_map(|(at, copies)| copies.iter().map(move |it| (at, it.1)));
            let chains = chains.map(|(position, chain)| {
                let sampled = (position < sample.len()).then_some(position);
                (chain.key(), senses.sense_of(|| chain.record.bag(chain.index), sampled))
            });
            senses.place(chains, &mut placements);
            names.insert(senses.id(), senses);
        }
        (placements, names)
    }

    /// Sorted and distinct.
    pub(super) fn candidates(
        &self,
        names: &HashMap<u64, Shared<NameSenses>>,
    ) -> Vec<blocks::Candidate> {
        let mut postings: Vec<_> = names.values().flat_map(|name| self.postings(name)).collect();
        postings.sort_unstable();
        let mut candidates: Vec<_> =
            blocks::candidates(&postings, self.settings.window.0).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    pub(super) fn find_links(
        &self,
        names: &HashMap<u64, Shared<NameSenses>>,
    ) -> Vec<(Node, GraphUpdate)> {
        let mut updates = Vec::new();
        for candidate in self.candidates(names) {
            let (left, right) = (&names[&candidate.names.0], &names[&candidate.names.1]);
            if let Some(likeness) = self.likeness(left, right, candidate.by_alias) {
                updates.extend(self.updates(left, right, likeness));
            }
        }
        updates
    }
}

pub(crate) fn play(
    mut updates: Vec<(Node, GraphUpdate)>,
    round: Round,
) -> Vec<(Node, GraphUpdate)> {
    updates.sort_unstable();
    updates.dedup();
    let proposals: HashMap<Node, Proposal> = updates
        .chunk_by(|one, other| one.0 == other.0)
        .filter_map(|updates| {
            Some((updates[0].0, rounds::propose(updates.iter().map(|(_, update)| update), round)?))
        })
        .collect();
    let mut trails: Vec<_> = proposals
        .values()
        .map(|proposal| ((1..REACH).fold(proposal.to, |to, _| proposals[&to].to), proposal))
        .collect();
    trails.sort_unstable();

    let mut next = Vec::new();
    let mut representative_of = HashMap::new();
    let mut links: Vec<(Node, Node, Edge)> = Vec::new();
    for trails in trails.chunk_by(|one, other| one.0 == other.0) {
        let gathered: Vec<_> = trails.iter().map(|(_, proposal)| *proposal).collect();
        for outcome in rounds::grant(&gathered, round) {
            match outcome {
                Outcome::Formed(cluster) => {
                    representative_of.extend(cluster.representatives());
                    next.push((cluster.representative(), GraphUpdate::Cluster(cluster)))
                }
                Outcome::Refused(_, link) => links.push((link.from, link.to, link)),
            }
        }
    }
    links.extend(updates.into_iter().filter_map(|(from, update)| match update {
        GraphUpdate::Edge(to, link) => Some((from, to, link)),
        GraphUpdate::Cluster(_) => None,
    }));
    let refiled =
        |(from, to, link)| rounds::file(representative_of[&from], representative_of[&to], link);
    next.extend(links.into_iter().filter_map(refiled));
    next
}
