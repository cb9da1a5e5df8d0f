//! The referring expressions of a document: names, noun phrases and pronouns.

mod constructions;
mod cues;
mod extent;
mod find;
mod profile;
mod pronouns;
mod quotes;

use std::ops::Range;

use smallvec::SmallVec;

use super::conditions::{Condition, Conditions};
use super::language::{Gender, Key, Language, Number, Sort};
use super::syntax::{Model, Parsed, Relation};
use super::wordnet::{Lineage, Noun};
use coreflow_core::document::{Chain, EntityType};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    Personal,
    Possessive,
    Reflexive,
    Demonstrative,
    Relative,
    Definite,
    #[default]
    Bare,
    Indefinite,
    Name,
    /// Only ever the antecedent of a noun derived from it.
    Verb,
}

impl Form {
    pub fn is_pronoun(self) -> bool {
        matches!(
            self,
            Self::Personal
                | Self::Possessive
                | Self::Reflexive
                | Self::Demonstrative
                | Self::Relative
        )
    }

    pub fn is_nominal(self) -> bool {
        matches!(self, Self::Definite | Self::Bare | Self::Indefinite)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Person {
    First,
    Second,
    #[default]
    Third,
}

/// What is known of a referent.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// A person's sex.
    pub gender: Option<Gender>,
    pub number: Option<Number>,
    pub sort: Option<Sort>,
    /// A place among the chains of names that the document came with.
    pub name: Option<usize>,
}

#[derive(Default)]
pub struct Phrase {
    pub form: Form,
    pub head: usize,
    /// All its words, with modifiers and appositions.
    pub words: Range<usize>,
    /// The bytes of the name, or else of the head.
    pub core: Range<usize>,
    pub sentence: usize,
    pub role: Relation,
    pub person: Person,
    pub traits: Traits,
    /// The gender of a Romanian word, whatever it stands for.
    pub inflection: Option<Gender>,
    pub noun: Noun,
    pub lineage: Lineage,
    /// The content words beside the head.
    pub adjuncts: SmallVec<[Key; 4]>,
    /// All its words as one key.
    pub wording: Key,
    pub is_coordination: bool,
    /// Whether it is the subject of a verb of communication.
    pub speaks: bool,
    pub quote: Option<Quote>,
    /// The phrases that a construction says it restates.
    pub ties: SmallVec<[(Condition, usize); 1]>,
    /// What holds of it in each part.
    pub as_anaphor: Conditions,
    pub as_antecedent: Conditions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Quote {
    first_word: usize,
    pub speaker: Option<usize>,
}

/// A document, ready to be resolved.
pub struct Reading {
    pub language: Language,
    pub text: Parsed,
    /// In the order of their heads.
    pub phrases: Vec<Phrase>,
    /// The type of each chain of names.
    pub name_types: Vec<EntityType>,
    /// The place among them of the first person's.
    pub first_person: Option<usize>,
    /// For each word, the phrase that it heads or the name that it is in.
    phrase_at: Vec<Option<usize>>,
}

impl Reading {
    /// `sentences` are the tokens, as bytes of `source`.
    pub fn new(
        source: &str,
        sentences: &[Vec<Range<usize>>],
        language: Language,
        names: &[Chain],
    ) -> Self {
        let mut text = Parsed::new(source, sentences);
        let located = find::locate_names(&text, names);
        let ends_name =
            |word: usize| located[word].as_ref().is_some_and(|name| name.words.end == word + 1);
        Model::built_in(language).analyse(&mut text, ends_name);
        let mut reading = Self {
            language,
            phrase_at: vec![None; text.words.len()],
            text,
            phrases: Vec::new(),
            name_types: names.iter().map(|chain| chain.entity_type.clone()).collect(),
            first_person: names.iter().position(|chain| chain.entity_type == EntityType::Person),
        };
        reading.find_phrases(&located);
        reading.tie_constructions();
        reading.attribute_quotes(source);
        reading.profile_phrases();
        reading
    }

    pub fn phrase_at(&self, word: usize) -> Option<usize> {
        *self.phrase_at.get(word)?
    }

    /// The phrase that depends on a word in some way. Of a coordination, that is the whole.
    pub fn argument(&self, word: usize, relation: Relation) -> Option<usize> {
        let first = self.phrase_at(self.text.dependent(word, relation)?)?;
        let is_conjunct = self.phrases.get(first + 1).is_some_and(|next| next.is_coordination);
        Some(first + usize::from(is_conjunct))
    }
}
