//! How a name in the feed fits a listed one.

use coreflow_core::text::{fold, words};
use coreflow_names::name_table::spelling;
use coreflow_names::{NameFeature, NameKey, Spelling, Verdict};
use serde::{Deserialize, Serialize};

use super::name_list::letters_key;
use super::score::{Emit, FAINTEST, ListFeature, Scorer, commonness, is_acronym};
use crate::evidence::names_logit;

/// A score below this is more likely wrong than right.
pub const EVEN_ODDS: i16 = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub listed: Spelling,
    /// In thousandths.
    pub score: i16,
    pub kind: FitKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FitKind {
    /// They are too little alike to join two articles.
    Faint,
    /// One is a short form of the other.
    Part,
    Like,
    /// The same but for letter case, accents and spacing.
    Same,
}

impl Fit {
    pub fn is_sure(&self) -> bool {
        self.kind == FitKind::Same || self.kind == FitKind::Like && self.score >= EVEN_ODDS
    }
}

impl Scorer {
    pub fn fit(&self, own: &Spelling, listed: &Spelling) -> Option<Fit> {
        let mut kind = None;
        let score = self.score(|emit| kind = self.describe(own, listed, emit));
        Some(Fit { listed: listed.clone(), score, kind: kind? }).filter(|_| score >= FAINTEST)
    }

    /// Emits the features of a fit, unless there is none.
    pub fn describe(&self, own: &Spelling, listed: &Spelling, emit: &mut Emit) -> Option<FitKind> {
        use ListFeature::*;
        if own.entity_type() != listed.entity_type() {
            return None;
        }
        if letters_key(own.text()) != letters_key(listed.text()) {
            return self.describe_likeness(own, listed, emit);
        }
        emit(SameName, 1.0);
        emit(SamePerson, own.is_person().into());
        emit(SameCommon, commonness(self.matcher.name(listed)));
        emit(SameOpen, self.is_open(listed).into());
        // "WHO" is not "Who", but lists often have all their names in capitals.
        let is_word = is_acronym(own.text()) != is_acronym(listed.text());
        Some(if is_word && own.text().chars().count() <= 4 { FitKind::Like } else { FitKind::Same })
    }

    fn describe_likeness(
        &self,
        own: &Spelling,
        listed: &Spelling,
        emit: &mut Emit,
    ) -> Option<FitKind> {
        use ListFeature::*;
        let (name, is_person) = (self.matcher.name(own), own.is_person());
        let in_one_script = own.script() == listed.script();
        // Another script may write as two words what the list joins by a hyphen.
        let parted = (!in_one_script && listed.text().contains('-')).then(|| {
            spelling(&listed.text().replace('-', " "), listed.entity_type(), listed.lang())
        });
        let readings = parted.iter().chain([listed]).map(|it| self.matcher.name(it));
        let verdicts = readings.map(|it| (self.matcher.compare_above(name, it, FAINTEST), it));
        let (verdict, listed_name) = verdicts.max_by_key(|(verdict, _)| verdict.score())?;
        let kind = match verdict {
            Verdict::Match(score) if score < EVEN_ODDS as u16 => FitKind::Faint,
            Verdict::Match(_) => FitKind::Like,
            Verdict::Part(_) => FitKind::Part,
            Verdict::Unrelated | Verdict::Conflict => return None,
        };
        let names = names_logit(verdict.score() as i16);
        let [own_words, listed_words] =
            [own, listed].map(|it| Vec::from_iter(words(it.text()).map(|word| fold(word.text))));
        let value_of = |wanted: &[NameFeature]| -> f32 {
            let features = self.matcher.features(name, listed_name).into_iter().flatten();
            features.filter(|(feature, _)| wanted.contains(feature)).map(|(_, value)| value).sum()
        };
        let is_full = [&name, &listed_name].map(|it| it.fullness() > 0);
        if is_full == [true; 2] {
            emit(if is_person { LikePerson } else { LikeBody }, 1.0);
            emit(if is_person { LikePersonNames } else { LikeBodyNames }, names);
            emit(LikeCommon, commonness(name));
            emit(
                LengthsDiffer,
                (is_person && name.word_count() != listed_name.word_count()).into(),
            );
        } else {
            let part = match (is_full[0], is_person) {
                (false, true) => ShortPerson,
                (false, false) => ShortBody,
                (true, true) if listed_words.len() == 1 => ListedSurname,
                (true, _) => ListedShort,
            };
            emit(part, 1.0);
            emit(PartNames, names);
            emit(LoneByGazetteer, (is_person && value_of(&[NameFeature::Listed]) > 0.0).into());
            emit(PartCommon, commonness(if is_full[0] { listed_name } else { name }));
        }
        // As the feed's language would inflect it.
        let stems = NameKey::new(listed.text(), listed.entity_type(), own.lang()).stem_form();
        if own.stem_form() == stems {
            emit(Inflected, 1.0);
        } else if in_one_script {
            emit(InOneScript, (is_full == [true; 2]).into());
            emit(Respelt, value_of(&[NameFeature::PersonDoubt, NameFeature::ShortDoubt]));
        }
        let is_telling = is_full[1] && (is_person || listed_name.is_distinctive());
        emit(HoldsListed, (is_telling && holds(&own_words, &listed_words)).into());
        emit(WithinListed, holds(&listed_words, &own_words).into());
        if is_acronym(listed.text()) && listed.text().chars().count() > 3 {
            emit(AcronymIsWord, self.everydayness(listed.text(), own.lang()).0);
        }
        Some(kind)
    }
}

fn holds(longer: &[String], part: &[String]) -> bool {
    !part.is_empty() && longer.windows(part.len()).any(|run| run == part)
}
