//! From raw text to chains: the language, then the names, then which of them belong together.
//!
//! `network` is the built-in tagger. `crf` is the one that `coreflow train tagger` makes.

mod annotator;
mod chains;
pub mod crf;
mod found;
mod inflection;
mod language;
pub mod letters;
mod network;
mod rules;
mod tagger;
pub mod tokens;
mod well_known;
mod wrapping;

pub use annotator::{Annotator, Coverage, Settings};
pub use chains::{
    CHAIN_MODEL, ChainExample, chain_features, chain_names, choice_examples, fit_examples,
};
pub use language::identify as identify_language;
