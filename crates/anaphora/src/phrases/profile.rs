//! The conditions that hold of a phrase by itself.

use smallvec::SmallVec;

use super::cues::{WordClass, cue};
use super::{Discourse, Person, Phrase, PhraseForm};
use crate::conditions::{Condition, Conditions, holding};
use crate::language::{Category, Gender, Language, Number, WordHash};
use crate::syntax::{Pos, Relation};

const MOST_ADJUNCTS: usize = 8;

/// How many words back an opening bracket is looked for.
const LONGEST_ASIDE: usize = 12;

/// How many phrases back a Romanian pronoun looks for a person.
const PERSON_REACH: usize = 24;

impl Discourse {
    pub(super) fn profile_phrases(&mut self) {
        for place in 0..self.phrases.len() {
            if let Some(&(Condition::Title, name)) = self.phrases[place].constructions.last() {
                self.join_title(place, name);
            }
        }
        for place in 0..self.phrases.len() {
            let (adjuncts, wording) =
                (self.adjuncts(&self.phrases[place]), self.wording(&self.phrases[place]));
            (self.phrases[place].adjuncts, self.phrases[place].wording) = (adjuncts, wording);
            let as_anaphor = self.as_anaphor(place);
            self.phrases[place].as_antecedent =
                self.as_antecedent(&self.phrases[place], as_anaphor);
            self.phrases[place].as_anaphor = as_anaphor;
        }
    }

    /// A title and its name have one grammatical role, whichever the parser took for the head.
    fn join_title(&mut self, title: usize, name: usize) {
        let Ok([title, name]) = self.phrases.get_disjoint_mut([title, name]) else { return };
        title.attributes.category = name.attributes.category;
        name.words = name.words.start.min(title.words.start)..name.words.end.max(title.words.end);
        if self.text.words[title.head].governor != Some(name.head) {
            (name.role, name.speaks) = (title.role, name.speaks || title.speaks);
        }
    }

    fn adjuncts(&self, phrase: &Phrase) -> SmallVec<[WordHash; 4]> {
        let is_content = |&word: &usize| {
            let pos = self.text.words[word].tag.pos;
            word != phrase.head
                && matches!(
                    pos,
                    Pos::Noun | Pos::Proper | Pos::Adjective | Pos::Numeral | Pos::Verb
                )
        };
        let words = phrase
            .words
            .clone()
            .take_while(|&word| word <= phrase.head || self.text.normal(word) != ",");
        words
            .filter(is_content)
            .take(MOST_ADJUNCTS)
            .map(|word| self.text.words[word].hash)
            .collect()
    }

    fn wording(&self, phrase: &Phrase) -> WordHash {
        let words = self.text.words[phrase.words.clone()]
            .iter()
            .filter(|word| word.tag.pos != Pos::Particle);
        words.fold(0, |all: WordHash, word| all.rotate_left(5) ^ word.hash)
    }

    fn as_anaphor(&self, place: usize) -> Conditions {
        let phrase = &self.phrases[place];
        let (form, attributes, head) = (phrase.form, phrase.attributes, phrase.head);
        let has = |relation| self.text.dependent(head, relation).is_some();
        let has_cue = |wanted| {
            self.text
                .dependents(head)
                .any(|word| cue(self.text.words[word].hash, self.language) == Some(wanted))
        };
        let is_third =
            matches!(form, PhraseForm::Personal | PhraseForm::Possessive | PhraseForm::Reflexive)
                && phrase.person == Person::Third;
        let is_plural = attributes.number == Some(Number::Plural);
        let is_human =
            is_third && !is_plural && (attributes.gender.is_some() || self.follows_person(place));
        holding! {
            Pronoun: form.is_pronoun(),
            Personal: form == PhraseForm::Personal,
            Possessive: form == PhraseForm::Possessive,
            Reflexive: form == PhraseForm::Reflexive,
            Demonstrative: form == PhraseForm::Demonstrative,
            Relative: form == PhraseForm::Relative,
            Nominal: form.is_nominal(),
            Definite: form == PhraseForm::Definite,
            Bare: form == PhraseForm::Bare,
            Indefinite: form == PhraseForm::Indefinite,
            Name: form == PhraseForm::Name,
            FirstPerson: phrase.person == Person::First,
            SecondPerson: phrase.person == Person::Second,
            HeOrShe: is_human,
            It: is_third && !is_plural && !is_human,
            They: is_third && is_plural,
            Plural: is_plural,
            Subject: phrase.role == Relation::Subject,
            Object: phrase.role == Relation::Object,
            Speaks: phrase.speaks,
            Modifier: matches!(phrase.role, Relation::Compound | Relation::Title | Relation::Flat),
            Predicate: has(Relation::Copula),
            Coordination: phrase.is_coordination,
            Quoted: phrase.quote.is_some(),
            OpensSentence: phrase.words.start == self.text.sentences[phrase.sentence].start,
            Expletive: form.is_pronoun() && self.is_expletive(phrase),
            Modified: !phrase.adjuncts.is_empty(),
            Postmodified: has(Relation::NounModifier) || has(Relation::RelativeClause) || has(Relation::NounClause),
            Counted: has(Relation::Numeral),
            Possessed: has(Relation::Possessor),
            Pointing: has_cue(WordClass::Pointing),
            Contrasted: has_cue(WordClass::Contrast),
            Person: attributes.category == Some(Category::Person),
            Group: attributes.category == Some(Category::Group),
            Place: attributes.category == Some(Category::Place),
            Time: attributes.category == Some(Category::Time),
            Tagged: attributes.name.is_some(),
        }
    }

    /// Romanian has no "it": a pronoun is taken for "he" or "she" if such a person is near.
    fn follows_person(&self, place: usize) -> bool {
        let pronoun = &self.phrases[place];
        let fits = |other: &Phrase| {
            let is_woman = other.attributes.gender.or(other.inflection) == Some(Gender::Feminine);
            let is_person = other.attributes.category == Some(Category::Person)
                && other.attributes.number == Some(Number::Singular);
            let agrees =
                pronoun.inflection.is_none_or(|gender| (gender == Gender::Feminine) == is_woman);
            agrees && (is_person || other.as_anaphor.has(Condition::HeOrShe))
        };
        self.language == Language::Romanian
            && (pronoun.speaks
                || self.phrases[place.saturating_sub(PERSON_REACH)..place].iter().any(fits))
    }

    fn is_expletive(&self, pronoun: &Phrase) -> bool {
        let has_clause = |predicate: usize| {
            let has = |relation| self.text.dependent(predicate, relation).is_some();
            has(Relation::Copula) && (has(Relation::Complement) || has(Relation::OpenComplement))
        };
        let governor = self.text.words[pronoun.head].governor;
        self.text.normal(pronoun.head) == "it"
            && (pronoun.role == Relation::Expletive || governor.is_some_and(has_clause))
    }

    fn is_bracketed(&self, phrase: &Phrase) -> bool {
        let before = (self.text.sentences[phrase.sentence].start..phrase.head).rev();
        let mut marks = before.take(LONGEST_ASIDE).map(|word| self.text.normal(word));
        marks.find(|&mark| mark == "(" || mark == ")") == Some("(")
    }

    fn as_antecedent(&self, phrase: &Phrase, own: Conditions) -> Conditions {
        let governor =
            self.text.words[phrase.head].governor.map(|governor| &self.text.words[governor]);
        holding! {
            ToName: own.has(Condition::Name),
            ToPronoun: own.has(Condition::Pronoun),
            ToDefinite: own.has(Condition::Definite),
            ToIndefinite: own.has(Condition::Indefinite),
            ToBare: own.has(Condition::Bare),
            ToPlural: own.has(Condition::Plural),
            ToSubject: own.has(Condition::Subject),
            ToMainSubject: own.has(Condition::Subject) && governor.is_some_and(|verb| verb.governor.is_none()),
            ToObject: own.has(Condition::Object),
            ToPossessor: phrase.role == Relation::Possessor,
            ToModifier: own.has(Condition::Modifier),
            ToPredicate: own.has(Condition::Predicate),
            ToEmbedded: phrase.role == Relation::NounModifier,
            ToCoordination: phrase.is_coordination,
            ToConjunct: phrase.role == Relation::Conjunct || !phrase.is_coordination && self.text.dependent(phrase.head, Relation::Conjunct).is_some(),
            ToQuoted: own.has(Condition::Quoted),
            ToModified: own.has(Condition::Modified),
            ToPostmodified: own.has(Condition::Postmodified),
            ToContrasted: own.has(Condition::Contrasted) || own.has(Condition::Expletive),
            ToSentenceOpener: own.has(Condition::OpensSentence),
            ToBracketed: self.is_bracketed(phrase),
            ToSpeaker: phrase.speaks,
        }
    }
}
