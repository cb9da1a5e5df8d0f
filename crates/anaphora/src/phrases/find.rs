//! Making a phrase of each name, pronoun and head noun.

use std::ops::Range;

use hashbrown::HashSet;

use super::cues::{WordClass, cue, has_female_ending};
use super::extent::{extent, is_conjunct};
use super::pronouns::{is_object_clitic, pronoun};
use super::{Attributes, Discourse, Person, Phrase, PhraseForm};
use crate::language::{Category, Gender, Language, Number, WordHash};
use crate::syntax::{ParsedText, Pos, Relation, TagFeature};
use crate::wordnet::{Noun, Wordnet};
use coreflow_core::document::{Chain, EntityType};

#[derive(Clone)]
pub struct NameSpan {
    pub words: Range<usize>,
    span: Range<usize>,
    chain: usize,
}

/// For each word, the name that it is in. Of names that overlap, the first listed counts.
pub fn locate_names(text: &ParsedText, chains: &[Chain]) -> Vec<Option<NameSpan>> {
    let mut names = vec![None; text.words.len()];
    for (chain, mentions) in chains.iter().map(Chain::names).enumerate() {
        for span in mentions.filter_map(|mention| mention.span.clone()) {
            let words = text.words_in(&span);
            if names[words.clone()].iter().all(Option::is_none) {
                names[words.clone()].fill(Some(NameSpan { words, span, chain }));
            }
        }
    }
    names
}

impl Discourse {
    pub(super) fn find_phrases(&mut self, names: &[Option<NameSpan>]) {
        let source_verbs = self.source_verbs();
        let mut word = 0;
        while word < names.len() {
            let words = names[word].as_ref().map_or(word..word + 1, |name| name.words.clone());
            let phrase = match &names[word] {
                Some(name) => Some(self.name(name)),
                None => self
                    .pronoun(word)
                    .or_else(|| self.noun(word))
                    .or_else(|| self.verb(word, &source_verbs)),
            };
            word = words.end;
            if let Some(phrase) = phrase {
                self.phrase_at[words].fill(Some(self.phrases.len()));
                let coordination = self.coordination(&phrase);
                self.phrases.push(phrase);
                self.phrases.extend(coordination);
            }
        }
    }

    fn phrase(&self, form: PhraseForm, head: usize, words: Range<usize>) -> Phrase {
        let word = &self.text.words[head];
        let noun = Noun { lemma: word.hash, ..Noun::default() };
        let (core, sentence, role) = (word.span.clone(), word.sentence, word.relation);
        Phrase { form, head, words, core, sentence, role, noun, ..Phrase::default() }
    }

    fn cue(&self, word: usize) -> Option<WordClass> {
        cue(self.text.words[word].hash, self.language)
    }

    fn name(&self, name: &NameSpan) -> Phrase {
        let depth = |&word: &usize| self.text.ancestors(word).count();
        let head = name.words.clone().rev().min_by_key(depth).unwrap_or(name.words.start);
        let around = extent(&self.text, head, false);
        let words = around.start.min(name.words.start)..around.end.max(name.words.end);
        let category = match self.name_types[name.chain] {
            EntityType::Person => Some(Category::Person),
            EntityType::Organisation => Some(Category::Group),
            EntityType::Location => Some(Category::Place),
            EntityType::Other(_) => None,
        };
        let is_person = category == Some(Category::Person);
        let gender = self.gender_of_name(&name.words).filter(|_| is_person);
        let number = self.text.words[head]
            .tag
            .number
            .filter(|_| !is_person && category != Some(Category::Place))
            .or(Some(Number::Singular));
        let mut phrase = self.phrase(PhraseForm::Name, head, words);
        phrase.core = name.span.clone();
        phrase.attributes = Attributes { gender, number, category, name: Some(name.chain) };
        phrase
    }

    /// By a title, a known given name, or the ending that most women's names have.
    fn gender_of_name(&self, words: &Range<usize>) -> Option<Gender> {
        match (words.start.checked_sub(1).and_then(|last| self.cue(last)), self.cue(words.start)) {
            (Some(WordClass::Male), _) => Some(Gender::Masculine),
            (Some(WordClass::Female), _) | (_, Some(WordClass::Female | WordClass::FemaleName)) => {
                Some(Gender::Feminine)
            }
            (_, Some(WordClass::Male | WordClass::MaleName)) => Some(Gender::Masculine),
            _ => {
                let first = self.text.normal(words.start);
                (words.len() > 1 && has_female_ending(first, self.language))
                    .then_some(Gender::Feminine)
            }
        }
    }

    fn pronoun(&self, word: usize) -> Option<Phrase> {
        let (form, person, number, gender) = pronoun(&self.text, word, self.language)?;
        let mut phrase = self.phrase(form, word, word..word + 1);
        (phrase.person, phrase.attributes.number) = (person, number);
        match self.language {
            Language::English => phrase.attributes.gender = gender,
            Language::Romanian => {
                phrase.inflection = gender;
                if is_object_clitic(self.text.normal(word)) {
                    phrase.role = Relation::Object;
                }
                // A clitic's hyphen is no part of the mention.
                let normal = self.text.normal(word);
                phrase.core.start +=
                    usize::from(normal.starts_with('-') && phrase.core.len() == normal.len());
                phrase.core.end -= usize::from(
                    normal.ends_with('-') && self.text.words[word].span.len() == normal.len(),
                );
            }
        }
        if phrase.attributes.gender.is_some()
            || person == Person::First && number == Some(Number::Singular)
        {
            phrase.attributes.category = Some(Category::Person);
        }
        Some(phrase)
    }

    fn noun(&self, head: usize) -> Option<Phrase> {
        let word = &self.text.words[head];
        let is_year = word.tag.pos == Pos::Numeral
            && word.span.len() == 4
            && word.relation != Relation::Numeral;
        let is_part = word.relation == Relation::Flat
            && word.governor.is_some_and(|first| self.phrase_at(first).is_some());
        if !(word.tag.pos.is_noun() || is_year) || is_part {
            return None;
        }
        let mut phrase =
            self.phrase(self.form_of_noun(head), head, extent(&self.text, head, false));
        let (wordnet, is_plural) = (Wordnet::built_in(), word.tag.number == Some(Number::Plural));
        let is_inflected = is_plural || word.tag.oblique || word.tag.mark == TagFeature::Definite;
        phrase.noun = wordnet.noun(self.text.normal(head), self.language, is_inflected);
        phrase.attributes.number = word.tag.number.or(Some(Number::Singular));
        phrase.inflection = word.tag.gender;
        let sense = phrase.noun.senses.first().copied().filter(|_| phrase.form != PhraseForm::Name);
        (phrase.attributes.category, phrase.attributes.gender) =
            match self.cue(head).or(cue(phrase.noun.lemma, self.language)) {
                Some(WordClass::Male) => (Some(Category::Person), Some(Gender::Masculine)),
                Some(WordClass::Female) => (Some(Category::Person), Some(Gender::Feminine)),
                Some(WordClass::MaleName) if phrase.form == PhraseForm::Name => {
                    (Some(Category::Person), Some(Gender::Masculine))
                }
                Some(WordClass::FemaleName) if phrase.form == PhraseForm::Name => {
                    (Some(Category::Person), Some(Gender::Feminine))
                }
                Some(WordClass::Organisation) => (Some(Category::Group), None),
                Some(WordClass::Place) => (Some(Category::Place), None),
                _ if is_year => (Some(Category::Time), None),
                _ => (sense.map(|sense| wordnet.category(sense)), None),
            };
        if self.language == Language::English && phrase.attributes.gender.is_none() {
            phrase.attributes.gender = sense.and_then(|sense| wordnet.gender(sense));
        }
        phrase.hypernym_paths = wordnet.hypernym_paths(&phrase.noun);
        Some(phrase)
    }

    fn form_of_noun(&self, head: usize) -> PhraseForm {
        let word = &self.text.words[head];
        let has = |wanted| {
            self.text.dependents(head).any(|word| {
                self.cue(word) == Some(wanted) && self.text.words[word].tag.pos == Pos::Determiner
            })
        };
        let is_owned = self.text.dependent(head, Relation::Possessor).is_some();
        // A capital does not make a name of "the President".
        let is_office = || {
            let wordnet = Wordnet::built_in();
            let noun = wordnet.noun(self.text.normal(head), self.language, false);
            has(WordClass::Definite)
                && noun
                    .senses
                    .first()
                    .is_some_and(|&sense| wordnet.category(sense) == Category::Person)
        };
        if word.tag.pos != Pos::Noun && !is_office() {
            PhraseForm::Name
        } else if word.tag.mark == TagFeature::Definite
            || is_owned
            || has(WordClass::Definite)
            || has(WordClass::Pointing)
        {
            PhraseForm::Definite
        } else if has(WordClass::Indefinite) || has(WordClass::Contrast) {
            PhraseForm::Indefinite
        } else {
            PhraseForm::Bare
        }
    }

    /// The verbs from which the document's definite nouns derive.
    fn source_verbs(&self) -> HashSet<WordHash> {
        let wordnet = Wordnet::built_in();
        let is_source = |&word: &usize| {
            self.language == Language::English
                && self.text.words[word].tag.pos == Pos::Noun
                && self.form_of_noun(word) == PhraseForm::Definite
        };
        let nouns = (0..self.text.words.len()).filter(is_source);
        nouns.flat_map(|noun| wordnet.source_verbs(self.text.words[noun].hash)).collect()
    }

    fn verb(&self, word: usize, sources: &HashSet<WordHash>) -> Option<Phrase> {
        if self.text.words[word].tag.pos != Pos::Verb || sources.is_empty() {
            return None;
        }
        let lemma = Wordnet::built_in()
            .verb_lemmas(self.text.normal(word))
            .find(|lemma| sources.contains(lemma))?;
        let mut phrase = self.phrase(PhraseForm::Verb, word, word..word + 1);
        phrase.noun.lemma = lemma;
        Some(phrase)
    }

    fn coordination(&self, first: &Phrase) -> Option<Phrase> {
        if first.form == PhraseForm::Verb
            || !self.text.dependents(first.head).any(|word| is_conjunct(&self.text, word))
        {
            return None;
        }
        let words = extent(&self.text, first.head, true);
        (words.end > first.words.end).then(|| Phrase {
            core: self.text.span(&words),
            is_coordination: true,
            attributes: Attributes {
                number: Some(Number::Plural),
                category: first.attributes.category,
                ..Attributes::default()
            },
            ..self.phrase(
                if first.form == PhraseForm::Indefinite {
                    PhraseForm::Indefinite
                } else {
                    PhraseForm::Definite
                },
                first.head,
                words,
            )
        })
    }
}
