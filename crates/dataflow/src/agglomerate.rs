//! The rounds of `cluster::rounds`, unrolled. All their state is in arrangements keyed by a
//! cluster's representative, so a change reads only the clusters that it touches.

use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::implementations::{ValBuilder, ValSpine};

use crate::message::{Collection, Epoch};
use coreflow_cluster::rounds::{self, GraphUpdate, Outcome, Proposal, REACH, Round};
use coreflow_cluster::{Cluster, Node, Settings};
use coreflow_core::shared::Shared;

type Spine<Value> = ValSpine<Node, Value, Epoch, isize>;
type ByRepresentative<'s, Value> = Arranged<'s, TraceAgent<Spine<Value>>>;

pub fn agglomerate<'s>(
    updates: Collection<'s, (Node, GraphUpdate)>,
    settings: &Settings,
) -> Collection<'s, Shared<Cluster>> {
    let [early @ .., last] = Round::schedule(settings);
    let updates =
        early.into_iter().fold(updates.arrange_by_key_named("Graph"), |updates, round| {
            let outcomes = grant(propose(updates.clone(), round), round);
            contract(updates, outcomes).arrange_by_key_named("Graph")
        });
    grant(propose(updates, last), last).flat_map_ref(|_, outcome| match outcome {
        Outcome::Formed(cluster) => Some(cluster.clone()),
        Outcome::Led(..) | Outcome::Refused(..) => None,
    })
}

/// Each cluster's one proposal.
fn propose(
    updates: ByRepresentative<'_, GraphUpdate>,
    round: Round,
) -> ByRepresentative<'_, Proposal> {
    updates.reduce_abelian::<_, ValBuilder<_, _, _, _>, Spine<Proposal>, _, _>(
        "Propose",
        move |_, updates, proposal| {
            let updates = updates.iter().map(|(update, _)| *update);
            proposal.extend(rounds::propose(updates, round).map(|proposal| (proposal, 1)));
        },
        under_representative,
    )
}

/// Follows each proposal's trail, and grants together those that end at one cluster.
fn grant(proposals: ByRepresentative<'_, Proposal>, round: Round) -> ByRepresentative<'_, Outcome> {
    let those_that_stay = |stay: bool| {
        proposals.clone().flat_map_ref(move |representative, proposal| {
            ((*representative == proposal.to) == stay).then(|| (proposal.to, proposal.clone()))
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
        move |_, proposals, outcomes| {
            let proposals: Vec<_> = proposals.iter().map(|(proposal, _)| *proposal).collect();
            outcomes
                .extend(rounds::grant(&proposals, round).into_iter().map(|outcome| (outcome, 1)));
        },
        under_representative,
    )
}

/// The updates of the next round: the new clusters, and the links that still join two of them.
fn contract<'s>(
    updates: ByRepresentative<'s, GraphUpdate>,
    outcomes: ByRepresentative<'s, Outcome>,
) -> Collection<'s, (Node, GraphUpdate)> {
    let representatives = outcomes.clone().flat_map_ref(|_, outcome| match *outcome {
        Outcome::Led(before, after) => Some((before, after)),
        _ => None,
    });
    let representatives = representatives.arrange_by_key_named("Representatives");
    let clusters = outcomes.clone().flat_map_ref(|_, outcome| match outcome {
        Outcome::Formed(cluster) => {
            Some((cluster.representative(), GraphUpdate::Cluster(cluster.clone())))
        }
        _ => None,
    });
    let refusals = outcomes.flat_map_ref(|_, outcome| match *outcome {
        Outcome::Refused(near, link) => Some((link.to, GraphUpdate::Edge(near, link))),
        _ => None,
    });

    // Gives the near end of each link its new representative, and files the link under its far end.
    let turn = |updates: ByRepresentative<'s, GraphUpdate>| {
        updates.join_core(representatives.clone(), |_, update, &near| match *update {
            GraphUpdate::Edge(far, link) if far != near => {
                Some((far, GraphUpdate::Edge(near, link)))
            }
            _ => None,
        })
    };
    let half_turned = turn(updates).concat(refusals);
    let links =
        turn(half_turned.arrange_by_key_named("Links")).flat_map(|(from, update)| match update {
            GraphUpdate::Edge(to, link) => rounds::file(from, to, link),
            GraphUpdate::Cluster(_) => None,
        });
    links.concat(clusters)
}

type Updates<Value> = Vec<(Value, Epoch, isize)>;

fn under_representative<Value>(
    keyed: &mut Updates<(Node, Value)>,
    key: &Node,
    values: &mut Updates<Value>,
) {
    keyed.clear();
    keyed.extend(values.drain(..).map(|(value, epoch, diff)| ((*key, value), epoch, diff)));
}
