//! Bootstrapping (§2.3). The inner loop adds the best new heuristic until none is good enough; the
//! outer one keeps the k most reliable, and with them relabels the text for the next round.

mod classes;
mod examples;
mod foil;
mod weights;

use std::cmp::Reverse;

use self::examples::AnaphorExample;
pub use self::examples::{LabelledDiscourse, expansion};
use self::foil::{LinkCounts, Requirement, refine};
use coreflow_anaphora::cocktail::salience::SalienceWeights;
use coreflow_anaphora::cocktail::{Cocktail, LEAST_SIMILARITY};
use coreflow_anaphora::conditions::{Condition, Conditions};
use coreflow_anaphora::heuristics::{Heuristic, HeuristicClass, Heuristics};
use coreflow_anaphora::phrases::Discourse;

/// The precision that a heuristic needs, in passes from the strictest down.
const PRECISIONS: [f64; 3] = [0.8, 0.6, 0.4];

/// The right links that a new heuristic needs: the paper's "massive evidence". A seed needs fewer.
const NEW_EVIDENCE: u32 = 15;
const SEED_EVIDENCE: u32 = 2;

/// Keys seldom mark constructions, and the search for a name leaves no examples, so seeds with one
/// of these conditions stay as they are.
const FIXED: Conditions = {
    use Condition::*;
    Conditions::of(&[RepeatedName, Apposition, Title, Copula, RelativeClause, Doubling, Nameless])
};

/// New heuristics also start from each of these kinds of anaphor, with nothing else known.
const BLANKS: [(&str, Condition); 9] = [
    ("he-or-she", Condition::HeOrShe),
    ("personal", Condition::Personal),
    ("possessive", Condition::Possessive),
    ("reflexive", Condition::Reflexive),
    ("demonstrative", Condition::Demonstrative),
    ("definite", Condition::Definite),
    ("bare", Condition::Bare),
    ("indefinite", Condition::Indefinite),
    ("name", Condition::Name),
];

pub struct TrainingCorpus {
    pub labelled: Vec<LabelledDiscourse>,
    pub unlabelled: Vec<Discourse>,
}

/// One round of the outer loop. Besides the seeds, it keeps at most `keep` heuristics.
pub fn bootstrap(
    corpus: &TrainingCorpus,
    seeds: &Heuristics,
    current: &Heuristics,
    keep: usize,
) -> Heuristics {
    let mut next = current.clone();
    let discourses =
        corpus.labelled.iter().map(|document| &document.discourse).chain(&corpus.unlabelled);
    next.classes = classes::grow(&Cocktail::new(current.clone()), discourses).into();
    let cocktail = Cocktail::new(next.clone());
    let mut examples: Vec<_> =
        corpus.labelled.iter().flat_map(|document| document.examples(&cocktail)).collect();
    next.similarity = adjust_similarity(&mut examples);
    next.salience = weights::fit(&examples);
    next.salience.add(&seeds.salience);
    let weights = SalienceWeights::new(&next.salience);
    examples.iter_mut().for_each(|example| weights.rank(example.anaphor, &mut example.candidates));

    let (fixed, open): (Vec<_>, Vec<_>) =
        seeds.list.iter().cloned().partition(|seed| seed.when.has_any(FIXED));
    let mut learnt = cover(&open, examples.iter().collect());
    let is_seed = |heuristic: &Heuristic| open.iter().any(|seed| seed.name == heuristic.name);
    let mut ranked: Vec<_> =
        learnt.iter().filter(|heuristic| !is_seed(heuristic)).cloned().collect();
    ranked.sort_by_key(|heuristic| Reverse(reliability(heuristic)));
    learnt.retain(|heuristic| !ranked.iter().skip(keep).any(|weak| weak.name == heuristic.name));
    next.list = fixed.into_iter().chain(learnt).collect();
    next
}

/// Riloff and Jones's score: precision times the logarithm of the yield.
fn reliability(heuristic: &Heuristic) -> u32 {
    (1000.0 * heuristic.precision() * (heuristic.right as f32).log2()) as u32
}

/// Sets the threshold at which `similar` gains most over taking any two related nouns.
fn adjust_similarity(examples: &mut [AnaphorExample]) -> u8 {
    let tally = |threshold: u8| {
        let pairs =
            examples.iter().flat_map(|example| example.candidates.iter().zip(&example.is_right));
        LinkCounts::of(
            pairs
                .filter(|(candidate, _)| candidate.similarity >= threshold)
                .map(|(_, &is_right)| is_right),
        )
    };
    let all = tally(LEAST_SIMILARITY);
    let gains = (LEAST_SIMILARITY..=100).map(|threshold| (tally(threshold).gain(all), threshold));
    let (_, best) = gains.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((0.0, 100));
    for candidate in examples.iter_mut().flat_map(|example| &mut example.candidates) {
        candidate.conditions = candidate.conditions.without(Condition::Similar.into());
        candidate.conditions.add_if(Condition::Similar, candidate.similarity >= best);
    }
    best
}

/// The inner loop. Each heuristic is judged on the anaphors that those before it leave.
fn cover(seeds: &[Heuristic], mut examples: Vec<&AnaphorExample>) -> Vec<Heuristic> {
    let blank = |(name, kind): (&str, Condition)| Heuristic {
        name: name.to_owned(),
        class: HeuristicClass::Consistency,
        when: kind.into(),
        unless: Conditions::default(),
        right: 0,
        wrong: 0,
    };
    let starts: Vec<_> = seeds.iter().cloned().chain(BLANKS.map(blank)).collect();
    let mut list: Vec<Heuristic> = Vec::new();
    for precision in PRECISIONS {
        // A seed's first narrowing takes its place and its name.
        for seed in seeds {
            let is_listed = list.iter().any(|heuristic| heuristic.name == seed.name);
            let requirement = Requirement { precision, right: SEED_EVIDENCE };
            if let Some((heuristic, _)) =
                (!is_listed).then(|| refine(seed, &examples, requirement)).flatten()
            {
                examples.retain(|example| example.verdict(&heuristic).is_none());
                list.push(heuristic);
            }
        }
        let mut fruitful: Vec<_> = starts.iter().collect();
        loop {
            let mut proposals = Vec::new();
            fruitful.retain(|start| {
                let proposal =
                    refine(start, &examples, Requirement { precision, right: NEW_EVIDENCE });
                proposal.map(|proposal| proposals.push(proposal)).is_some()
            });
            let Some((mut best, _)) =
                proposals.into_iter().max_by(|one, other| one.1.total_cmp(&other.1))
            else {
                break;
            };
            let family = format!("{}.", best.name);
            best.name = format!(
                "{family}{}",
                1 + list.iter().filter(|known| known.name.starts_with(&family)).count()
            );
            best.class = class_of(&best);
            examples.retain(|example| example.verdict(&best).is_none());
            list.push(best);
        }
    }
    list
}

fn class_of(heuristic: &Heuristic) -> HeuristicClass {
    use Condition::*;
    if heuristic.when.has_any(Conditions::of(&[Hypernym, Meronym, Derivation])) {
        HeuristicClass::Coercion
    } else if heuristic.when.has_any(Conditions::of(&[
        SamePronoun,
        SameText,
        SameHead,
        HeadInName,
        QuotedSpeaker,
    ])) {
        HeuristicClass::Indicator
    } else {
        heuristic.class
    }
}
