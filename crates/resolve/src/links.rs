//! How likely the senses of two names are to be one entity: the link model's second step.

use coreflow_context::{Ambiguity, pair_senses};
use coreflow_names::logistic::sigmoid;

use crate::blocks::Likeness;
use crate::edge::{Edge, SURE_NAMES, Weight};
use crate::evidence::{End, Evidence, SURE, names_logit};
use crate::rounds::{self, GraphUpdate};
use crate::senses::NameSenses;
use crate::{CERTAIN, News, Node};

/// Two names of bodies score so much only if a list has them as one.
const LISTED_NAMES: i16 = 950;
/// Scores move in steps, so that a small change of context changes no edge.
const STEP: i16 = 25;

impl News {
    /// The edges between two names' senses, and those senses as clusters of one: a node without
    /// edges never enters the rounds.
    pub fn updates(
        &self,
        left: &NameSenses,
        right: &NameSenses,
        likeness: Likeness,
    ) -> Vec<(Node, GraphUpdate)> {
        let mut updates = Vec::new();
        for (from, to, weight) in self.weights(left, right, likeness) {
            updates.extend(rounds::file(from, to, Edge { from, to, weight }));
            updates.extend(
                [(left, from), (right, to)]
                    .map(|(it, node)| (node, GraphUpdate::Cluster(it.alone(node)))),
            );
        }
        updates
    }

    pub(crate) fn weights<'a>(
        &self,
        left: &'a NameSenses,
        right: &'a NameSenses,
        likeness: Likeness,
    ) -> impl Iterator<Item = (Node, Node, Weight)> {
        let pairs = self.evidence(left, right, likeness == Likeness::Declared);
        pairs.filter_map(move |(one, other, evidence)| {
            Some((one, other, self.weigh(likeness, &evidence)?))
        })
    }

    /// The pairs of senses that their contexts allow, with what the feed says of each.
    pub(crate) fn evidence<'a>(
        &self,
        left: &'a NameSenses,
        right: &'a NameSenses,
        is_declared: bool,
    ) -> impl Iterator<Item = (Node, Node, Evidence)> + use<'a> {
        let [one, other] = [left, right].map(|it| self.matcher.name(&it.spelling));
        let are_full = left.senses[0].node.rank.is_full() && right.senses[0].node.rank.is_full();
        let ambiguity = if are_full && !is_declared {
            left.grouping.ambiguity().least(right.grouping.ambiguity())
        } else {
            Ambiguity::default()
        };
        let pairs = pair_senses(&left.grouping, &right.grouping, ambiguity, &self.context);
        pairs.into_iter().map(move |pair| {
            let one = End { spelling: &left.spelling, name: one, sense: &left.senses[pair.left] };
            let other =
                End { spelling: &right.spelling, name: other, sense: &right.senses[pair.right] };
            (one.sense.node, other.sense.node, Evidence::of(one, other, &pair))
        })
    }

    fn weigh(&self, likeness: Likeness, evidence: &Evidence) -> Option<Weight> {
        // Two chains for a body and its listed acronym are a fault of the chaining.
        let is_one_body =
            !evidence.are_people && matches!(likeness, Likeness::Match(LISTED_NAMES..));
        let names = match likeness {
            // Also where the edge would be too faint to keep: a third name may be close to both.
            _ if evidence.are_often_together && !is_one_body => return Some(Weight::CannotLink),
            Likeness::Declared => return Some(Weight::Score(CERTAIN)),
            Likeness::Match(score) | Likeness::Part(score) => names_logit(score),
            Likeness::None => names_logit(0),
        };
        let mut logit = 0.0_f32;
        evidence.describe(names, &mut |feature, value| {
            logit += self.link_weights.edges[feature as usize] * value
        });
        let logit = if evidence.rests_on_names() { logit.min(names) } else { logit };
        let score = (sigmoid(logit) * f32::from(CERTAIN)) as i16;
        let score = (score + STEP / 2) / STEP * STEP;
        // A further word, or an alias between unlike names, may come from a span over two people.
        let is_capped = evidence.are_full_people && (names < SURE || evidence.lengths_differ);
        let score = if is_capped { score.min(SURE_NAMES - STEP) } else { score };
        (score >= self.settings.faintest_link()).then(|| match evidence.only_witness(names) {
            Some(witness) => Weight::SingleDocument { score, witness: (witness >> 16) as u16 },
            None => Weight::Score(score),
        })
    }
}
