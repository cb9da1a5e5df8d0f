//! A row of a name list, as words.

use coreflow_names::NameKey;
use coreflow_names::analyse::tokens_of;
use coreflow_names::model::Model;
use coreflow_names::reading::Reading;

use super::lists::Translation;

pub struct Row<'a> {
    pub source: &'a Translation,
    pub english: Vec<Reading>,
    pub name: Vec<Reading>,
}

impl<'a> Row<'a> {
    pub fn read(model: &Model, source: &'a Translation) -> Option<Self> {
        let read = |key: &NameKey| model.read(tokens_of(key).words, key.is_person());
        let (english, name) = (read(&source.english), read(&source.name));
        (!english.is_empty() && !name.is_empty()).then_some(Self { source, english, name })
    }
}
