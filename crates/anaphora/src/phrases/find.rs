//! Making a phrase of each name, pronoun and head noun.

use std::ops::Range;

use hashbrown::HashSet;

use super::cues::{Cue, cue};
use super::extent::{extent, is_conjunct};
use super::pronouns::{is_object_clitic, pronoun};
use super::{Form, Person, Phrase, Reading, Traits};
use crate::language::{Gender, Key, Language, Number, Sort};
use crate::syntax::{Mark, Parsed, Pos, Relation};
use crate::wordnet::{Noun, Wordnet};
use coreflow_core::document::{Chain, EntityType};

#[derive(Clone)]
pub struct Name {
    pub words: Range<usize>,
    span: Range<usize>,
    chain: usize,
}

/// For each word, the name that it is in. Of names that overlap, the first listed counts.
pub fn locate_names(text: &Parsed, chains: &[Chain]) -> Vec<Option<Name>> {
    let mut names = vec![None; text.words.len()];
    for (chain, mentions) in chains.iter().map(Chain::names).enumerate() {
        for span in mentions.filter_map(|mention| mention.span.clone()) {
            let words = text.words_in(&span);
            if names[words.clone()].iter().all(Option::is_none) {
                names[words.clone()].fill(Some(Name { words, span, chain }));
            }
        }
    }
    names
}

impl Reading {
    pub(super) fn find_phrases(&mut self, names: &[Option<Name>]) {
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

    fn phrase(&self, form: Form, head: usize, words: Range<usize>) -> Phrase {
        let word = &self.text.words[head];
        let noun = Noun { lemma: word.key, ..Noun::default() };
        let (core, sentence, role) = (word.span.clone(), word.sentence, word.relation);
        Phrase { form, head, words, core, sentence, role, noun, ..Phrase::default() }
    }

    fn cue(&self, word: usize) -> Option<Cue> {
        cue(self.text.words[word].key, self.language)
    }

    fn name(&self, name: &Name) -> Phrase {
        let depth = |&word: &usize| self.text.ancestors(word).count();
        let head = name.words.clone().rev().min_by_key(depth).unwrap_or(name.words.start);
        let around = extent(&self.text, head, false);
        let words = around.start.min(name.words.start)..around.end.max(name.words.end);
        let sort = match self.name_types[name.chain] {
            EntityType::Person => Some(Sort::Person),
            EntityType::Organisation => Some(Sort::Group),
            EntityType::Location => Some(Sort::Place),
            EntityType::Other(_) => None,
        };
        let is_person = sort == Some(Sort::Person);
        let gender = self.gender_of_name(&name.words).filter(|_| is_person);
        let number = self.text.words[head]
            .tag
            .number
            .filter(|_| !is_person && sort != Some(Sort::Place))
            .or(Some(Number::Singular));
        let mut phrase = self.phrase(Form::Name, head, words);
        phrase.core = name.span.clone();
        phrase.traits = Traits { gender, number, sort, name: Some(name.chain) };
        phrase
    }

    /// By a title, a known given name, or the ending that most women's names have.
    fn gender_of_name(&self, words: &Range<usize>) -> Option<Gender> {
        match (words.start.checked_sub(1).and_then(|last| self.cue(last)), self.cue(words.start)) {
            (Some(Cue::Male), _) => Some(Gender::Masculine),
            (Some(Cue::Female), _) | (_, Some(Cue::Female | Cue::FemaleName)) => {
                Some(Gender::Feminine)
            }
            (_, Some(Cue::Male | Cue::MaleName)) => Some(Gender::Masculine),
            _ => {
                let endings = ["ia", "na", "la", "ra", "sa", "ta", "da", "ca", "ma", "va"];
                let first = self.text.normal(words.start);
                (words.len() > 1 && endings.iter().any(|ending| first.ends_with(ending)))
                    .then_some(Gender::Feminine)
            }
        }
    }

    fn pronoun(&self, word: usize) -> Option<Phrase> {
        let (form, person, number, gender) = pronoun(&self.text, word, self.language)?;
        let mut phrase = self.phrase(form, word, word..word + 1);
        (phrase.person, phrase.traits.number) = (person, number);
        match self.language {
            Language::English => phrase.traits.gender = gender,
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
        if phrase.traits.gender.is_some()
            || person == Person::First && number == Some(Number::Singular)
        {
            phrase.traits.sort = Some(Sort::Person);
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
        let is_inflected = is_plural || word.tag.oblique || word.tag.mark == Mark::Definite;
        phrase.noun = wordnet.noun(self.text.normal(head), self.language, is_inflected);
        phrase.traits.number = word.tag.number.or(Some(Number::Singular));
        phrase.inflection = word.tag.gender;
        let sense = phrase.noun.senses.first().copied().filter(|_| phrase.form != Form::Name);
        (phrase.traits.sort, phrase.traits.gender) =
            match self.cue(head).or(cue(phrase.noun.lemma, self.language)) {
                Some(Cue::Male) => (Some(Sort::Person), Some(Gender::Masculine)),
                Some(Cue::Female) => (Some(Sort::Person), Some(Gender::Feminine)),
                Some(Cue::MaleName) if phrase.form == Form::Name => {
                    (Some(Sort::Person), Some(Gender::Masculine))
                }
                Some(Cue::FemaleName) if phrase.form == Form::Name => {
                    (Some(Sort::Person), Some(Gender::Feminine))
                }
                Some(Cue::Organisation) => (Some(Sort::Group), None),
                Some(Cue::Place) => (Some(Sort::Place), None),
                _ if is_year => (Some(Sort::Time), None),
                _ => (sense.map(|sense| wordnet.sort(sense)), None),
            };
        if self.language == Language::English && phrase.traits.gender.is_none() {
            phrase.traits.gender = sense.and_then(|sense| wordnet.gender(sense));
        }
        phrase.lineage = wordnet.lineage(&phrase.noun);
        Some(phrase)
    }

    fn form_of_noun(&self, head: usize) -> Form {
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
            has(Cue::Definite)
                && noun.senses.first().is_some_and(|&sense| wordnet.sort(sense) == Sort::Person)
        };
        if word.tag.pos != Pos::Noun && !is_office() {
            Form::Name
        } else if word.tag.mark == Mark::Definite
            || is_owned
            || has(Cue::Definite)
            || has(Cue::Pointing)
        {
            Form::Definite
        } else if has(Cue::Indefinite) || has(Cue::Contrast) {
            Form::Indefinite
        } else {
            Form::Bare
        }
    }

    /// The verbs from which the document's definite nouns derive.
    fn source_verbs(&self) -> HashSet<Key> {
        let wordnet = Wordnet::built_in();
        let is_source = |&word: &usize| {
            self.language == Language::English
                && self.text.words[word].tag.pos == Pos::Noun
                && self.form_of_noun(word) == Form::Definite
        };
        let nouns = (0..self.text.words.len()).filter(is_source);
        nouns.flat_map(|noun| wordnet.source_verbs(self.text.words[noun].key)).collect()
    }

    fn verb(&self, word: usize, sources: &HashSet<Key>) -> Option<Phrase> {
        if self.text.words[word].tag.pos != Pos::Verb || sources.is_empty() {
            return None;
        }
        let lemma = Wordnet::built_in()
            .verb_lemmas(self.text.normal(word))
            .find(|lemma| sources.contains(lemma))?;
        let mut phrase = self.phrase(Form::Verb, word, word..word + 1);
        phrase.noun.lemma = lemma;
        Some(phrase)
    }

    fn coordination(&self, first: &Phrase) -> Option<Phrase> {
        if first.form == Form::Verb
            || !self.text.dependents(first.head).any(|word| is_conjunct(&self.text, word))
        {
            return None;
        }
        let words = extent(&self.text, first.head, true);
        (words.end > first.words.end).then(|| Phrase {
            core: self.text.span(&words),
            is_coordination: true,
            traits: Traits {
                number: Some(Number::Plural),
                sort: first.traits.sort,
                ..Traits::default()
            },
            ..self.phrase(
                if first.form == Form::Indefinite { Form::Indefinite } else { Form::Definite },
                first.head,
                words,
            )
        })
    }
}
