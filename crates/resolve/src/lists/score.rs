//! The probability that a name in the news means a listed one.
//!
//! It rests on the classifier that a run links names with. But most of a list is absent from any
//! feed, so the same likeness says less here, and it is weighed again against listed strangers.

use coreflow_names::logistic::sigmoid;
use coreflow_names::{Matcher, NameKey, Spelling, Verdict, Weights, features};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

use super::name_list::letters_key;
use crate::evidence::names_logit;
use crate::node::CERTAIN;

/// Fainter fits are not kept, whatever the least score of an alert is.
pub(super) const FAINTEST: i16 = 50;
/// From here on a name surely is the listed one.
const SURE: i16 = 700;

features! {
    /// Of a name in the feed against a listed one, of a listed name in a text, and of its country.
    ListFeature {
        /// The names have the same letters, or the same stems.
        SameName,
        /// How common that name is, from 0 to 1.
        SameNameCommon,
        SameAcronym,
        /// One is an acronym and the other the word that it spells.
        AcronymOrWord,
        /// The names differ, and the classifier takes them for one.
        LikePerson,
        LikePersonNames,
        LikeBody,
        LikeBodyNames,
        LikeInOneScript,
        /// The feed has a part of the listed name, or the list a part of the feed's.
        PartOfListed,
        ListedPart,
        PartNames,
        PartCommon,
        /// The listed name is a mention of a chain of its type, or of another.
        Mention,
        MentionOfOtherType,
        /// It is only a part of a mention.
        WithinMention,
        Untagged,
        /// In the text it is one word, or has a word with a capital next to it.
        OneWord,
        BesideCapital,
        TextCommon,
        /// Its letter case is not the list's.
        OtherCase,
        /// The places around the mention point to the list's country, or to another.
        SameCountry,
        OtherCountry,
    }
}

pub type Emit<'a> = dyn FnMut(ListFeature, f32) + 'a;

/// How a spelling in the feed fits a listed one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub listed: Spelling,
    /// In thousandths.
    pub score: i16,
    pub kind: FitKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FitKind {
    /// One is a short form of the other.
    Part,
    Like,
    /// The same but for letter case, accents, spacing and inflection.
    Same,
}

pub struct Scorer {
    pub matcher: Arc<Matcher>,
    weights: Box<[f32]>,
}

impl Fit {
    pub fn is_sure(&self) -> bool {
        self.kind == FitKind::Same || self.kind == FitKind::Like && self.score >= SURE
    }
}

impl Scorer {
    pub fn new(matcher: Arc<Matcher>) -> Self {
        let weights = Weights::parse("lists", include_str!("../../../../models/lists.txt"));
        Self { matcher, weights: weights.expect("the built-in list model").of(ListFeature::NAMES) }
    }

    pub fn fit(&self, own: &Spelling, listed: &Spelling) -> Option<Fit> {
        let mut kind = None;
        let score = self.score(0.0, |emit| kind = self.describe(own, listed, emit));
        Some(Fit { listed: listed.clone(), score, kind: kind? }).filter(|_| score >= FAINTEST)
    }

    /// Emits the features of a fit, unless there is none.
    pub fn describe(&self, own: &Spelling, listed: &Spelling, emit: &mut Emit) -> Option<FitKind> {
        use ListFeature::*;
        if own.entity_type() != listed.entity_type() {
            return None;
        }
        let [name, listed_name] = [own, listed].map(|spelling| self.matcher.name(spelling));
        let commonness = f32::from(name.commonness().max(listed_name.commonness())) / 255.0;
        let verdict = self.matcher.compare(&name, &listed_name);
        if letters_key(own.text()) == letters_key(listed.text()) {
            let acronyms = [own, listed].map(|it| is_acronym(it.text()));
            // Lists often have all their names in capitals.
            let is_word = acronyms[0] != acronyms[1] && own.text().chars().count() <= 4;
            emit(SameName, 1.0);
            emit(SameNameCommon, commonness);
            emit(SameAcronym, (acronyms == [true; 2]).into());
            emit(AcronymOrWord, is_word.into());
            return Some(if is_word { FitKind::Like } else { FitKind::Same });
        }
        let names = names_logit(verdict.score() as i16);
        match verdict {
            Verdict::Match(_) => {
                let is_person = own.is_person();
                emit(if is_person { LikePerson } else { LikeBody }, 1.0);
                emit(if is_person { LikePersonNames } else { LikeBodyNames }, names);
                let is_inflection = own.stem_form() == self.stem_form_in(listed, own);
                let [script, listed_script] = [own, listed].map(|it| it.script());
                emit(LikeInOneScript, (script == listed_script && !is_inflection).into());
                Some(FitKind::Like)
            }
            Verdict::Part(_) => {
                emit(if name.fullness() == 0 { PartOfListed } else { ListedPart }, 1.0);
                emit(PartNames, names);
                emit(PartCommon, commonness);
                Some(FitKind::Part)
            }
            Verdict::Unrelated | Verdict::Conflict => None,
        }
    }

    /// That of a listed name, as the language of another would inflect it.
    fn stem_form_in(&self, listed: &Spelling, other: &Spelling) -> u64 {
        NameKey::new(listed.text(), listed.entity_type(), other.lang()).stem_form()
    }

    /// In thousandths, from a logit and further features.
    pub(super) fn score(&self, mut logit: f32, describe: impl FnOnce(&mut Emit)) -> i16 {
        describe(&mut |feature, value| logit += self.weights[feature as usize] * value);
        (sigmoid(logit) * f32::from(CERTAIN)) as i16
    }
}

pub(super) fn is_acronym(text: &str) -> bool {
    !text.contains(' ') && !text.contains(char::is_lowercase) && text.contains(char::is_uppercase)
}
