//! COCKTAIL: each anaphor takes the closest antecedent that its first applicable heuristic allows.

mod entities;
mod evidence;
pub mod salience;
mod search;

pub use self::entities::Entities;
use self::evidence::Inquiry;
pub use self::evidence::LEAST_SIMILARITY;
use self::salience::Weights;
use self::search::{Memory, is_inner_noun};
use super::conditions::{Condition, Conditions};
use super::heuristics::{Heuristic, Heuristics};
use super::phrases::{Form, Reading};

#[derive(Clone)]
pub struct Candidate {
    pub phrase: usize,
    pub entity: usize,
    pub conditions: Conditions,
    pub similarity: u8,
    /// From 0 to 1.
    pub salience: f32,
}

/// Two phrases of a reading.
#[derive(Clone)]
pub struct Link {
    pub anaphor: usize,
    pub antecedent: usize,
    pub heuristic: String,
    /// The construction that ties them, if they were not found by a search.
    pub construction: Option<Condition>,
    /// From 0 to 1: halfway between the heuristic's precision in training and the antecedent's salience.
    pub priority: f32,
}

impl Link {
    /// Whether no translation can overrule it.
    pub fn is_certain(&self) -> bool {
        self.construction.is_some()
    }
}

/// The priority of a construction, which keys do not mark and training therefore cannot measure.
const CONSTRUCTION_PRIORITY: f32 = 0.85;

pub struct Cocktail {
    pub heuristics: Heuristics,
    weights: Weights,
}

impl Cocktail {
    pub fn new(heuristics: Heuristics) -> Self {
        Self { weights: Weights::new(&heuristics.salience), heuristics }
    }

    pub fn resolve(&self, reading: &Reading) -> Vec<Link> {
        self.resolve_with(reading, |_, _, link| link)
    }

    /// `review` sees each anaphor with its candidates and the link found, and has the last word.
    pub fn resolve_with(
        &self,
        reading: &Reading,
        mut review: impl FnMut(usize, &[Candidate], Option<Link>) -> Option<Link>,
    ) -> Vec<Link> {
        let mut entities = Entities::new(&reading.phrases);
        let mut links = self.ties(reading);
        links =
            links.into_iter().filter_map(|link| review(link.anaphor, &[], Some(link))).collect();
        links.retain(|link| entities.join(link.anaphor, link.antecedent));
        let mut is_tied = vec![false; reading.phrases.len()];
        links.iter().for_each(|link| is_tied[link.anaphor] = true);
        let mut memory = Memory::default();
        for (anaphor, phrase) in reading.phrases.iter().enumerate() {
            let is_open = !is_tied[anaphor]
                && entities.of(anaphor).first_noun >= anaphor
                && !matches!(phrase.form, Form::Verb | Form::Relative)
                && !is_inner_noun(phrase);
            if is_open {
                let inquiry = Inquiry::new(reading, &entities, &self.heuristics, anaphor);
                let mut candidates =
                    inquiry.weigh(&memory.candidates(reading, anaphor, inquiry.ahead()));
                if !candidates.is_empty() {
                    self.weights.rank(phrase.as_anaphor, &mut candidates);
                }
                let found = self.choose(anaphor, &candidates);
                let found = review(anaphor, &candidates, found);
                if let Some(link) = found.filter(|link| entities.join(anaphor, link.antecedent)) {
                    links.push(link);
                    let named = self.find_name(reading, &entities, anaphor, candidates);
                    links.extend(named.filter(|link| entities.join(anaphor, link.antecedent)));
                }
            }
            memory.remember(reading, anaphor);
        }
        links
    }

    /// Constructions come first, so that a search knows all the names of a chain and its descriptions.
    fn ties(&self, reading: &Reading) -> Vec<Link> {
        let phrases = reading.phrases.iter().enumerate();
        let ties = phrases
            .flat_map(|(anaphor, phrase)| phrase.ties.iter().map(move |&tie| (anaphor, tie)));
        let mut ties: Vec<_> = ties.collect();
        ties.sort_by_key(|&(_, (construction, _))| construction);
        let link = |(anaphor, (construction, antecedent)): (usize, (Condition, usize))| {
            let conditions = reading.phrases[anaphor].as_anaphor
                | reading.phrases[antecedent].as_antecedent
                | construction;
            let mut heuristics =
                self.heuristics.list.iter().filter(|heuristic| heuristic.when.has(construction));
            let heuristic = heuristics.find(|heuristic| heuristic.allows(conditions))?;
            Some(Link {
                anaphor,
                antecedent,
                heuristic: heuristic.name.clone(),
                construction: Some(construction),
                priority: CONSTRUCTION_PRIORITY,
            })
        };
        ties.into_iter().filter_map(link).collect()
    }

    /// In "She left early. Ann Lee said that she was ill", the second "she" is linked to the first,
    /// and then to the best of its other candidates.
    fn find_name(
        &self,
        reading: &Reading,
        entities: &Entities,
        anaphor: usize,
        mut candidates: Vec<Candidate>,
    ) -> Option<Link> {
        let (entity, phrase) = (entities.of(anaphor), &reading.phrases[anaphor]);
        let is_somebody_new = reading.phrases.get(entity.first_noun).is_some_and(|noun| {
            let is_known =
                noun.form == Form::Definite && !noun.as_anaphor.has(Condition::Possessed);
            !is_known && !noun.as_anaphor.has(Condition::Predicate)
        });
        if entity.traits.name.is_some() || is_somebody_new || !phrase.form.is_pronoun() {
            return None;
        }
        candidates.retain(|candidate| entities.root(candidate.phrase) != entities.root(anaphor));
        self.weights.rank(phrase.as_anaphor, &mut candidates);
        candidates.iter_mut().for_each(|candidate| candidate.conditions |= Condition::Nameless);
        self.choose(anaphor, &candidates)
    }

    fn choose(&self, anaphor: usize, candidates: &[Candidate]) -> Option<Link> {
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
            Some(Link {
                anaphor,
                antecedent: closest.phrase,
                heuristic: heuristic.name.clone(),
                construction: None,
                priority: heuristic.precision().midpoint(chosen.salience),
            })
        })
    }
}
