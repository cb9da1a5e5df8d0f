//! From raw text to chains: the language, then the names, then which of them belong together.
//!
//! `network` is the built-in tagger. `crf` only reads the model files that users trained with release 0.1.

mod annotator;
mod chains;
mod crf;
mod found;
mod inflection;
mod language;
mod letters;
pub mod network;
mod rules;
mod tagger;
mod well_known;
mod wrapping;

pub use annotator::{Annotator, Coverage, Settings};
pub use chains::{CHAIN_MODEL, chain_features, chain_names, choice_examples, fit_examples};
pub use language::identify as identify_language;
