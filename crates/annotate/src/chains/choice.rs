//! Which of several entities a mention means, as a surname does that two people have.

use coreflow_core::text::Gender;
use coreflow_names::features;
use smallvec::SmallVec;

use super::grouping::Entities;

features! {
    /// Of a mention and one of the entities that it fits.
    ChoiceFeature {
        /// The logit that the first step gives.
        Fit,
        /// Among these entities: it is named first, was named last, or only comes later.
        NamedFirst,
        NamedLast,
        NotYetNamed,
        /// The logarithm of the number of the mentions that can be no other's: so far, and in all.
        MentionsSoFar,
        Mentions,
        /// The last name of all was its first mention.
        JustIntroduced,
        /// The text brings it in as somebody's relative.
        IsRelative,
        /// Its gender agrees with the mention's title or ending.
        GenderAgrees,
    }
}

/// A mention is nobody's unless one entity is at least this likely.
const LEAST_PROBABILITY: f32 = 0.55;

/// An entity, with its features in the order of [`ChoiceFeature`].
pub type Candidate = (usize, [f32; ChoiceFeature::NAMES.len()]);

/// What the text has had of an entity so far.
#[derive(Clone, Copy, Default)]
struct History {
    mentions: u32,
    last: Option<usize>,
}

/// 1 for a woman, -1 for a man.
fn sign(gender: Option<Gender>) -> f32 {
    gender.map_or(0.0, |gender| if gender == Gender::Feminine { 1.0 } else { -1.0 })
}

pub fn likeliest(candidates: &[Candidate], weights: &[f32]) -> Option<usize> {
    let logit = |(_, features): &Candidate| features.iter().zip(weights).map(|(a, b)| a * b).sum();
    let logits: SmallVec<[f32; 4]> = candidates.iter().map(logit).collect();
    let best =
        (0..logits.len()).rev().max_by(|&one, &other| logits[one].total_cmp(&logits[other]))?;
    let odds: f32 = logits.iter().map(|logit| (logit - logits[best]).exp()).sum();
    (LEAST_PROBABILITY * odds <= 1.0).then_some(candidates[best].0)
}

impl Entities<'_> {
    /// The entity of each mention. `choose` decides for those that fit several.
    pub fn assign(
        &self,
        mut choose: impl FnMut(usize, &[Candidate]) -> Option<usize>,
    ) -> Vec<Option<usize>> {
        let spellings = self.spellings;
        let mut sure = vec![0; self.list.len()];
        for &spelling in &spellings.of_mention {
            if let [(only, _)] = self.fits[spelling][..] {
                sure[only] += 1;
            }
        }
        let mut histories = vec![History::default(); self.list.len()];
        let owner = |(mention, &spelling): (usize, &usize)| {
            let fits = &self.fits[spelling];
            let entity = match fits[..] {
                [] => None,
                [(only, _)] => Some(only),
                _ => choose(mention, &self.candidates(mention, &histories, &sure)),
            }?;
            let is_unrivalled =
                fits.iter().all(|fit| fit.0 == entity || histories[fit.0].last.is_none());
            let history = &mut histories[entity];
            history.mentions += u32::from(is_unrivalled);
            history.last = Some(mention);
            Some(entity)
        };
        spellings.of_mention.iter().enumerate().map(owner).collect()
    }

    fn candidates(&self, mention: usize, histories: &[History], sure: &[u32]) -> Vec<Candidate> {
        let spellings = self.spellings;
        let own = spellings.of_mention[mention];
        let members = |entity: usize| self.list[entity].iter().map(|&it| &spellings.list[it]);
        let first = |entity| members(entity).map(|spelling| spelling.first_mention).min();
        let earliest = self.fits[own].iter().filter_map(|fit| first(fit.0)).min();
        let latest = self.fits[own].iter().filter_map(|fit| histories[fit.0].last).max();

        let gender = sign(spellings.list[own].title.or(spellings.list[own].analysis.gender));
        let end = spellings.names[mention].span.end;
        let pronoun = sign(spellings.cues.pronoun(&spellings.text[end..]));
        let stated = |entity| members(entity).find_map(|it| it.title.or(it.kinship));
        let gender_of = |entity| {
            let sure = stated(entity).or_else(|| members(entity).find_map(|it| it.analysis.gender));
            let guessed = || members(entity).find_map(|it| spellings.cues.guess(it.text));
            if sure.is_some() { sign(sure) } else { sign(guessed()) / 2.0 }
        };
        let describe = |&(entity, fit): &(usize, f32)| {
            let History { mentions, last } = histories[entity];
            let features = [
                fit,
                (first(entity) == earliest).into(),
                (last.is_some() && last == latest).into(),
                (first(entity) > Some(mention)).into(),
                (mentions as f32).ln_1p(),
                (sure[entity] as f32).ln_1p(),
                (first(entity).map(|first| first + 1) == Some(mention)).into(),
                members(entity).any(|it| it.kinship.is_some()).into(),
                gender * gender_of(entity),
            ];
            (entity, features)
        };
        // "His daughter Ida Holm" is no "he". Beside her, a "she" is not one who is likely a man.
        let is_told = self.fits[own].iter().any(|fit| stated(fit.0).is_some());
        let agrees = |candidate: &Candidate| pronoun * gender_of(candidate.0) >= 0.0;
        let mut candidates: Vec<_> = self.fits[own].iter().map(describe).collect();
        if is_told && candidates.iter().any(agrees) {
            candidates.retain(agrees);
        }
        candidates
    }
}
