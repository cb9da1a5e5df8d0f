//! The polylingual topic model: topics that mean the same in every language, learnt from texts
//! that are about the same things.

mod corpus;
mod gibbs;
mod model;
mod train;

pub use corpus::Corpus;
pub use model::TopicModel;
pub use train::{Training, train};

use coreflow_core::document::Lang;
use coreflow_core::text;
use coreflow_lexicon::stem_of;

/// The words that topics are made of: each one's byte offset and stem. Numbers are left out.
fn terms(text: &str, lang: Lang) -> impl Iterator<Item = (usize, String)> {
    text::words(text)
        .filter(|word| word.text.chars().any(char::is_alphabetic))
        .map(move |word| (word.start, stem_of(word.text, lang)))
}
