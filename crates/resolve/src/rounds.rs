//! Agglomeration in a fixed number of rounds.
//!
//! A cluster's *rank* is that of its best name: full names outrank short ones, and those in many
//! stories outrank those in few. A round has two steps:
//!
//! 1. [`propose`]: each cluster, the *source*, picks at most one linked *target* that outranks it.
//! 2. [`grant`]: the proposals that lead to one cluster are merged, best first, unless they bring
//!    conflicting names or a cannot-link together.
//!
//! So a weak node may follow a strong one but never bridges two, and a name with a hundred
//! variants gathers them in one round, where merging mutual best neighbours would take dozens.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::edge::{Edge, SURE_NAMES, Weight};
use super::{CERTAIN, Cluster, Member, Node, Settings};
use coreflow_core::shared::Shared;
use coreflow_names::Traits;

/// How many proposals in a row a round follows. Longer trails close in later rounds.
pub const REACH: usize = 3;
/// Bounds what a cluster carries, and so the cost of any one change.
const MOST_NODES: usize = 4096;
const MOST_TRAITS: usize = 256;
/// A cluster seen in more stories than this does not move on the word of one chain.
const SINGLE_DOCUMENT_STORIES: i32 = 3;
/// Names with less than one in so many of a cluster's stories are strays, and do not speak for it.
const STRAY: i32 = 8;
/// Where one side has far more stories than the other, it counts as so many times the other's.
const MOST_IMBALANCE: i32 = 4;
/// What twice the stories add to the score by which a target is chosen, and to a proposal's place in
/// the queue, so that stray names do not shut out usual ones.
const POPULARITY_PRIOR: i16 = 45;

#[derive(Clone, Copy, Debug)]
pub struct Round {
    accept: i16,
    /// The score at which a short name may attach to a full one in this round.
    attach: Option<i16>,
    is_last: bool,
}

impl Round {
    /// Sure links go first, so that doubtful ones are judged by the support of whole clusters.
    pub fn schedule(settings: &Settings) -> [Self; 2] {
        let attach = settings.attach_short_names.then_some(settings.attach.0);
        [
            Self { accept: settings.sure.0, attach: None, is_last: false },
            Self { accept: settings.accept.0, attach, is_last: true },
        ]
    }
}

/// What is known of a cluster, which is filed under its representative.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GraphUpdate {
    Cluster(Shared<Cluster>),
    /// A link to the cluster with this representative, which is the greater.
    Edge(Node, Edge),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Proposal {
    pub cluster: Shared<Cluster>,
    /// The representative of the cluster to join: its own, to stay.
    pub to: Node,
    score: i16,
    cannot_link: ThinVec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    Formed(Shared<Cluster>),
    /// Kept as a link, so that the next round proposes elsewhere; with its source's new representative.
    Refused(Node, Edge),
}

/// Files a link under the lesser of its clusters' representatives, unless it is now within one cluster.
pub fn file(from: Node, to: Node, link: Edge) -> Option<(Node, GraphUpdate)> {
    match from.cmp(&to) {
        std::cmp::Ordering::Less => Some((from, GraphUpdate::Edge(to, link))),
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => Some((
            to,
            GraphUpdate::Edge(from, Edge { from: link.to, to: link.from, weight: link.weight }),
        )),
    }
}

/// Chooses a cluster's best neighbour, from its sorted and distinct updates.
pub fn propose<'a>(
    mut updates: impl Iterator<Item = &'a GraphUpdate>,
    round: Round,
) -> Option<Proposal> {
    let GraphUpdate::Cluster(cluster) = updates.next()? else { return None };
    let representative = cluster.representative();
    let links: Vec<_> = updates
        .filter_map(|update| match update {
            GraphUpdate::Edge(to, link) => Some((*to, *link)),
            GraphUpdate::Cluster(_) => None,
        })
        .collect();

    let mut cannot_link = ThinVec::new();
    let mut best = None;
    for links in links.chunk_by(|one, other| one.0 == other.0) {
        let to = links[0].0;
        let Some(score) = support(cluster, links) else {
            cannot_link.push(to);
            continue;
        };
        let attaches = representative.rank.is_full() != to.rank.is_full();
        let least = if attaches { round.attach } else { Some(round.accept) };
        if least.is_some_and(|least| score >= least) {
            best = best.max(Some((attaches, with_popularity(score, to), to, score)));
        }
    }
    let (to, score) = best.map_or((representative, CERTAIN), |(_, _, to, score)| (to, score));
    Some(Proposal { cluster: cluster.clone(), to, score, cannot_link })
}

/// Between like scores, the better known is the likelier.
fn with_popularity(score: i16, node: Node) -> i16 {
    score + POPULARITY_PRIOR * i16::from(node.rank.doublings())
}

/// The score of a cluster's links to another, sorted by their source; `None` if the two cannot link.
///
/// It lies between the best link and the average over the cluster's nodes of their best links.
/// Short names that have attached to a full one do not count. The larger both clusters are, the more
/// stories the linked nodes must have, so that a stray name in one never draws in all of the other.
/// Only names that surely match need no such backing; a short name always does.
fn support(cluster: &Cluster, links: &[(Node, Edge)]) -> Option<i16> {
    let (representative, to) = (cluster.representative(), links[0].0);
    let counts =
        |node: Node, representative: Node| node.rank.is_full() == representative.rank.is_full();
    let counted = cluster.members.iter().filter(|member| counts(member.node, representative));
    let stories: i32 = counted.map(|member| member.node.rank.stories()).sum();

    let mut witnesses = links.iter().filter_map(|(_, link)| match link.weight {
        Weight::SingleDocument { witness, .. } => Some(witness),
        _ => None,
    });
    let first = witnesses.next();
    let trusts_one_document =
        stories <= SINGLE_DOCUMENT_STORIES || witnesses.any(|next| Some(next) != first);

    let (mut best, mut sum, mut against, mut backing) = (0, 0, 0, 0);
    for links in links.chunk_by(|one, other| one.1.from == other.1.from) {
        let from = links[0].1.from;
        if !counts(from, representative) {
            continue;
        }
        // Cannot-links to a few stray names in the other cluster are outweighed by edges to the rest.
        let [cannot_link, linked] = [true, false].map(|is_negative| {
            let links =
                links.iter().filter(|(_, link)| (link.weight == Weight::CannotLink) == is_negative);
            links.map(|(_, link)| link.to.rank.stories()).sum::<i32>()
        });
        if cannot_link * 4 >= linked {
            against += from.rank.stories();
            continue;
        }
        let scores =
            links.iter().filter(|(_, link)| counts(link.to, to)).map(|(_, link)| {
                match link.weight {
                    Weight::Score(score) => score,
                    Weight::SingleDocument { score, .. } if trusts_one_document => score,
                    Weight::SingleDocument { .. } | Weight::CannotLink => 0,
                }
            });
        let score = i32::from(scores.max().unwrap_or(0));
        best = best.max(score);
        backing += if score > 0 { from.rank.stories().min(linked) } else { 0 };
        sum += score * from.rank.stories();
    }
    let is_backed = if representative.rank.is_full() == to.rank.is_full() {
        best >= SURE_NAMES.into() || backing * STRAY >= stories.min(to.rank.stories())
    } else {
        backing * STRAY >= stories.min(MOST_IMBALANCE * to.rank.stories())
    };
    let score = if is_backed { (2 * best + sum / stories) / 3 } else { 0 };
    (against * 4 < stories).then_some(score as i16)
}

/// Grants the proposals that lead to one cluster.
pub fn grant(proposals: &[&Proposal], round: Round) -> Vec<Outcome> {
    if let [only] = proposals {
        return vec![Outcome::Formed(only.cluster.clone())];
    }
    // A trail may pass through a cluster that went elsewhere: it stands here as an empty set.
    let mut representatives: Vec<_> = proposals
        .iter()
        .flat_map(|proposal| [proposal.cluster.representative(), proposal.to])
        .collect();
    representatives.sort_unstable();
    representatives.dedup();
    let index_of =
        |representative: Node| representatives.partition_point(|other| *other < representative);
    let mut merge_sets: Vec<_> =
        representatives.iter().map(|&representative| MergeSet::empty(representative)).collect();
    let mut set_of: Vec<_> = (0..representatives.len()).collect();
    for proposal in proposals {
        merge_sets[index_of(proposal.cluster.representative())].add(proposal);
    }

    let mut outcomes = Vec::new();
    let mut queue = proposals.to_vec();
    queue.sort_unstable_by_key(|proposal| {
        let representative = proposal.cluster.representative();
        Reverse((with_popularity(proposal.score, representative), representative))
    });
    for proposal in queue {
        let (from, to) = (proposal.cluster.representative(), proposal.to);
        if outweighs_a_doubtful_target(proposal, proposals) {
            continue;
        }
        let (source, target) = (set_of[index_of(from)], set_of[index_of(to)]);
        let Ok([sources, targets]) = merge_sets.get_disjoint_mut([source, target]) else {
            continue;
        };
        // A well-attested short name may have attached to a stray full name, which must not carry it on.
        let backing = from.rank.stories().min(to.rank.stories());
        let most = [targets.most_stories, sources.most_stories];
        let stories_affected = most[0].max(most[1]).min(MOST_IMBALANCE * most[0].min(most[1]));
        let is_backed = backing * STRAY >= stories_affected;
        // The next round weighs a cannot-link against all the edges between the two.
        let must_wait =
            is_backed && targets.is_barred_from(sources) || targets.is_narrowed_by(sources);
        if must_wait && !round.is_last {
            continue;
        }
        if is_backed && targets.admits(sources) {
            for &representative in &sources.representatives {
                set_of[index_of(representative)] = target;
            }
            targets.absorb(sources, proposal.score);
        } else {
            sources.refused.push(Edge { from, to, weight: Weight::CannotLink });
        }
    }

    for set in merge_sets.into_iter().filter(|set| !set.members.is_empty()) {
        let cluster = Cluster::new(&set.members, &set.traits);
        let representative = cluster.representative();
        outcomes.extend(set.refused.into_iter().map(|link| Outcome::Refused(representative, link)));
        outcomes.push(Outcome::Formed(cluster));
    }
    outcomes
}

/// Whether a common short name proposes to a rarer full name, which itself joins a third cluster on
/// a doubtful link. "Police" must not follow a mistagged "Police John Smith" into John Smith.
fn outweighs_a_doubtful_target(source: &Proposal, proposals: &[&Proposal]) -> bool {
    let (own, target) = (source.cluster.representative().rank, source.to);
    let moves_in_doubt = |other: &&Proposal| {
        other.cluster.representative() == target && other.to != target && other.score < SURE_NAMES
    };
    !own.is_full()
        && target.rank.is_full()
        && own.stories() > target.rank.stories()
        && proposals.iter().any(moves_in_doubt)
}

/// Clusters on their way to being one.
#[derive(Default)]
struct MergeSet {
    representatives: Vec<Node>,
    members: Vec<Member>,
    traits: Vec<Traits>,
    /// The representatives that it cannot link to, each with the number of stories that say so.
    cannot_link: Vec<(Node, i32)>,
    refused: Vec<Edge>,
    /// Those of its clusters' representatives.
    stories: i32,
    /// The most that any one of them has.
    most_stories: i32,
    /// Whether a member is not its name's first sense.
    has_later_sense: bool,
}

impl MergeSet {
    fn empty(representative: Node) -> Self {
        Self { representatives: vec![representative], ..Self::default() }
    }

    fn add(&mut self, proposal: &Proposal) {
        self.members = proposal.cluster.members.to_vec();
        self.traits = proposal.cluster.traits.to_vec();
        let own = proposal.cluster.representative().rank;
        (self.stories, self.most_stories) = (own.stories(), own.stories());
        self.has_later_sense = self.members.iter().any(|member| member.node.key().sense > 0);
        self.cannot_link = proposal
            .cannot_link
            .iter()
            .map(|&other| (other, own.stories().min(other.rank.stories())))
            .collect();
    }

    fn admits(&self, sources: &Self) -> bool {
        let mut new_traits = sources.traits.iter().filter(|traits| !self.traits.contains(traits));
        self.members.len() + sources.members.len() <= MOST_NODES
            && self.traits.len() + new_traits.clone().count() <= MOST_TRAITS
            && !new_traits.any(|new| self.traits.iter().any(|traits| traits.conflicts(new)))
            && !self.is_barred_from(sources)
            && !((self.has_later_sense || sources.has_later_sense)
                && self.has_namesakes_in(sources))
    }

    /// Whether stray sources would rule out names that this set admits now, as one with a wrong
    /// gender would the usual name in another language.
    fn is_narrowed_by(&self, sources: &Self) -> bool {
        let is_new =
            |traits: &Traits| *traits != Traits::default() && !self.traits.contains(traits);
        sources.stories * STRAY <= self.stories && sources.traits.iter().any(is_new)
    }

    fn is_barred_from(&self, other: &Self) -> bool {
        self.cannot_link_to(other) || other.cannot_link_to(self)
    }

    /// Whether the other holds a cluster that this one cannot link to. A cannot-link is overruled if it
    /// rests on less than a quarter of the smaller set's stories.
    fn cannot_link_to(&self, other: &Self) -> bool {
        self.cannot_link.iter().any(|(representative, behind)| {
            other.representatives.contains(representative)
                && behind * 4 >= self.stories.min(other.stories)
        })
    }

    /// Whether the two hold other senses of the same names. Those must be no strays in the
    /// smaller set. Several senses of a surname may attach to one full name.
    fn has_namesakes_in(&self, other: &Self) -> bool {
        let is_full = |member: &&Member| member.node.rank.is_full();
        let is_named = self.members.iter().chain(&other.members).any(|member| is_full(&member));
        let [ours, theirs] = [self, other]
            .map(|set| set.members.iter().filter(move |member| !is_named || is_full(member)));
        let stories = |member: &Member| member.node.rank.stories();
        // Of two senses of a name, one at least is not the first.
        let mut parted = 0;
        for (one, other) in [(&ours, &theirs), (&theirs, &ours)] {
            for later in one.clone().filter(|member| member.node.key().sense > 0) {
                let key = later.node.key();
                let earlier = other.clone().filter(|member| {
                    member.node.key().name == key.name && member.node.key().sense < key.sense
                });
                parted += earlier.map(|earlier| stories(earlier).min(stories(later))).sum::<i32>();
            }
        }
        let lesser = ours.map(stories).sum::<i32>().min(theirs.map(stories).sum());
        parted > 0 && parted * STRAY >= lesser
    }

    fn absorb(&mut self, sources: &mut Self, score: i16) {
        let mut sources = std::mem::take(sources);
        // Otherwise two stray names with different last words could keep a large entity in two parts.
        if sources.stories * STRAY <= self.stories {
            sources.traits.iter_mut().for_each(Traits::forget_last_word);
        }
        // Of two single stories, either may be the misplaced one.
        if self.stories == 1 {
            self.members
                .iter_mut()
                .for_each(|member| member.confidence = member.confidence.min(score));
        }
        self.stories += sources.stories;
        self.most_stories = self.most_stories.max(sources.most_stories);
        self.has_later_sense |= sources.has_later_sense;
        self.representatives.extend(sources.representatives);
        self.cannot_link.extend(sources.cannot_link);
        self.refused.extend(sources.refused);
        self.members.extend(
            sources
                .members
                .into_iter()
                .map(|member| Member { confidence: member.confidence.min(score), ..member }),
        );
        for traits in sources.traits {
            if !self.traits.contains(&traits) {
                self.traits.push(traits);
            }
        }
    }
}
