//! The rounds of `resolve::rounds`, unrolled. All their state is in arrangements keyed by a
//! cluster's representative, so a change reads only the clusters that it touches.

use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::trace::implementations::{ValBuilder, ValSpine};
use differential_dataflow::{AsCollection, Data};
use timely::dataflow::operators::OkErr;

use super::note::{Collection, Epoch};
use coreflow_core::shared::Shared;
use coreflow_resolve::rounds::{self, GraphUpdate, Outcome, Proposal, REACH, Round};
use coreflow_resolve::{Cluster, Node, Settings};

type Spine<Value> = ValSpine<Node, Value, Epoch, isize>;
type ByRepresentative<'s, Value> = Arranged<'s, TraceAgent<Spine<Value>>>;

pub fn agglomerate<'s>(
    updates: Collection<'s, (Node, GraphUpdate)>,
    settings: &Settings,
) -> Collection<'s, Shared<Cluster>> {
    let [early @ .., last] = Round::schedule(settings);
    let updates =
        early.into_iter().fold(updates.arrange_by_key_named("Graph"), |updates, round| {
            let outcomes = grant(gather(propose(updates.clone(), round)), round, Some);
            contract(updates, outcomes).arrange_by_key_named("Graph")
        });
    // A node that is in no cluster counts as one of its own.
    let merged = |outcome| match outcome {
        Outcome::Formed(cluster) if cluster.members.len() > 1 => Some(cluster),
        _ => None,
    };
    grant(gather(propose(updates, last)), last, merged).as_collection(|_, cluster| cluster.clone())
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

/// Files each proposal under the cluster at which its trail ends.
fn gather(proposals: ByRepresentative<'_, Proposal>) -> ByRepresentative<'_, Proposal> {
    // Most trails end at once or after one step, and only the others are arranged for the next.
    let mut trails = proposals
        .clone()
        .as_collection(|&from, proposal| (from == proposal.to, (proposal.to, proposal.clone())));
    let mut ended = Vec::new();
    for _ in 1..REACH {
        let (done, open) = trails.inner.ok_err(|((has_ended, trail), epoch, diff)| {
            if has_ended { Ok((trail, epoch, diff)) } else { Err((trail, epoch, diff)) }
        });
        ended.push(done.as_collection());
        let open = open.as_collection().arrange_by_key_named("Trails");
        trails = open.join_core(proposals.clone(), |&at, proposal, next| {
            Some((at == next.to, (next.to, proposal.clone())))
        });
    }
    trails.map(|(_, trail)| trail).concatenate(ended).arrange_by_key_named("Gathered")
}

/// Grants together the proposals that end at one cluster, and keeps some of the outcomes.
fn grant<'s, Kept: Data>(
    gathered: ByRepresentative<'s, Proposal>,
    round: Round,
    keep: fn(Outcome) -> Option<Kept>,
) -> ByRepresentative<'s, Kept> {
    gathered.reduce_abelian::<_, ValBuilder<_, _, _, _>, Spine<Kept>, _, _>(
        "Grant",
        move |_, proposals, kept| {
            let proposals: Vec<_> = proposals.iter().map(|(proposal, _)| *proposal).collect();
            let outcomes = rounds::grant(&proposals, round).into_iter();
            kept.extend(outcomes.filter_map(keep).map(|outcome| (outcome, 1)));
        },
        under_representative,
    )
}

/// The updates of the next round: the new clusters, and the links that still join two of them.
fn contract<'s>(
    updates: ByRepresentative<'s, GraphUpdate>,
    outcomes: ByRepresentative<'s, Outcome>,
) -> Collection<'s, (Node, GraphUpdate)> {
    let representatives = outcomes.clone().flat_map_ref(|_, outcome| match outcome {
        Outcome::Formed(cluster) => cluster.representatives().collect(),
        Outcome::Refused(..) => Vec::new(),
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
