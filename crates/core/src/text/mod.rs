//! Plain text in any script: words, sentences, folding and light stemming.

mod fold;
mod script;
mod sentences;
mod stem;
mod words;

pub use fold::{fold, fold_into};
pub use script::Script;
pub use sentences::sentences;
pub use stem::stem;
pub use words::{Word, words};
