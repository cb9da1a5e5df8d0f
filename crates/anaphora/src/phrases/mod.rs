//! The referring expressions of a document: names, noun phrases and pronouns.

mod constructions;
mod cues;
mod discourse;
mod extent;
mod find;
mod phrase;
mod profile;
mod pronouns;
mod quotes;

use std::ops::Range;

use coreflow_core::document::{Chain, EntityType};

pub use self::discourse::Discourse;
pub use self::phrase::{Attributes, Person, Phrase, PhraseForm, Quote};
use crate::language::Language;
use crate::syntax::{ParsedText, SyntaxModel};

impl Discourse {
    /// `sentences` are the tokens, as bytes of `source`.
    pub fn new(
        source: &str,
        sentences: &[Vec<Range<usize>>],
        language: Language,
        names: &[Chain],
    ) -> Self {
        let mut text = ParsedText::new(source, sentences);
        let located = find::locate_names(&text, names);
        let ends_name =
            |word: usize| located[word].as_ref().is_some_and(|name| name.words.end == word + 1);
        SyntaxModel::built_in(language).analyse(&mut text, ends_name);
        let mut discourse = Self {
            language,
            phrase_at: vec![None; text.words.len()],
            text,
            phrases: Vec::new(),
            name_types: names.iter().map(|chain| chain.entity_type.clone()).collect(),
            first_person: names.iter().position(|chain| chain.entity_type == EntityType::Person),
        };
        discourse.find_phrases(&located);
        discourse.find_constructions();
        discourse.attribute_quotes(source);
        discourse.profile_phrases();
        discourse
    }
}
