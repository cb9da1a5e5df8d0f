//! A parsed document with its phrases.

use coreflow_core::document::EntityType;

use super::phrase::Phrase;
use crate::language::Language;
use crate::syntax::{ParsedText, Relation};

/// A document, ready to be resolved.
pub struct Discourse {
    pub language: Language,
    pub text: ParsedText,
    /// In the order of their heads.
    pub phrases: Vec<Phrase>,
    /// The type of each chain of names.
    pub name_types: Vec<EntityType>,
    /// The place among them of the first person's.
    pub first_person: Option<usize>,
    /// For each word, the phrase that it heads or the name that it is in.
    pub(super) phrase_at: Vec<Option<usize>>,
}

impl Discourse {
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
