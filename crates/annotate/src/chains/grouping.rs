//! The entities of a document, and those that each spelling may name.

use std::cmp::Reverse;

use coreflow_core::document::EntityType;
use coreflow_core::text::{Gender, Script};
use coreflow_names::{ShorteningFeature, features};
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::cues::Cue;
use super::spellings::{MOST_PARTNERS, Spellings};
use crate::well_known::MATCHER;

features! {
    /// What the document adds to the names themselves.
    SettingFeature {
        /// The names have nothing in common.
        Unlike,
        /// One is in brackets after the other: an acronym, another script, or neither.
        BracketedAcronym,
        BracketedScript,
        Bracketed,
        /// A sentence has one after the other. That is seldom one entity twice.
        PeopleInOneSentence,
        BodiesInOneSentence,
        /// A body's shorter name comes before the fuller one.
        ShortBodyFirst,
        /// The endings tell a man from a woman, or tell a woman in one name only.
        GendersDiffer,
        OneIsFeminine,
    }
}

/// The logit of what the text says outright.
const STATED: f32 = 8.0;

/// Numbered as in [`super::chain_features`].
pub type Features = SmallVec<[(usize, f32); 12]>;
/// Entities, each with the logit that a spelling is a name of it.
pub type Fits = SmallVec<[(usize, f32); 2]>;

pub struct Entities<'a> {
    pub spellings: &'a Spellings<'a>,
    /// For each, the first of the spellings that are its alone. The fullest comes first.
    pub list: Vec<SmallVec<[usize; 4]>>,
    /// By spelling. That of a whole family fits none.
    pub fits: Vec<Fits>,
}

impl Spellings<'_> {
    /// Calls `visit` with each spelling, the fullest first, and with the earlier ones that it may be short for.
    pub fn visit_pairs(&self, mut visit: impl FnMut(usize, &[usize])) {
        let mut order: Vec<usize> = (0..self.list.len()).collect();
        order.sort_by_cached_key(|&at| {
            (Reverse(self.list[at].analysis.name.length()), self.list[at].title.is_none())
        });
        let mut index = HashMap::<u32, SmallVec<[usize; 4]>>::with_capacity(4 * order.len());
        let (mut is_visited, mut partners) = (vec![false; order.len()], Vec::new());
        for own in order {
            let cued =
                self.list[own].cues.iter().filter(|it| matches!(it.1, Cue::Alias | Cue::Brackets));
            partners.extend(cued.map(|cue| cue.0).filter(|&partner| is_visited[partner]));
            for &key in &self.list[own].analysis.index_keys {
                let listed = index.entry(key).or_default();
                partners.extend(listed.iter().rev().take(MOST_PARTNERS));
                listed.push(own);
            }
            partners.sort_unstable();
            partners.dedup();
            visit(own, &partners);
            is_visited[own] = true;
            partners.clear();
        }
    }

    /// `None` if the two cannot be one entity's.
    pub fn describe(&self, short: usize, full: usize) -> Option<Features> {
        use SettingFeature::*;
        let (own, other) = (&self.list[short], &self.list[full]);
        let [name, full_name] = [own, other].map(|spelling| &spelling.analysis.name);
        let mut features = Features::new();
        let emit = &mut |feature, value| features.push((feature as usize, value));
        let are_alike = MATCHER.describe_shortening(name, full_name, emit)?;
        let has = |wanted| own.cues_with(full).any(|cue| cue == wanted);
        let mut when = |applies: bool, feature: SettingFeature| {
            features.extend(
                applies.then_some((ShorteningFeature::NAMES.len() + feature as usize, 1.0)),
            );
        };
        let is_person = *self.entity_type(short) == EntityType::Person;
        let is_shorter = name.word_count() < full_name.word_count();
        let scripts_differ = || Script::of_text(own.text) != Script::of_text(other.text);
        // In brackets after a place stands the one that it lies in.
        if has(Cue::Brackets) && (*self.entity_type(short) != EntityType::Location || are_alike) {
            let scripts_differ = scripts_differ();
            let is_acronym = !is_person && name.is_acronym() && !full_name.is_acronym();
            when(!are_alike, Unlike);
            when(is_acronym, BracketedAcronym);
            when(scripts_differ && !is_acronym, BracketedScript);
            when(!scripts_differ && !is_acronym, Bracketed);
        } else if !are_alike {
            return None;
        } else if has(Cue::Sentence) {
            when(true, if is_person { PeopleInOneSentence } else { BodiesInOneSentence });
        }
        when(!is_person && is_shorter && own.first_mention < other.first_mention, ShortBodyFirst);
        match [own, other].map(|spelling| spelling.analysis.gender) {
            [Some(one), Some(other)] => when(one != other, GendersDiffer),
            genders => when(genders.contains(&Some(Gender::Feminine)), OneIsFeminine),
        }
        Some(features)
    }

    /// The lone names that are the plural of somebody's surname, and nobody's own.
    fn families(&self) -> HashSet<usize> {
        if self.cues.plurals.is_empty() {
            return HashSet::new();
        }
        let people =
            || (0..self.list.len()).filter(|&at| *self.entity_type(at) == EntityType::Person);
        let full_names = people().filter_map(|at| self.list[at].text.split_once(' '));
        let words: HashSet<_> =
            full_names.flat_map(|(given, rest)| rest.split(' ').chain([given])).collect();
        let is_family = |at: &usize| {
            let text = self.list[*at].text;
            !words.contains(text)
                && self.cues.plurals.stems(text, 3).any(|stem| words.contains(stem))
        };
        people().filter(is_family).collect()
    }
}

impl<'a> Entities<'a> {
    pub fn group(spellings: &'a Spellings<'a>, weights: &[f32]) -> Self {
        let fits = vec![Fits::new(); spellings.list.len()];
        let (mut entities, families) =
            (Self { spellings, list: Vec::new(), fits }, spellings.families());
        spellings.visit_pairs(|own, partners| {
            if families.contains(&own) {
                return;
            }
            let mut fits = entities.fitting(own, partners, weights);
            match fits[..] {
                [] => {
                    fits.push((entities.list.len(), STATED));
                    entities.list.push(smallvec![own]);
                }
                [(only, _)] if entities.list[only].len() < MOST_PARTNERS => {
                    entities.list[only].push(own)
                }
                _ => {}
            }
            entities.fits[own] = fits;
        });
        entities
    }

    /// The entities that a spelling likely names, through any of their spellings.
    fn fitting(&self, own: usize, partners: &[usize], weights: &[f32]) -> Fits {
        let spelling = &self.spellings.list[own];
        let mut fits = Fits::new();
        for &partner in partners {
            let logit = if spelling.cues_with(partner).any(|cue| cue == Cue::Alias) {
                STATED
            } else if let Some(features) = self.spellings.describe(own, partner) {
                features.iter().map(|&(feature, value)| weights[feature] * value).sum()
            } else {
                continue;
            };
            if logit > 0.0 {
                fits.extend(
                    self.fits[partner].iter().map(|&(entity, theirs)| (entity, logit.min(theirs))),
                );
            }
        }
        fits.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
        fits.dedup_by_key(|fit| fit.0);
        // A surname that stands before "his son" may yet be the son's further on, but not his alone.
        let may_be_either = spelling.is_lone() && fits.len() > 1;
        fits.retain(|&mut (entity, _)| {
            self.list[entity].iter().all(|&member| {
                let other = &self.spellings.list[member];
                let is_apart = |cue| {
                    cue == Cue::Affiliate || matches!(cue, Cue::Relative(_)) && !may_be_either
                };
                !spelling.cues_with(member).any(is_apart)
                    && spelling.title.zip(other.title).is_none_or(|(one, other)| one == other)
                    && !spelling.analysis.name.traits().conflicts(&other.analysis.name.traits())
            })
        });
        fits.sort_by(|one, other| other.1.total_cmp(&one.1));
        fits.truncate(MOST_PARTNERS);
        fits
    }
}
