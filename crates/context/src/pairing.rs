//! Which senses of two matching names go together.

use smallvec::SmallVec;

use super::senses::Sense;
use super::{Ambiguity, Senses, Settings};

/// The multiple of the setting `affinity` at which contexts agree by half.
const HALF_AGREEMENT: f32 = 2.0;
/// A well-known entity is in many stories that have nothing to do with each other.
const POPULARITY_RELIEF: f32 = 0.3;
/// How far a lack of shared words is believed across languages.
const TRANSLATED_TRUST: f32 = 0.6;

pub struct SensePair {
    pub left: usize,
    pub right: usize,
    /// How much the contexts share, and how surely they share too little. Both run from 0 to 1.
    pub agreement: f32,
    pub disagreement: f32,
}

/// Pairs each sense with the one of the other name that fits it best, unless the two are as far
/// apart as two senses of one name would be.
pub fn pair_senses(
    left: &Senses,
    right: &Senses,
    ambiguity: Ambiguity,
    settings: &Settings,
) -> SmallVec<[SensePair; 1]> {
    let forth = left.all().iter().enumerate().map(|(one, sense)| {
        let (other, affinity) = right.nearest(sense);
        (one, other, affinity)
    });
    let mut pairs: SmallVec<[_; 4]> = forth.collect();
    if right.count() > 1 {
        pairs.extend(right.all().iter().enumerate().map(|(other, sense)| {
            let (one, affinity) = left.nearest(sense);
            (one, other, affinity)
        }));
        pairs.sort_by_key(|&(one, other, _)| (one, other));
        pairs.dedup_by_key(|&mut (one, other, _)| (one, other));
    }
    let fitted = pairs.into_iter().filter_map(|(one, other, affinity)| {
        let senses = (&left.all()[one], &right.all()[other]);
        let [agreement, disagreement] =
            fit(senses.0, senses.1, affinity / settings.affinity(), ambiguity)?;
        Some(SensePair { left: one, right: other, agreement, disagreement })
    });
    fitted.collect()
}

/// `closeness` is the senses' affinity as a multiple of the setting.
fn fit(one: &Sense, other: &Sense, closeness: f32, ambiguity: Ambiguity) -> Option<[f32; 2]> {
    let trust = if one.shares_language(other) { 1.0 } else { TRANSLATED_TRUST };
    let (one, other) = (one.weight, other.weight);
    let evidence = one.evidence.min(other.evidence).min(1.0);
    let agreement = closeness / (closeness + HALF_AGREEMENT);
    let disagreement = trust * evidence * (1.0 - closeness).max(0.0)
        / (1.0 + POPULARITY_RELIEF * one.popularity_beside(other));
    (closeness >= trust * ambiguity.bar(one, other)).then_some([agreement, disagreement])
}

#[cfg(test)]
mod tests {
    use coreflow_core::document::Lang;

    use super::*;
    use crate::Bag;

    /// A full bag of the 36 words from this one on.
    fn bag(first: u32) -> Bag {
        let words: Vec<_> = (first..first + 36).map(|id| (10, id)).collect();
        Bag::new(&words, 36, Some(Lang::ENGLISH))
    }

    fn senses(firsts: &[u32], ambiguity: Ambiguity) -> Senses {
        let bags: Vec<_> = firsts.iter().copied().map(bag).collect();
        Senses::find(&bags, ambiguity, &Settings::default())
    }

    fn pairs(left: &[u32], right: &[u32], ambiguity: Ambiguity) -> Vec<SensePair> {
        let [left, right] = [left, right].map(|firsts| senses(firsts, ambiguity));
        pair_senses(&left, &right, ambiguity, &Settings::default()).into_vec()
    }

    #[test]
    fn an_odd_story_is_a_new_sense_of_a_common_name_only() {
        let stories = [0, 12, 24, 500];
        assert_eq!(senses(&stories, Ambiguity::of_person(255, true)).count(), 2);
        assert_eq!(senses(&stories, Ambiguity::of_person(0, true)).count(), 1);
    }

    #[test]
    fn contexts_agree_by_their_shared_words_and_disagree_without_any() {
        let fit = |first| {
            let pair = &pairs(&[0], &[first], Ambiguity::default())[0];
            (pair.agreement, pair.disagreement)
        };
        assert_eq!(fit(500), (0.0, 1.0));
        assert!(fit(6).0 > fit(30).0 && fit(30).0 > 0.0);
        assert_eq!(fit(6).1, 0.0);
    }

    #[test]
    fn each_sense_of_a_common_name_is_paired_with_the_one_on_its_subject() {
        let found = pairs(&[0, 12, 500, 512], &[506, 518, 6, 18], Ambiguity::of_person(255, true));
        assert_eq!(
            found.iter().map(|it| (it.left, it.right)).collect::<Vec<_>>(),
            [(0, 1), (1, 0)]
        );
    }
}
