//! How strongly the senses of two names are tied.

use serde::{Deserialize, Serialize};

use super::blocks::Likeness;
use super::rounds::{self, GraphUpdate};
use super::senses::{Alias, NameSenses, Sense};
use super::{CERTAIN, News, Node};
use coreflow_context::{Ambiguity, pair_senses};

/// Scores move in steps, so that a small change of context changes no link.
const STEP: i16 = 25;
/// The least score of a name that chains use for the other, and of a third that they use for both.
const DIRECT_ALIAS: i16 = 700;
const SHARED_ALIAS: i16 = 400;
/// With names less alike than this, one document's claim is hearsay.
const LIKELY_NAME: i16 = 450;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Weight {
    Score(i16),
    /// Rests on one chain of one document, which may be wrong.
    SingleDocument {
        score: i16,
        witness: u32,
    },
    /// The two must not be one entity.
    CannotLink,
}

impl News {
    /// The links between two names' senses, and those senses as clusters of one: a node without
    /// links never enters the rounds.
    pub fn updates(
        &self,
        left: &NameSenses,
        right: &NameSenses,
        likeness: Likeness,
    ) -> Vec<(Node, GraphUpdate)> {
        let mut updates = Vec::new();
        for (one, other, weight) in self.weights(left, right, likeness) {
            let (from, to) = (one.node(), other.node());
            updates.extend(rounds::file(from, to, Edge { from, to, weight }));
            updates.extend(
                [one, other].map(|end| (end.node(), GraphUpdate::Cluster(end.alone.clone()))),
            );
        }
        updates
    }

    pub(super) fn weights<'a>(
        &self,
        left: &'a NameSenses,
        right: &'a NameSenses,
        likeness: Likeness,
    ) -> impl Iterator<Item = (&'a Sense, &'a Sense, Weight)> {
        let are_full = left.analysed.name.fullness().min(right.analysed.name.fullness()) > 0;
        let ambiguity = if are_full && !matches!(likeness, Likeness::Declared) {
            left.analysed.ambiguity.least(right.analysed.ambiguity)
        } else {
            Ambiguity::default()
        };
        let faintest = self.settings.faintest_link();
        let pairs = pair_senses(&left.grouping, &right.grouping, ambiguity, &self.context);
        pairs.into_iter().filter_map(move |pair| {
            let (one, other) = (&left.senses[pair.left], &right.senses[pair.right]);
            let evidence = AliasEvidence::between((left, one), (right, other));
            let fit = pair.fit
                - match likeness {
                    _ if are_full || !left.analysed.is_person => 0,
                    Likeness::Part(_) => lapse(one, other),
                    _ => lapse(one, other) / 2,
                };
            let weight = weight(likeness, evidence, fit, faintest)?;
            Some((one, other, if often_together(one, other) { Weight::CannotLink } else { weight }))
        })
    }
}

/// What chains that use both names say.
#[derive(Clone, Copy)]
struct AliasEvidence {
    score: i16,
    /// The document, if there is only one.
    witness: Option<u32>,
}

impl AliasEvidence {
    fn between(one: (&NameSenses, &Sense), other: (&NameSenses, &Sense)) -> Option<Self> {
        let direct = [(one.1, other.0), (other.1, one.0)].map(|(sense, claimed)| {
            sense.alias(claimed.analysed.form).map(|alias| Self::of(sense, alias, DIRECT_ALIAS))
        });
        match direct {
            [Some(forth), Some(back)] => {
                Some(Self { score: forth.score.max(back.score), witness: None })
            }
            [Some(evidence), None] | [None, Some(evidence)] => Some(evidence),
            [None, None] if one.0.analysed.is_person => None,
            // Within a language, two names with one acronym are more often two bodies.
            [None, None] if one.0.analysed.name.lang() == other.0.analysed.name.lang() => None,
            [None, None] => Self::shared(one.1, other.1),
        }
    }

    /// Both use a third name, as translations use one acronym.
    fn shared(one: &Sense, other: &Sense) -> Option<Self> {
        let evidences = one.aliases.iter().filter_map(|&alias| {
            let evidences = [
                Self::of(one, alias, SHARED_ALIAS),
                Self::of(other, other.alias(alias.form)?, SHARED_ALIAS),
            ];
            let witness = evidences[0].witness.or(evidences[1].witness);
            Some(Self { score: evidences[0].score.min(evidences[1].score), witness })
        });
        evidences.max_by_key(|evidence| (evidence.witness.is_none(), evidence.score))
    }

    fn of(sense: &Sense, alias: Alias, base: i16) -> Self {
        let share = 200 * usize::from(alias.chains) / (sense.documents.len() + 1);
        Self { score: base + share as i16, witness: (alias.chains == 1).then_some(alias.witness) }
    }
}

fn weight(
    likeness: Likeness,
    evidence: Option<AliasEvidence>,
    fit: i16,
    faintest: i16,
) -> Option<Weight> {
    let by_name = match likeness {
        Likeness::Match(score) | Likeness::Part(score) => score,
        Likeness::None => 0,
        Likeness::Declared => return Some(Weight::Score(CERTAIN)),
    };
    // Two independent reasons: each removes its share of the doubt that the other leaves.
    let doubt = |score: i16| i32::from(CERTAIN - score);
    let doubt =
        doubt(by_name) * doubt(evidence.map_or(0, |evidence| evidence.score)) / i32::from(CERTAIN);
    let score = (CERTAIN - doubt as i16 + fit) / STEP * STEP;
    (score >= faintest).then(|| match evidence.and_then(|evidence| evidence.witness) {
        Some(witness) if by_name < LIKELY_NAME => Weight::SingleDocument { score, witness },
        _ => Weight::Score(score),
    })
}

/// What the years between two people's documents take from a link that rests on a short name: a
/// generation later, a family name is likely to be somebody else's.
fn lapse(one: &Sense, other: &Sense) -> i16 {
    let years = (one.years_from(other).min(100) - 8).max(0);
    (years * 12).min(350)
}

/// Two chains of one document are two entities. One stray document parts no large senses: its
/// second chain is set apart in the end.
fn often_together(one: &Sense, other: &Sense) -> bool {
    let (fewer, more) = if one.documents.len() <= other.documents.len() {
        (&one.documents, &other.documents)
    } else {
        (&other.documents, &one.documents)
    };
    let shared = fewer.iter().filter(|document| more.binary_search(document).is_ok()).count();
    shared * 4 >= fewer.len()
}
