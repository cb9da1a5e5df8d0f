//! The rounds of `cluster::rounds`, unrolled. All their state is in arrangements keyed by a
//! cluster's leader, so a change reads only the clusters that it touches.

use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::implementations::{ValBuilder, ValSpine};

use super::{Collection, Epoch};
use crate::cluster::rounds::{self, Fact, Outcome, Proposal, REACH, Round};
use crate::cluster::{Cluster, Node, Settings};
use crate::shared::Shared;

type Spine<Value> = ValSpine<Node, Value, Epoch, isize>;
type ByLeader<'s, Value> = Arranged<'s, TraceAgent<Spine<Value>>>;

pub fn agglomerate<'s>(
    facts: Collection<'s, (Node, Fact)>,
    settings: &Settings,
) -> Collection<'s, Shared<Cluster>> {
    let [early @ .., last] = Round::schedule(settings);
    let facts = early.into_iter().fold(facts.arrange_by_key_named("Facts"), |facts, round| {
        let outcomes = grant(propose(facts.clone(), round));
        contract(facts, outcomes).arrange_by_key_named("Facts")
    });
    grant(propose(facts, last)).flat_map_ref(|_, outcome| match outcome {
        Outcome::Formed(cluster) => Some(cluster.clone()),
        Outcome::Led(..) | Outcome::Refused(..) => None,
    })
}

/// Each cluster's one proposal.
fn propose(facts: ByLeader<'_, Fact>, round: Round) -> ByLeader<'_, Proposal> {
    facts.reduce_abelian::<_, ValBuilder<_, _, _, _>, Spine<Proposal>, _, _>(
        "Propose",
        move |_, facts, proposal| {
            let facts = facts.iter().map(|(fact, _)| *fact);
            proposal.extend(rounds::propose(facts, round).map(|proposal| (proposal, 1)));
        },
        under_leader,
    )
}

/// Follows each proposal's trail, and grants together those that end at one cluster.
fn grant(proposals: ByLeader<'_, Proposal>) -> ByLeader<'_, Outcome> {
    let those_that_stay = |stay: bool| {
        proposals.clone().flat_map_ref(move |leader, proposal| {
            ((*leader == proposal.to) == stay).then(|| (proposal.to, proposal.clone()))
        })
    };
    let trails = (1..REACH).fold(those_that_stay(false), |trails, _| {
        let trails = trails.arrange_by_key_named("Trails");
        trails.join_core(proposals.clone(), |_, proposal, next| Some((next.to, proposal.clone())))
    });
    // A cluster that stays is at the end of its trail already.
    let gathered = trails.concat(those_that_stay(true)).arrange_by_key_named("Gathered");
    gathered.reduce_abelian::<_, ValBuilder<_, _, _, _>, Spine<Outcome>, _, _>(
        "Grant",
        |_, proposals, outcomes| {
            let proposals: Vec<_> = proposals.iter().map(|(proposal, _)| *proposal).collect();
            outcomes.extend(rounds::grant(&proposals).into_iter().map(|outcome| (outcome, 1)));
        },
        under_leader,
    )
}

/// The facts of the next round: the new clusters, and the links that still join two of them.
fn contract<'s>(
    facts: ByLeader<'s, Fact>,
    outcomes: ByLeader<'s, Outcome>,
) -> Collection<'s, (Node, Fact)> {
    let leaders = outcomes.clone().flat_map_ref(|_, outcome| match *outcome {
        Outcome::Led(before, after) => Some((before, after)),
        _ => None,
    });
    let leaders = leaders.arrange_by_key_named("Leaders");
    let clusters = outcomes.clone().flat_map_ref(|_, outcome| match outcome {
        Outcome::Formed(cluster) => Some((cluster.leader(), Fact::Is(cluster.clone()))),
        _ => None,
    });
    let refusals = outcomes.flat_map_ref(|_, outcome| match *outcome {
        Outcome::Refused(near, link) => Some((link.to, Fact::Leads(near, link))),
        _ => None,
    });

    // Gives the near end of each link its new leader, and files the link under its far end.
    let turn = |facts: ByLeader<'s, Fact>| {
        facts.join_core(leaders.clone(), |_, fact, &near| match *fact {
            Fact::Leads(far, link) if far != near => Some((far, Fact::Leads(near, link))),
            _ => None,
        })
    };
    let half_turned = turn(facts).concat(refusals);
    let links =
        turn(half_turned.arrange_by_key_named("Links")).flat_map(|(from, fact)| match fact {
            Fact::Leads(to, link) => rounds::file(from, to, link),
            Fact::Is(_) => None,
        });
    links.concat(clusters)
}

type Updates<Value> = Vec<(Value, Epoch, isize)>;

fn under_leader<Value>(
    keyed: &mut Updates<(Node, Value)>,
    key: &Node,
    values: &mut Updates<Value>,
) {
    keyed.clear();
    keyed.extend(values.drain(..).map(|(value, epoch, diff)| ((*key, value), epoch, diff)));
}
