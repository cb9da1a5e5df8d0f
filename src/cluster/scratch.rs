//! The steps run once over all chains, with sorting in place of arrangements.

use hashbrown::HashMap;

use super::bearers::{Bearers, Lot};
use super::links::Link;
use super::rounds::{self, Fact, Outcome, Proposal, REACH, Round};
use super::{Cluster, News, Node, Placement, Sighting, blocks};
use crate::shared::Shared;

impl News {
    pub fn resolve<'a>(
        &self,
        sightings: impl Iterator<Item = &'a Sighting>,
    ) -> (Vec<Placement>, Vec<Shared<Cluster>>) {
        let (placements, names) = self.find_bearers(sightings);
        let facts = self.find_links(&names);
        let facts = Round::schedule(&self.settings).into_iter().fold(facts, play);
        let clusters = facts.into_iter().filter_map(|(_, fact)| match fact {
            Fact::Is(cluster) => Some(cluster),
            Fact::Leads(..) => None,
        });
        (placements, clusters.collect())
    }

    pub(super) fn find_bearers<'a>(
        &self,
        sightings: impl Iterator<Item = &'a Sighting>,
    ) -> (Vec<Placement>, HashMap<u64, Shared<Bearers>>) {
        let mut chains: Vec<_> =
            sightings.map(|sighting| (sighting.name.id(), Lot::of(sighting), sighting)).collect();
        chains.sort_unstable_by_key(|&(name, lot, sighting)| (name, lot, sighting.chain));

        let (mut placements, mut names) = (Vec::new(), HashMap::new());
        for chains in chains.chunk_by(|one, other| one.0 == other.0) {
            let known = self.know(&chains[0].2.name);
            let lots = chains.chunk_by(|one, other| one.1 == other.1);
            let firsts = lots.clone().map(|copies| (copies[0].1, copies[0].2));
            let sample: Vec<_> = firsts.take(known.sample_size).collect();
            let bearers = self.bearers(&known, &sample);
            for (position, copies) in lots.enumerate() {
                let sampled = (position < sample.len()).then_some(position);
                placements.extend(copies.iter().map(|copy| bearers.place(copy.2, sampled)));
            }
            names.insert(known.id, bearers);
        }
        (placements, names)
    }

    pub(super) fn find_links(&self, names: &HashMap<u64, Shared<Bearers>>) -> Vec<(Node, Fact)> {
        let mut listings = Vec::new();
        for bearers in names.values() {
            listings.extend(self.name_listings(&bearers.known));
            listings.extend(bearers.alias_listings());
        }
        listings.sort_unstable();
        let mut candidates: Vec<_> =
            blocks::candidates(&listings, self.settings.window.0).collect();
        candidates.sort_unstable();
        candidates.dedup();

        let mut facts = Vec::new();
        for candidate in candidates {
            let (left, right) = (&names[&candidate.names.0], &names[&candidate.names.1]);
            if let Some(likeness) = self.likeness(&left.known, &right.known, candidate.by_alias) {
                facts.extend(self.facts(left, right, likeness));
            }
        }
        facts
    }
}

fn play(mut facts: Vec<(Node, Fact)>, round: Round) -> Vec<(Node, Fact)> {
    facts.sort_unstable();
    facts.dedup();
    let proposals: HashMap<Node, Proposal> = facts
        .chunk_by(|one, other| one.0 == other.0)
        .filter_map(|facts| {
            Some((facts[0].0, rounds::propose(facts.iter().map(|(_, fact)| fact), round)?))
        })
        .collect();
    let mut trails: Vec<_> = proposals
        .values()
        .map(|proposal| ((1..REACH).fold(proposal.to, |to, _| proposals[&to].to), proposal))
        .collect();
    trails.sort_unstable();

    let mut next = Vec::new();
    let mut leader_of = HashMap::new();
    let mut links: Vec<(Node, Node, Link)> = Vec::new();
    for trails in trails.chunk_by(|one, other| one.0 == other.0) {
        let gathered: Vec<_> = trails.iter().map(|(_, proposal)| *proposal).collect();
        for outcome in rounds::grant(&gathered) {
            match outcome {
                Outcome::Formed(cluster) => next.push((cluster.leader(), Fact::Is(cluster))),
                Outcome::Led(before, after) => drop(leader_of.insert(before, after)),
                Outcome::Refused(_, link) => links.push((link.from, link.to, link)),
            }
        }
    }
    links.extend(facts.into_iter().filter_map(|(from, fact)| match fact {
        Fact::Leads(to, link) => Some((from, to, link)),
        Fact::Is(_) => None,
    }));
    let refiled = |(from, to, link)| rounds::file(leader_of[&from], leader_of[&to], link);
    next.extend(links.into_iter().filter_map(refiled));
    next
}
