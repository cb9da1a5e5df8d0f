//! One referring expression, and what is known of it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::conditions::{Condition, Conditions};
use crate::language::{Category, Gender, Number, WordHash};
use crate::syntax::Relation;
use crate::wordnet::{HypernymPaths, Noun};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PhraseForm {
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

impl PhraseForm {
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
pub struct Attributes {
    /// A person's sex.
    pub gender: Option<Gender>,
    pub number: Option<Number>,
    pub category: Option<Category>,
    /// A place among the chains of names that the document came with.
    pub name: Option<usize>,
}

#[derive(Default)]
pub struct Phrase {
    pub form: PhraseForm,
    pub head: usize,
    /// All its words, with modifiers and appositions.
    pub words: Range<usize>,
    /// The bytes of the name, or else of the head.
    pub core: Range<usize>,
    pub sentence: usize,
    pub role: Relation,
    pub person: Person,
    pub attributes: Attributes,
    /// The gender of a Romanian word, whatever it stands for.
    pub inflection: Option<Gender>,
    pub noun: Noun,
    pub hypernym_paths: HypernymPaths,
    /// The content words beside the head.
    pub adjuncts: SmallVec<[WordHash; 4]>,
    /// The hash of all its words.
    pub wording: WordHash,
    pub is_coordination: bool,
    /// Whether it is the subject of a verb of communication.
    pub speaks: bool,
    pub quote: Option<Quote>,
    /// The phrases that a construction says it restates.
    pub constructions: SmallVec<[(Condition, usize); 1]>,
    /// The conditions that hold of it as an anaphor, and as an antecedent.
    pub as_anaphor: Conditions,
    pub as_antecedent: Conditions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Quote {
    pub(super) first_word: usize,
    pub speaker: Option<usize>,
}
