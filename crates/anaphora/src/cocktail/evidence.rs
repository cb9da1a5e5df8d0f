//! Which candidates an anaphor may take at all, and the conditions that hold of each.

use smallvec::SmallVec;

use super::Candidate;
use super::entities::Entities;
use crate::conditions::{Condition, Conditions, holding};
use crate::heuristics::Heuristics;
use crate::language::{Language, Sort, compatible};
use crate::phrases::{Form, Person, Phrase, Reading};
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
pub struct Inquiry<'a> {
    reading: &'a Reading,
    entities: &'a Entities,
    heuristics: &'a Heuristics,
    place: usize,
    anaphor: &'a Phrase,
    /// Those of its own clause first, then of the clauses above.
    subjects: SmallVec<[usize; 4]>,
    object: Option<usize>,
    conjunct: Option<usize>,
    wholes: SmallVec<[Synset; 4]>,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        reading: &'a Reading,
        entities: &'a Entities,
        heuristics: &'a Heuristics,
        place: usize,
    ) -> Self {
        let anaphor = &reading.phrases[place];
        let argument = |relation| {
            let ancestors = reading.text.ancestors(anaphor.head);
            ancestors
                .filter_map(move |word| reading.argument(word, relation))
                .filter(|&other| other != place)
        };
        let conjunct = reading.text.ancestors(anaphor.head).take(1).find_map(|owned| {
            let owned = &reading.text.words[owned];
            reading.phrase_at(owned.governor.filter(|_| owned.relation == Relation::Conjunct)?)
        });
        let wholes = if anaphor.form == Form::Definite {
            Wordnet::built_in().wholes(&anaphor.noun)
        } else {
            SmallVec::new()
        };
        let (subjects, object) =
            (argument(Relation::Subject).take(4).collect(), argument(Relation::Object).next());
        Self { reading, entities, heuristics, place, anaphor, subjects, object, conjunct, wholes }
    }

    /// The phrases that may be the antecedent even if they come later.
    pub fn ahead(&self) -> impl Iterator<Item = usize> {
        let speaker = self.speaker().filter(|_| self.anaphor.person == Person::First);
        let is_open = |&subject: &usize| {
            self.anaphor.form.is_pronoun() && self.reading.phrases[subject].form != Form::Relative
        };
        self.subjects.iter().copied().filter(is_open).chain(speaker)
    }

    fn speaker(&self) -> Option<usize> {
        self.anaphor.quote?.speaker
    }

    /// `places` have the closest first.
    pub fn weigh(&self, places: &[usize]) -> Vec<Candidate> {
        // People do not call themselves "he" or "she".
        let speaker = self.speaker().filter(|_| self.anaphor.as_anaphor.has(Condition::HeOrShe));
        let barred = [Some(self.place), self.coargument(), speaker]
            .map(|phrase| phrase.map(|phrase| self.entities.root(phrase)));
        let spoken_of = self.spoken_of(places);
        let mut candidates = Vec::with_capacity(places.len());
        let mut seen = Conditions::default();
        for &place in places {
            let (other, entity) = (&self.reading.phrases[place], self.entities.root(place));
            if barred.contains(&Some(entity)) || spoken_of.contains(&entity) || !self.agrees(place)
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
            candidates.push(Candidate {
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
    fn spoken_of(&self, places: &[usize]) -> SmallVec<[usize; 2]> {
        let is_quoted_name = |&place: &usize| {
            let other = &self.reading.phrases[place];
            other.form == Form::Name
                && other.traits.sort == Some(Sort::Person)
                && other.quote.is_some_and(|quote| quote.speaker == Some(self.place))
        };
        let places = if self.anaphor.speaks { places } else { &[] };
        places.iter().copied().filter(is_quoted_name).map(|name| self.entities.root(name)).collect()
    }

    /// In "Ann saw her", "her" is not Ann.
    fn coargument(&self) -> Option<usize> {
        let is_complement = matches!(self.anaphor.role, Relation::Object | Relation::Oblique);
        let verb = self.reading.text.words[self.anaphor.head].governor?;
        let is_free = !matches!(self.anaphor.form, Form::Reflexive | Form::Possessive)
            && self.anaphor.person == Person::Third;
        // A Romanian verb without a subject mostly shares that of the clause above, unless it is passive.
        let unspoken = || {
            let next = self.anaphor.head + 1;
            let is_passive = next < self.reading.text.words.len()
                && matches!(self.reading.text.normal(next), "se" | "s-" | "s");
            let is_shared = self.reading.language == Language::Romanian && !is_passive;
            self.subjects.first().copied().filter(|_| is_shared)
        };
        let subject = self.reading.argument(verb, Relation::Subject).or_else(unspoken);
        subject.filter(|_| is_complement && is_free)
    }

    fn agrees(&self, place: usize) -> bool {
        let (anaphor, other) = (self.anaphor, &self.reading.phrases[place]);
        let (own, theirs) = (self.entities.of(self.place).traits, self.entities.of(place).traits);
        let is_pronoun = anaphor.form.is_pronoun();
        let persons_fit = match (anaphor.person, other.person) {
            (Person::Third, Person::Third) => is_pronoun || !other.form.is_pronoun(),
            (Person::First, Person::Third) => {
                self.speaker() == Some(place)
                    || own.sort.is_none() && theirs.sort == Some(Sort::Group)
            }
            (own, theirs) => own == theirs,
        };
        // A team or a firm may be "they" or "we", and Romanian nouns for one are singular.
        let is_collective =
            theirs.sort == Some(Sort::Group) && (is_pronoun || other.form == Form::Name);
        let numbers_fit = compatible(anaphor.traits.number, other.traits.number)
            || is_collective
                && !other.form.is_pronoun()
                && !other.as_anaphor.has(Condition::Plural);
        let inflection =
            other.inflection.filter(|_| theirs.sort != Some(Sort::Person)).or(theirs.gender);
        let is_nested = other.words.contains(&anaphor.head)
            && (!is_pronoun || anaphor.head < other.head)
            || anaphor.words.contains(&other.head);
        let is_person =
            theirs.gender.is_some() || theirs.name.is_some() && theirs.sort == Some(Sort::Person);
        let is_it =
            self.reading.language == Language::English && anaphor.as_anaphor.has(Condition::It);
        let is_it_for_person = is_person && (is_it || anaphor.form == Form::Demonstrative);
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
        let other = &self.reading.phrases[place];
        let is_thing = || {
            !compatible(self.entities.of(place).traits.sort, Some(Sort::Person))
                && !other.noun.may_be(Sort::Person)
        };
        self.reading.language == Language::English
            && self.anaphor.as_anaphor.has(Condition::HeOrShe)
            && (other.form == Form::Demonstrative || other.form.is_nominal() && is_thing())
    }

    fn chain(&self, place: usize) -> Conditions {
        let (own, entity) = (self.entities.of(self.place).traits, self.entities.of(place));
        let (other, sort) = (&self.reading.phrases[place], entity.traits.sort);
        let gender = own.gender.or(self.anaphor.inflection);
        let own_sort =
            own.sort.or(self.anaphor.as_anaphor.has(Condition::HeOrShe).then_some(Sort::Person));
        holding! {
            ToPerson: sort == Some(Sort::Person),
            ToGroup: sort == Some(Sort::Group),
            ToPlace: sort == Some(Sort::Place),
            ToTime: sort == Some(Sort::Time),
            ToThing: sort == Some(Sort::Thing),
            ToNamed: entity.traits.name.is_some(),
            ToChained: entity.size > 1,
            ToFrequent: entity.size > 3,
            ToTopic: entity.size > 2 && 2 * entity.size > self.entities.largest,
            ToFirstNamed: entity.traits.name.is_some() && entity.traits.name == self.reading.first_person,
            SameGender: gender.is_some() && gender == entity.traits.gender,
            SameNumber: self.anaphor.traits.number == other.traits.number,
            SameSort: own_sort.is_some() && own_sort == sort,
            OtherSort: !compatible(own_sort, sort),
            SamePronoun: other.form.is_pronoun()
                && other.form != Form::Relative
                && (other.form == Form::Demonstrative) == (self.anaphor.form == Form::Demonstrative)
                && other.person == self.anaphor.person
                && other.traits.gender == self.anaphor.traits.gender
                && other.traits.number == self.anaphor.traits.number,
        }
    }

    fn position(&self, place: usize) -> Conditions {
        let (anaphor, other) = (self.anaphor, &self.reading.phrases[place]);
        let (sentences, words) =
            (anaphor.sentence.abs_diff(other.sentence), anaphor.head.abs_diff(other.head));
        let governor = |phrase: &Phrase| {
            self.reading.text.words[phrase.head]
                .governor
                .map(|word| self.reading.text.words[word].key)
        };
        let speaker =
            |phrase: &Phrase| phrase.quote?.speaker.map(|speaker| self.entities.root(speaker));
        let is_it = |phrase: Option<usize>| {
            phrase.is_some_and(|phrase| self.entities.root(phrase) == self.entities.root(place))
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
        let (anaphor, other) = (self.anaphor, &self.reading.phrases[place]);
        let is_alike = anaphor.is_coordination == other.is_coordination && other.form != Form::Verb;
        let same_head = is_alike && anaphor.noun.lemma == other.noun.lemma;
        let is_coercible = is_alike && !same_head && anaphor.form == Form::Definite;
        let kinship =
            if is_coercible { anaphor.lineage.compare(&other.lineage) } else { Default::default() };
        let shared = anaphor
            .adjuncts
            .iter()
            .filter(|&word| other.adjuncts.contains(word) || *word == other.noun.lemma)
            .count();
        let (is_covered, covers) =
            (shared == anaphor.adjuncts.len(), shared >= other.adjuncts.len());
        let traits = self.entities.of(place).traits;
        let name_type = traits
            .name
            .map(|chain| &self.reading.name_types[chain])
            .filter(|_| other.form == Form::Name);
        let classes = self.heuristics.classes.of(self.reading.language);
        let conditions = holding! {
            SameText: anaphor.wording == other.wording,
            SameHead: same_head,
            SameAdjuncts: is_covered && covers,
            LessSpecific: is_covered,
            SharedAdjunct: shared > 0,
            RivalAdjuncts: !is_covered && !covers,
            HeadInName: is_alike && other.form == Form::Name && (same_head || other.adjuncts.contains(&anaphor.noun.lemma)),
            Synonym: kinship.is_synonym,
            Similar: kinship.similarity >= self.heuristics.similarity,
            SameClass: is_coercible && classes.joins(anaphor.noun.lemma, other.noun.lemma, name_type),
            NounForType: is_coercible && name_type.is_some() && anaphor.traits.sort == traits.sort,
            Hypernym: kinship.is_hypernym,
            Meronym: is_coercible && self.wholes.iter().any(|whole| other.noun.senses.contains(whole)),
            Derivation: other.form == Form::Verb,
        };
        (conditions, kinship.similarity)
    }
}
