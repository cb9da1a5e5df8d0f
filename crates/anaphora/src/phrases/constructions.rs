//! The constructions in which two phrases stand for one thing.

use super::pronouns::is_object_clitic;
use super::{Discourse, Person, Phrase, PhraseForm};
use crate::conditions::Condition;
use crate::language::{Category, Language, Number, compatible};
use crate::syntax::{Pos, Relation, TagFeature};

/// How many words may stand between a noun and the name that it describes.
const LONGEST_DESCRIPTION: usize = 12;

impl Discourse {
    pub(super) fn find_constructions(&mut self) {
        let mut last_named = vec![None; self.name_types.len()];
        for place in 0..self.phrases.len() {
            let phrase = &self.phrases[place];
            if phrase.is_coordination {
                continue;
            }
            let repeated =
                phrase.attributes.name.and_then(|chain| last_named[chain].replace(place));
            let tie = |condition, other: Option<usize>| {
                Some((condition, other.filter(|&other| other != place)?))
            };
            let construction = tie(Condition::Title, self.name_after_title(place))
                .or_else(|| tie(Condition::Apposition, self.host_of_apposition(place)))
                .or_else(|| tie(Condition::Copula, self.subject_of_predicate(phrase)))
                .or_else(|| tie(Condition::RelativeClause, self.host_of_relative(place)))
                .or_else(|| tie(Condition::Doubling, self.doubled_object(phrase)));
            self.phrases[place]
                .constructions
                .extend(tie(Condition::RepeatedName, repeated).into_iter().chain(construction));
        }
    }

    /// "the coach Ann Lee", "compania Dacia"
    fn name_after_title(&self, place: usize) -> Option<usize> {
        let title = &self.phrases[place];
        if title.attributes.name.is_some()
            || title.form.is_pronoun()
            || title.attributes.number != Some(Number::Singular)
        {
            return None;
        }
        let is_romanian = self.language == Language::Romanian;
        let is_adjective =
            |&word: &usize| is_romanian && self.text.words[word].tag.pos == Pos::Adjective;
        let next = (title.head + 1..self.text.sentences[title.sentence].end)
            .take(3)
            .find(|word| !is_adjective(word))?;
        let name_phrase =
            self.phrase_at(next).filter(|&name| self.phrases[name].attributes.name.is_some())?;
        let category = self.phrases[name_phrase].attributes.category;
        let is_marked = matches!(title.role, Relation::Title | Relation::Compound)
            && category == Some(Category::Person);
        // "președintele Senatului" is not the Senate, nor "guvernul Ionescu" Ionescu.
        let is_owner = self.text.words[self.phrases[name_phrase].head].tag.oblique;
        (is_marked || title.attributes.category == category && category.is_some() && !is_owner)
            .then_some(name_phrase)
    }

    /// "Ann Lee, the coach," and "the coach of the team, Ann Lee,"
    fn host_of_apposition(&self, place: usize) -> Option<usize> {
        let phrase = &self.phrases[place];
        if phrase.form.is_pronoun() || phrase.form == PhraseForm::Verb {
            return None;
        }
        let fits = |&host: &usize| {
            let is_title = self.phrases[host].constructions.contains(&(Condition::Title, place));
            host < place && !is_title && restates(phrase, &self.phrases[host])
        };
        let governor =
            self.text.words[phrase.head].governor.filter(|_| phrase.role == Relation::Apposition);
        let parsed = governor.and_then(|governor| self.phrase_at(governor)).filter(fits);
        let by_commas = || match phrase.attributes.name {
            Some(_) => self.description_before(phrase),
            None => self.name_before(phrase),
        };
        parsed.or_else(|| by_commas().filter(fits))
    }

    fn description_before(&self, name: &Phrase) -> Option<usize> {
        let (words, sentence) =
            (self.text.words_in(&name.core), &self.text.sentences[name.sentence]);
        let comma = words.start.checked_sub(1).filter(|&word| self.text.normal(word) == ",")?;
        let is_closed = words.end >= sentence.end
            || self.text.words[words.end].tag.pos == Pos::Punctuation
            || self.language == Language::Romanian;
        if !is_closed || name.attributes.category != Some(Category::Person) {
            return None;
        }
        let before = (sentence.start..comma).rev().take(LONGEST_DESCRIPTION);
        let mut phrases = before
            .take_while(|&word| !self.separates_phrases(word))
            .filter_map(|word| self.phrase_at(word));
        phrases.find(|&other| {
            let other = &self.phrases[other];
            other.form.is_nominal()
                && other.attributes.category == Some(Category::Person)
                && other.attributes.number == Some(Number::Singular)
        })
    }

    fn name_before(&self, noun: &Phrase) -> Option<usize> {
        let is_modifier = |word: usize| {
            let pos = self.text.words[word].tag.pos;
            matches!(pos, Pos::Determiner | Pos::Adjective)
                || word >= noun.words.start && !matches!(pos, Pos::Coordinator | Pos::Adverb)
        };
        let comma = (self.text.sentences[noun.sentence].start..noun.head)
            .rev()
            .find(|&word| !is_modifier(word))?;
        let host =
            self.phrase_at(comma.checked_sub(1)?).filter(|_| self.text.normal(comma) == ",")?;
        let is_free =
            !matches!(noun.role, Relation::Compound | Relation::Possessor | Relation::Title)
                && (self.language == Language::Romanian || noun.role != Relation::Subject)
                && self.text.dependent(noun.head, Relation::Coordinator).is_none();
        let is_person = |phrase: &Phrase| phrase.attributes.category == Some(Category::Person);
        (is_free && is_person(noun) && is_person(&self.phrases[host])).then_some(host)
    }

    fn separates_phrases(&self, word: usize) -> bool {
        let tag = self.text.words[word].tag;
        self.text.normal(word) == ","
            || tag.pos == Pos::Auxiliary
            || tag.pos == Pos::Verb && tag.mark != TagFeature::Participle
    }

    /// "Ann Lee is the coach"
    fn subject_of_predicate(&self, phrase: &Phrase) -> Option<usize> {
        self.text.dependent(phrase.head, Relation::Copula).filter(|_| phrase.form.is_nominal())?;
        let is_qualified = self.text.dependents(phrase.head).any(|word| {
            self.text.words[word].tag.pos == Pos::Preposition
                || matches!(self.text.normal(word), "not" | "n't" | "no" | "never" | "nu")
        });
        let subject = self.argument(phrase.head, Relation::Subject).filter(|_| !is_qualified)?;
        let is_entity = matches!(
            phrase.attributes.category,
            Some(Category::Person | Category::Group | Category::Place)
        );
        (is_entity && restates(phrase, &self.phrases[subject])).then_some(subject)
    }

    /// "the coach, who"
    fn host_of_relative(&self, place: usize) -> Option<usize> {
        let pronoun = &self.phrases[place];
        if pronoun.form != PhraseForm::Relative {
            return None;
        }
        let mut ancestors = self.text.ancestors(pronoun.head);
        let is_clause = |word: usize| {
            matches!(
                self.text.words[word].relation,
                Relation::RelativeClause | Relation::NounClause
            )
        };
        ancestors.find(|&word| is_clause(word))?;
        self.phrase_at(ancestors.next()?)
    }

    /// "l-a văzut pe Ion", "i-a spus lui Ion"
    fn doubled_object(&self, clitic: &Phrase) -> Option<usize> {
        let word = self.text.normal(clitic.head).trim_matches('-');
        let is_clitic = is_object_clitic(word);
        if self.language != Language::Romanian || clitic.form != PhraseForm::Personal || !is_clitic
        {
            return None;
        }
        let sentence = &self.text.sentences[clitic.sentence];
        let is_dative_clitic =
            matches!(word, "i" | "îi" | "li") && clitic.attributes.number == Some(Number::Singular);
        let is_marked = |&place: &usize| {
            let object = &self.phrases[place];
            let first = self.text.words_in(&object.core).start;
            let before = if first > 0 { self.text.normal(first - 1) } else { "" };
            let follows_noun = first > 1
                && self.text.words[first - 1 - usize::from(before == "lui")].tag.pos.is_noun();
            let is_dative = (before == "lui" || self.text.words[object.head].tag.oblique)
                && (!follows_noun || is_dative_clitic && object.form == PhraseForm::Name);
            // "i" is also the plural of "l".
            let is_plural =
                matches!(word, "i" | "îi") && object.attributes.number == Some(Number::Plural);
            let is_accusative = before == "pe"
                && (!is_dative_clitic || is_plural)
                && matches!(object.attributes.category, Some(Category::Person) | None);
            (is_accusative || is_dative && !matches!(word, "l" | "îl" | "o"))
                && object.person == Person::Third
                && (is_accusative && is_plural
                    || compatible(object.attributes.number, clitic.attributes.number))
        };
        let after = (clitic.head + 1..sentence.end).take(7).take_while(|&word| {
            !matches!(self.text.words[word].tag.pos, Pos::Punctuation | Pos::Subordinator)
        });
        // The object may also come first: "lui Ion i s-a spus", "pe care l-a văzut".
        let before = clitic.head.checked_sub(1).filter(|&word| word > sentence.start);
        let relative = (sentence.start + 1..clitic.head)
            .rev()
            .take(5)
            .take_while(|&word| self.text.words[word].tag.pos != Pos::Verb);
        let relative =
            relative.filter(|&word| self.text.normal(word) == "care" && !is_dative_clitic);
        before
            .into_iter()
            .chain(relative)
            .chain(after)
            .filter_map(|word| self.phrase_at(word))
            .find(is_marked)
    }
}

fn restates(phrase: &Phrase, host: &Phrase) -> bool {
    let is_vague = |category| matches!(category, None | Some(Category::Thing));
    let (own, other) = (phrase.attributes, host.attributes);
    let has_person =
        own.category == Some(Category::Person) || other.category == Some(Category::Person);
    // WordNet's first sense is often not the one meant, as with "star" or "head".
    let may_be_person = |phrase: &Phrase| {
        phrase.attributes.category == Some(Category::Person)
            || phrase.noun.senses.is_empty() && phrase.attributes.category.is_none()
            || phrase.noun.may_be(Category::Person)
    };
    let categories_fit = if has_person {
        may_be_person(phrase) && may_be_person(host)
    } else {
        own.category == other.category || is_vague(own.category) || is_vague(other.category)
    };
    categories_fit
        && host.form != PhraseForm::Verb
        && compatible(own.number, other.number)
        && (phrase.form != PhraseForm::Name || host.form != PhraseForm::Name)
}
