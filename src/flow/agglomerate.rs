//! The rounds of `cluster::rounds`, unrolled. All their state is in arrangements keyed by a
//! cluster's leader, so a change reads only the clusters that it touches.

use super::Collection;
use crate::cluster::rounds::{self, Fact, Outcome, Proposal, REACH, Round};
use crate::cluster::{Cluster, Node, Settings};
use crate::shared::Shared;

pub fn agglomerate<'s>(
    facts: Collection<'s, (Node, Fact)>,
    settings: &Settings,
) -> Collection<'s, Shared<Cluster>> {
    let [early @ .., last] = Round::schedule(settings);
    let facts = early.into_iter().fold(facts, |facts, round| {
        let outcomes = grant(propose(facts.clone(), round));
        contract(facts, outcomes)
    });
    grant(propose(facts, last)).flat_map(|outcome| match outcome {
        Outcome::Formed(cluster) => Some(cluster),
        Outcome::Led(..) | Outcome::Refused(_) => None,
    })
}

/// Out: each cluster's proposal, under its leader.
fn propose<'s>(
    facts: Collection<'s, (Node, Fact)>,
    round: Round,
) -> Collection<'s, (Node, Proposal)> {
    facts.reduce_named("Propose", move |_, facts, proposal| {
        let facts = facts.iter().map(|(fact, _)| *fact);
        proposal.extend(rounds::propose(facts, round).map(|proposal| (proposal, 1)));
    })
}

/// Follows each proposal's trail, and grants together those that end at one cluster.
fn grant<'s>(proposals: Collection<'s, (Node, Proposal)>) -> Collection<'s, Outcome> {
    let steps = proposals.clone().map(|(leader, proposal)| (leader, proposal.to));
    let steps = steps.arrange_by_key_named("Steps");
    // A cluster that stays is at the end of its trail already.
    let staying = proposals.clone().filter(|(leader, proposal)| *leader == proposal.to);
    let mut trails = proposals
        .flat_map(|(leader, proposal)| (leader != proposal.to).then_some((proposal.to, proposal)));
    for _ in 1..REACH {
        trails = trails
            .arrange_by_key_named("Trails")
            .join_core(steps.clone(), |_, proposal, &next| Some((next, proposal.clone())));
    }
    let outcomes = trails.concat(staying).reduce_named("Grant", |_, proposals, outcomes| {
        let proposals: Vec<_> = proposals.iter().map(|(proposal, _)| *proposal).collect();
        outcomes.extend(rounds::grant(&proposals).into_iter().map(|outcome| (outcome, 1)));
    });
    outcomes.map(|(_, outcome)| outcome)
}

/// The facts of the next round: the new clusters, and the links that still join two of them.
fn contract<'s>(
    facts: Collection<'s, (Node, Fact)>,
    outcomes: Collection<'s, Outcome>,
) -> Collection<'s, (Node, Fact)> {
    let leaders = outcomes.clone().flat_map(|outcome| match outcome {
        Outcome::Led(before, after) => Some((before, after)),
        _ => None,
    });
    let refusals = outcomes.clone().flat_map(|outcome| match outcome {
        Outcome::Refused(link) => Some((link.from, (link.to, link))),
        _ => None,
    });
    let clusters = outcomes.flat_map(|outcome| match outcome {
        Outcome::Formed(cluster) => Some((cluster.leader(), Fact::Is(cluster))),
        _ => None,
    });
    let links = facts.flat_map(|(from, fact)| match fact {
        Fact::Leads(to, link) => Some((from, (to, link))),
        Fact::Is(_) => None,
    });

    let leaders = leaders.arrange_by_key_named("Leaders");
    links
        .concat(refusals)
        .arrange_by_key_named("LinksBySource")
        .join_core(leaders.clone(), |_, &(to, link), &from| {
            (from != to).then_some((to, (from, link)))
        })
        .arrange_by_key_named("LinksByTarget")
        .join_core(leaders, |_, &(from, link), &to| rounds::file(from, to, link))
        .concat(clusters)
}
