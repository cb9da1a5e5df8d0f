//! COCKTAIL: each anaphor takes the closest antecedent that its first applicable heuristic allows.

mod evidence;
mod link;
mod partial_chains;
pub mod salience;
mod search;

use self::evidence::CandidateFilter;
pub use self::evidence::LEAST_SIMILARITY;
pub use self::link::{AnaphoricLink, Antecedent};
pub use self::partial_chains::PartialChains;
use self::salience::SalienceWeights;
use self::search::{AntecedentIndex, is_inner_noun};
use super::conditions::{Condition, Conditions};
use super::heuristics::{Heuristic, Heuristics};
use super::phrases::{Discourse, PhraseForm};

/// The priority of a construction, which keys do not mark and training therefore cannot measure.
const CONSTRUCTION_PRIORITY: f32 = 0.85;

pub struct Cocktail {
    pub heuristics: Heuristics,
    weights: SalienceWeights,
}

impl Cocktail {
    pub fn new(heuristics: Heuristics) -> Self {
        Self { weights: SalienceWeights::new(&heuristics.salience), heuristics }
    }

    pub fn resolve(&self, discourse: &Discourse) -> Vec<AnaphoricLink> {
        self.resolve_with(discourse, |_, _, link| link)
    }

    /// `review` sees each anaphor with its candidates and the link found, and has the last word.
    pub fn resolve_with(
        &self,
        discourse: &Discourse,
        mut review: impl FnMut(usize, &[Antecedent], Option<AnaphoricLink>) -> Option<AnaphoricLink>,
    ) -> Vec<AnaphoricLink> {
        let mut partial_chains = PartialChains::new(&discourse.phrases);
        let mut links = self.constructions(discourse);
        links =
            links.into_iter().filter_map(|link| review(link.anaphor, &[], Some(link))).collect();
        links.retain(|link| partial_chains.join(link.anaphor, link.antecedent));
        let mut is_in_construction = vec![false; discourse.phrases.len()];
        links.iter().for_each(|link| is_in_construction[link.anaphor] = true);
        let links_adjuncts = self.heuristics.list.iter().any(Heuristic::links_adjuncts);
        let mut index = AntecedentIndex::default();
        for (anaphor, phrase) in discourse.phrases.iter().enumerate() {
            let is_open = !is_in_construction[anaphor]
                && partial_chains.of(anaphor).first_noun >= anaphor
                && !matches!(phrase.form, PhraseForm::Verb | PhraseForm::Relative)
                && (links_adjuncts || !is_inner_noun(phrase));
            if is_open {
                let filter =
                    CandidateFilter::new(discourse, &partial_chains, &self.heuristics, anaphor);
                let mut candidates =
                    filter.describe(&index.candidates(discourse, anaphor, filter.ahead()));
                if !candidates.is_empty() {
                    self.weights.rank(phrase.as_anaphor, &mut candidates);
                }
                let found = self.choose(anaphor, &candidates);
                let found = review(anaphor, &candidates, found);
                if let Some(link) =
                    found.filter(|link| partial_chains.join(anaphor, link.antecedent))
                {
                    links.push(link);
                    let named = self.find_name(discourse, &partial_chains, anaphor, candidates);
                    links
                        .extend(named.filter(|link| partial_chains.join(anaphor, link.antecedent)));
                }
            }
            index.insert(discourse, anaphor);
        }
        links
    }

    /// Constructions come first, so that a search knows all the names of a chain and its descriptions.
    fn constructions(&self, discourse: &Discourse) -> Vec<AnaphoricLink> {
        let phrases = discourse.phrases.iter().enumerate();
        let constructions = phrases.flat_map(|(anaphor, phrase)| {
            phrase.constructions.iter().map(move |&tie| (anaphor, tie))
        });
        let mut constructions: Vec<_> = constructions.collect();
        constructions.sort_by_key(|&(_, (construction, _))| construction);
        let link = |(anaphor, (construction, antecedent)): (usize, (Condition, usize))| {
            let conditions = discourse.phrases[anaphor].as_anaphor
                | discourse.phrases[antecedent].as_antecedent
                | construction;
            let mut heuristics =
                self.heuristics.list.iter().filter(|heuristic| heuristic.when.has(construction));
            let heuristic = heuristics.find(|heuristic| heuristic.allows(conditions))?;
            Some(AnaphoricLink {
                anaphor,
                antecedent,
                heuristic: heuristic.name.clone(),
                construction: Some(construction),
                priority: CONSTRUCTION_PRIORITY,
            })
        };
        constructions.into_iter().filter_map(link).collect()
    }

    /// In "She left early. Ann Lee said that she was ill", the second "she" is linked to the first,
    /// and then to the best of its other candidates.
    fn find_name(
        &self,
        discourse: &Discourse,
        partial_chains: &PartialChains,
        anaphor: usize,
        mut candidates: Vec<Antecedent>,
    ) -> Option<AnaphoricLink> {
        let (entity, phrase) = (partial_chains.of(anaphor), &discourse.phrases[anaphor]);
        let is_somebody_new = discourse.phrases.get(entity.first_noun).is_some_and(|noun| {
            let is_known =
                noun.form == PhraseForm::Definite && !noun.as_anaphor.has(Condition::Possessed);
            !is_known && !noun.as_anaphor.has(Condition::Predicate)
        });
        if entity.attributes.name.is_some() || is_somebody_new || !phrase.form.is_pronoun() {
            return None;
        }
        candidates.retain(|candidate| {
            partial_chains.root(candidate.phrase) != partial_chains.root(anaphor)
        });
        self.weights.rank(phrase.as_anaphor, &mut candidates);
        candidates.iter_mut().for_each(|candidate| candidate.conditions |= Condition::Nameless);
        self.choose(anaphor, &candidates)
    }

    fn choose(&self, anaphor: usize, candidates: &[Antecedent]) -> Option<AnaphoricLink> {
        let any = candidates
            .iter()
            .fold(Conditions::default(), |any, candidate| any | candidate.conditions);
        let applies = |heuristic: &&Heuristic| {
            any.has_all(heuristic.when)
                && heuristic.when.has(Condition::Nameless) == any.has(Condition::Nameless)
        };
        self.heuristics.list.iter().filter(applies).find_map(|heuristic| {
            let chosen =
                candidates.iter().find(|candidate| heuristic.allows(candidate.conditions))?;
            // As in the paper, the link goes to the closest element of the chosen chain.
            let closest = candidates.iter().find(|candidate| candidate.entity == chosen.entity)?;
            Some(AnaphoricLink {
                anaphor,
                antecedent: closest.phrase,
                heuristic: heuristic.name.clone(),
                construction: None,
                priority: heuristic.precision().midpoint(chosen.salience),
            })
        })
    }
}
