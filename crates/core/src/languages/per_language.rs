//! A value for each language, built when that language is first met.

use std::sync::OnceLock;

use super::files;
use crate::document::Lang;

/// Meant for a `static`. All languages without a folder share the value of [`Lang::UNKNOWN`], so a
/// feed with made-up language codes costs no memory.
pub struct PerLanguage<Value> {
    build: fn(Lang) -> Value,
    values: OnceLock<Box<[OnceLock<Box<Value>>]>>,
}

impl<Value> PerLanguage<Value> {
    pub const fn new(build: fn(Lang) -> Value) -> Self {
        Self { build, values: OnceLock::new() }
    }

    pub fn get(&self, lang: Lang) -> &Value {
        let empty = || (0..=files::all().len()).map(|_| OnceLock::new()).collect();
        let values = self.values.get_or_init(empty);
        let (place, lang) = match files::position(lang) {
            Some(place) => (place, lang),
            None => (values.len() - 1, Lang::UNKNOWN),
        };
        values[place].get_or_init(|| Box::new((self.build)(lang)))
    }
}
