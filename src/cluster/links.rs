//! How strongly the bearers of two names are tied.

use serde::{Deserialize, Serialize};

use super::bearers::{Alias, Bearer, Bearers};
use super::blocks::Likeness;
use super::rounds::{self, Fact};
use super::{CERTAIN, News, Node};
use crate::context::{Ambiguity, pair_senses};

/// Scores move in steps, so that a small change of context changes no link.
const STEP: i16 = 25;
/// The least score of a name that chains use for the other, and of a third that they use for both.
const DIRECT_CLAIM: i16 = 700;
const SHARED_CLAIM: i16 = 400;
/// With names less alike than this, one document's claim is hearsay.
const LIKELY_NAME: i16 = 450;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub tie: Tie,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tie {
    Score(i16),
    /// Rests on one chain of one document, which may be wrong.
    Hearsay {
        score: i16,
        witness: u32,
    },
    /// The two must not be one entity.
    Forbidden,
}

impl News {
    /// The links between two names' bearers, and those bearers as clusters of one: a node without
    /// links never enters the rounds.
    pub fn facts(&self, left: &Bearers, right: &Bearers, likeness: Likeness) -> Vec<(Node, Fact)> {
        let mut facts = Vec::new();
        for (one, other, tie) in self.ties(left, right, likeness) {
            let (from, to) = (one.node(), other.node());
            facts.extend(rounds::file(from, to, Link { from, to, tie }));
            facts.extend([one, other].map(|end| (end.node(), Fact::Is(end.alone.clone()))));
        }
        facts
    }

    pub(super) fn ties<'a>(
        &self,
        left: &'a Bearers,
        right: &'a Bearers,
        likeness: Likeness,
    ) -> impl Iterator<Item = (&'a Bearer, &'a Bearer, Tie)> {
        let are_full = left.known.name.fullness().min(right.known.name.fullness()) > 0;
        let ambiguity = if are_full && !matches!(likeness, Likeness::Declared) {
            left.known.ambiguity.least(right.known.ambiguity)
        } else {
            Ambiguity::default()
        };
        let faintest = self.settings.faintest_link();
        let pairs = pair_senses(&left.senses, &right.senses, ambiguity, &self.context);
        pairs.into_iter().filter_map(move |pair| {
            let (one, other) = (&left.bearers[pair.left], &right.bearers[pair.right]);
            let claim = Claim::between((left, one), (right, other));
            let fit = pair.fit
                - match likeness {
                    _ if are_full || !left.known.is_person => 0,
                    Likeness::Part(_) => lapse(one, other),
                    _ => lapse(one, other) / 2,
                };
            let tie = tie(likeness, claim, fit, faintest)?;
            Some((one, other, if often_together(one, other) { Tie::Forbidden } else { tie }))
        })
    }
}

/// What chains that use both names say.
#[derive(Clone, Copy)]
struct Claim {
    score: i16,
    /// The document, if there is only one.
    witness: Option<u32>,
}

impl Claim {
    fn between(one: (&Bearers, &Bearer), other: (&Bearers, &Bearer)) -> Option<Self> {
        let direct = [(one.1, other.0), (other.1, one.0)].map(|(bearer, claimed)| {
            bearer.alias(claimed.known.form).map(|alias| Self::of(bearer, alias, DIRECT_CLAIM))
        });
        match direct {
            [Some(forth), Some(back)] => {
                Some(Self { score: forth.score.max(back.score), witness: None })
            }
            [Some(claim), None] | [None, Some(claim)] => Some(claim),
            [None, None] if one.0.known.is_person => None,
            // Within a language, two names with one acronym are more often two bodies.
            [None, None] if one.0.known.name.lang() == other.0.known.name.lang() => None,
            [None, None] => Self::shared(one.1, other.1),
        }
    }

    /// Both use a third name, as translations use one acronym.
    fn shared(one: &Bearer, other: &Bearer) -> Option<Self> {
        let claims = one.aliases.iter().filter_map(|&alias| {
            let claims = [
                Self::of(one, alias, SHARED_CLAIM),
                Self::of(other, other.alias(alias.form)?, SHARED_CLAIM),
            ];
            let witness = claims[0].witness.or(claims[1].witness);
            Some(Self { score: claims[0].score.min(claims[1].score), witness })
        });
        claims.max_by_key(|claim| (claim.witness.is_none(), claim.score))
    }

    fn of(bearer: &Bearer, alias: Alias, base: i16) -> Self {
        let share = 200 * usize::from(alias.chains) / (bearer.documents.len() + 1);
        Self { score: base + share as i16, witness: (alias.chains == 1).then_some(alias.witness) }
    }
}

fn tie(likeness: Likeness, claim: Option<Claim>, fit: i16, faintest: i16) -> Option<Tie> {
    let by_name = match likeness {
        Likeness::Match(score) | Likeness::Part(score) => score,
        Likeness::None => 0,
        Likeness::Declared => return Some(Tie::Score(CERTAIN)),
    };
    // Two independent reasons: each removes its share of the doubt that the other leaves.
    let doubt = |score: i16| i32::from(CERTAIN - score);
    let doubt = doubt(by_name) * doubt(claim.map_or(0, |claim| claim.score)) / i32::from(CERTAIN);
    let score = (CERTAIN - doubt as i16 + fit) / STEP * STEP;
    (score >= faintest).then(|| match claim.and_then(|claim| claim.witness) {
        Some(witness) if by_name < LIKELY_NAME => Tie::Hearsay { score, witness },
        _ => Tie::Score(score),
    })
}

/// What the years between two people's documents take from a link that rests on a short name: a
/// generation later, a family name is likely to be somebody else's.
fn lapse(one: &Bearer, other: &Bearer) -> i16 {
    let years = (one.years_from(other).min(100) - 8).max(0);
    (years * 12).min(350)
}

/// Two chains of one document are two entities. One stray document parts no large senses: its
/// second chain is set apart in the end.
fn often_together(one: &Bearer, other: &Bearer) -> bool {
    let (fewer, more) = if one.documents.len() <= other.documents.len() {
        (&one.documents, &other.documents)
    } else {
        (&other.documents, &one.documents)
    };
    let shared = fewer.iter().filter(|document| more.binary_search(document).is_ok()).count();
    shared * 4 >= fewer.len()
}
