//! Which candidates an anaphor may take at all, and the conditions that hold of each.

use smallvec::SmallVec;

use super::Antecedent;
use super::partial_chains::PartialChains;
use crate::conditions::{Condition, Conditions, holding};
use crate::heuristics::Heuristics;
use crate::language::{Category, Language, compatible};
use crate::phrases::{Discourse, Person, Phrase, PhraseForm};
use crate::syntax::Relation;
use crate::wordnet::{Synset, Wordnet};

/// A noun's candidate must have one of these.
const RELATED: Conditions = {
    use Condition::*;
    Conditions::of(&[
        SameHead,
        HeadInName,
        Synonym,
        SameClass,
        NounForType,
        Hypernym,
        Meronym,
        Derivation,
    ])
};

/// Nouns less similar than this are never candidates, whatever the threshold of the heuristics.
pub const LEAST_SIMILARITY: u8 = 75;

/// One anaphor, and how its sentence is built around it.
pub struct CandidateFilter<'a> {
    discourse: &'a Discourse,
    partial_chains: &'a PartialChains,
    heuristics: &'a Heuristics,
    place: usize,
    anaphor: &'a Phrase,
    /// Those of its own clause first, then of the clauses above.
    subjects: SmallVec<[usize; 4]>,
    object: Option<usize>,
    conjunct: Option<usize>,
    wholes: SmallVec<[Synset; 4]>,
}

impl<'a> CandidateFilter<'a> {
    pub fn new(
        discourse: &'a Discourse,
        partial_chains: &'a PartialChains,
        heuristics: &'a Heuristics,
        place: usize,
    ) -> Self {
        let anaphor = &discourse.phrases[place];
        let argument = |relation| {
            let ancestors = discourse.text.ancestors(anaphor.head);
            ancestors
                .filter_map(move |word| discourse.argument(word, relation))
                .filter(|&other| other != place)
        };
        let conjunct = discourse.text.ancestors(anaphor.head).take(1).find_map(|owned| {
            let owned = &discourse.text.words[owned];
            discourse.phrase_at(owned.governor.filter(|_| owned.relation == Relation::Conjunct)?)
        });
        let wholes = if anaphor.form == PhraseForm::Definite {
            Wordnet::built_in().wholes(&anaphor.noun)
        } else {
            SmallVec::new()
        };
        let (subjects, object) =
            (argument(Relation::Subject).take(4).collect(), argument(Relation::Object).next());
        Self {
            discourse,
            partial_chains,
            heuristics,
            place,
            anaphor,
            subjects,
            object,
            conjunct,
            wholes,
        }
    }

    /// The phrases that may be the antecedent even if they come later.
    pub fn ahead(&self) -> impl Iterator<Item = usize> {
        let speaker = self.speaker().filter(|_| self.anaphor.person == Person::First);
        let is_open = |&subject: &usize| {
            self.anaphor.form.is_pronoun()
                && self.discourse.phrases[subject].form != PhraseForm::Relative
        };
        self.subjects.iter().copied().filter(is_open).chain(speaker)
    }

    fn speaker(&self) -> Option<usize> {
        self.anaphor.quote?.speaker
    }

    /// `places` have the closest first.
    pub fn describe(&self, places: &[usize]) -> Vec<Antecedent> {
        // People do not call themselves "he" or "she".
        let speaker = self.speaker().filter(|_| self.anaphor.as_anaphor.has(Condition::HeOrShe));
        let barred = [Some(self.place), self.coargument(), speaker]
            .map(|phrase| phrase.map(|phrase| self.partial_chains.root(phrase)));
        let quoted_names = self.quoted_names(places);
        let mut candidates = Vec::with_capacity(places.len());
        let mut seen = Conditions::default();
        for &place in places {
            let (other, entity) = (&self.discourse.phrases[place], self.partial_chains.root(place));
            if barred.contains(&Some(entity))
                || quoted_names.contains(&entity)
                || !self.agrees(place)
            {
                continue;
            }
            let (mut conditions, similarity) = if self.anaphor.form.is_pronoun() {
                Default::default()
            } else {
                self.meaning(place)
            };
            if !self.anaphor.form.is_pronoun()
                && !conditions.has_any(RELATED)
                && similarity < LEAST_SIMILARITY
            {
                continue;
            }
            conditions |= self.anaphor.as_anaphor
                | other.as_antecedent
                | self.chain(place)
                | self.position(place);
            let first = conditions.without(seen);
            seen |= conditions;
            conditions |= holding! {
                Closest: candidates.is_empty(),
                AmongThreeClosest: candidates.len() < 3,
                ClosestName: first.has(Condition::ToName),
                ClosestNoun: first.has(Condition::ToDefinite) || first.has(Condition::ToIndefinite) || first.has(Condition::ToBare),
                ClosestSubject: first.has(Condition::ToSubject),
                ClosestPerson: first.has(Condition::ToPerson),
                ClosestSameHead: first.has(Condition::SameHead) || first.has(Condition::SamePronoun),
            };
            if conditions.has(Condition::ClosestNoun) {
                seen |= Conditions::of(&[
                    Condition::ToDefinite,
                    Condition::ToIndefinite,
                    Condition::ToBare,
                ]);
            }
            candidates.push(Antecedent {
                phrase: place,
                entity,
                conditions,
                similarity,
                salience: 0.0,
            });
        }
        candidates
    }

    /// In '"Ann won," she said', "she" is not Ann.
    fn quoted_names(&self, places: &[usize]) -> SmallVec<[usize; 2]> {
        let is_quoted_name = |&place: &usize| {
            let other = &self.discourse.phrases[place];
            other.form == PhraseForm::Name
                && other.attributes.category == Some(Category::Person)
                && other.quote.is_some_and(|quote| quote.speaker == Some(self.place))
        };
        let places = if self.anaphor.speaks { places } else { &[] };
        places
            .iter()
            .copied()
            .filter(is_quoted_name)
            .map(|name| self.partial_chains.root(name))
            .collect()
    }

    /// In "Ann saw her", "her" is not Ann.
    fn coargument(&self) -> Option<usize> {
        let is_complement = matches!(self.anaphor.role, Relation::Object | Relation::Oblique);
        let verb = self.discourse.text.words[self.anaphor.head].governor?;
        let is_free = !matches!(self.anaphor.form, PhraseForm::Reflexive | PhraseForm::Possessive)
            && self.anaphor.person == Person::Third;
        // A Romanian verb without a subject mostly shares that of the clause above, unless it is passive.
        let unspoken = || {
            let next = self.anaphor.head + 1;
            let is_passive = next < self.discourse.text.words.len()
                && matches!(self.discourse.text.normal(next), "se" | "s-" | "s");
            let is_shared = self.discourse.language == Language::Romanian && !is_passive;
            self.subjects.first().copied().filter(|_| is_shared)
        };
        let subject = self.discourse.argument(verb, Relation::Subject).or_else(unspoken);
        subject.filter(|_| is_complement && is_free)
    }

    fn agrees(&self, place: usize) -> bool {
        let (anaphor, other) = (self.anaphor, &self.discourse.phrases[place]);
        let (own, theirs) = (
            self.partial_chains.of(self.place).attributes,
            self.partial_chains.of(place).attributes,
        );
        let is_pronoun = anaphor.form.is_pronoun();
        let persons_fit = match (anaphor.person, other.person) {
            (Person::Third, Person::Third) => is_pronoun || !other.form.is_pronoun(),
            (Person::First, Person::Third) => {
                self.speaker() == Some(place)
                    || own.category.is_none() && theirs.category == Some(Category::Group)
            }
            (own, theirs) => own == theirs,
        };
        // A team or a firm may be "they" or "we", and Romanian nouns for one are singular.
        let is_collective = theirs.category == Some(Category::Group)
            && (is_pronoun || other.form == PhraseForm::Name);
        let numbers_fit = compatible(anaphor.attributes.number, other.attributes.number)
            || is_collective
                && !other.form.is_pronoun()
                && !other.as_anaphor.has(Condition::Plural);
        let inflection = other
            .inflection
            .filter(|_| theirs.category != Some(Category::Person))
            .or(theirs.gender);
        let is_nested = other.words.contains(&anaphor.head)
            && (!is_pronoun || anaphor.head < other.head)
            || anaphor.words.contains(&other.head);
        let is_person = theirs.gender.is_some()
            || theirs.name.is_some() && theirs.category == Some(Category::Person);
        let is_it =
            self.discourse.language == Language::English && anaphor.as_anaphor.has(Condition::It);
        let is_it_for_person = is_person && (is_it || anaphor.form == PhraseForm::Demonstrative);
        let is_own_quote = other.quote.is_some_and(|quote| quote.speaker == Some(self.place))
            && other.sentence == anaphor.sentence;
        persons_fit
            && !self.is_person_for_thing(place)
            && numbers_fit
            && !is_own_quote
            && !is_nested
            && !is_it_for_person
            && compatible(own.name, theirs.name)
            && compatible(own.gender, theirs.gender)
            && (!is_pronoun || compatible(anaphor.inflection, inflection))
    }

    /// English "he" and "she" do not stand for "this", nor for a noun that no person can be.
    fn is_person_for_thing(&self, place: usize) -> bool {
        let other = &self.discourse.phrases[place];
        let is_thing = || {
            !compatible(self.partial_chains.of(place).attributes.category, Some(Category::Person))
                && !other.noun.may_be(Category::Person)
        };
        self.discourse.language == Language::English
            && self.anaphor.as_anaphor.has(Condition::HeOrShe)
            && (other.form == PhraseForm::Demonstrative || other.form.is_nominal() && is_thing())
    }

    fn chain(&self, place: usize) -> Conditions {
        let (own, entity) =
            (self.partial_chains.of(self.place).attributes, self.partial_chains.of(place));
        let (other, category) = (&self.discourse.phrases[place], entity.attributes.category);
        let gender = own.gender.or(self.anaphor.inflection);
        let own_category = own.category.or(self
            .anaphor
            .as_anaphor
            .has(Condition::HeOrShe)
            .then_some(Category::Person));
        holding! {
            ToPerson: category == Some(Category::Person),
            ToGroup: category == Some(Category::Group),
            ToPlace: category == Some(Category::Place),
            ToTime: category == Some(Category::Time),
            ToThing: category == Some(Category::Thing),
            ToNamed: entity.attributes.name.is_some(),
            ToChained: entity.size > 1,
            ToFrequent: entity.size > 3,
            ToTopic: entity.size > 2 && 2 * entity.size > self.partial_chains.largest,
            ToFirstNamed: entity.attributes.name.is_some() && entity.attributes.name == self.discourse.first_person,
            SameGender: gender.is_some() && gender == entity.attributes.gender,
            SameNumber: self.anaphor.attributes.number == other.attributes.number,
            SameSort: own_category.is_some() && own_category == category,
            OtherSort: !compatible(own_category, category),
            SamePronoun: other.form.is_pronoun()
                && other.form != PhraseForm::Relative
                && (other.form == PhraseForm::Demonstrative) == (self.anaphor.form == PhraseForm::Demonstrative)
                && other.person == self.anaphor.person
                && other.attributes.gender == self.anaphor.attributes.gender
                && other.attributes.number == self.anaphor.attributes.number,
        }
    }

    fn position(&self, place: usize) -> Conditions {
        let (anaphor, other) = (self.anaphor, &self.discourse.phrases[place]);
        let (sentences, words) =
            (anaphor.sentence.abs_diff(other.sentence), anaphor.head.abs_diff(other.head));
        let governor = |phrase: &Phrase| {
            self.discourse.text.words[phrase.head]
                .governor
                .map(|word| self.discourse.text.words[word].hash)
        };
        let speaker = |phrase: &Phrase| {
            phrase.quote?.speaker.map(|speaker| self.partial_chains.root(speaker))
        };
        let is_it = |phrase: Option<usize>| {
            phrase.is_some_and(|phrase| {
                self.partial_chains.root(phrase) == self.partial_chains.root(place)
            })
        };
        holding! {
            SameSentence: sentences == 0,
            WithinOneSentence: sentences <= 1,
            WithinTwoSentences: sentences <= 2,
            WithinFiveSentences: sentences <= 5,
            WithinTwentySentences: sentences <= 20,
            WithinFiveWords: words <= 5,
            WithinFifteenWords: words <= 15,
            Ahead: place > self.place,
            Enclosing: other.words.contains(&anaphor.head),
            SubjectHere: other.role == Relation::Subject && sentences == 0,
            SubjectBefore: other.role == Relation::Subject && sentences == 1,
            ClauseSubject: is_it(self.subjects.first().copied()),
            ClauseObject: self.object == Some(place),
            HigherSubject: self.subjects.iter().skip(1).any(|&subject| subject == place),
            EarlierConjunct: self.conjunct == Some(place),
            SameRole: anaphor.role == other.role,
            SameGovernor: governor(anaphor).is_some() && governor(anaphor) == governor(other),
            SameVoice: anaphor.quote == other.quote || speaker(anaphor).is_some() && speaker(anaphor) == speaker(other),
            QuotedSpeaker: is_it(self.speaker()),
        }
    }

    /// How two nouns or names are related, and their similarity if their heads differ.
    fn meaning(&self, place: usize) -> (Conditions, u8) {
        let (anaphor, other) = (self.anaphor, &self.discourse.phrases[place]);
        let is_alike =
            anaphor.is_coordination == other.is_coordination && other.form != PhraseForm::Verb;
        let same_head = is_alike && anaphor.noun.lemma == other.noun.lemma;
        let is_coercible = is_alike && !same_head && anaphor.form == PhraseForm::Definite;
        let relatedness = if is_coercible {
            anaphor.hypernym_paths.compare(&other.hypernym_paths)
        } else {
            Default::default()
        };
        let shared = anaphor
            .adjuncts
            .iter()
            .filter(|&word| other.adjuncts.contains(word) || *word == other.noun.lemma)
            .count();
        let (is_covered, covers) =
            (shared == anaphor.adjuncts.len(), shared >= other.adjuncts.len());
        let attributes = self.partial_chains.of(place).attributes;
        let name_type = attributes
            .name
            .map(|chain| &self.discourse.name_types[chain])
            .filter(|_| other.form == PhraseForm::Name);
        let classes = self.heuristics.classes.of(self.discourse.language);
        let conditions = holding! {
            SameText: anaphor.wording == other.wording,
            SameHead: same_head,
            SameAdjuncts: is_covered && covers,
            LessSpecific: is_covered,
            SharedAdjunct: shared > 0,
            RivalAdjuncts: !is_covered && !covers,
            HeadInName: is_alike && other.form == PhraseForm::Name && (same_head || other.adjuncts.contains(&anaphor.noun.lemma)),
            Synonym: relatedness.is_synonym,
            Similar: relatedness.similarity >= self.heuristics.similarity,
            SameClass: is_coercible && classes.joins(anaphor.noun.lemma, other.noun.lemma, name_type),
            NounForType: is_coercible && name_type.is_some() && anaphor.attributes.category == attributes.category,
            Hypernym: relatedness.is_hypernym,
            Meronym: is_coercible && self.wholes.iter().any(|&whole| other.noun.senses.contains(&whole) || other.hypernym_paths.contains(whole)),
            Derivation: other.form == PhraseForm::Verb,
        };
        (conditions, relatedness.similarity)
    }
}
