//! What is particular to each language: the word lists of `languages/<code>/`, part of the binary.
//!
//! `languages/README.md` describes the files. Nothing is parsed until it is asked for.

mod files;
mod per_language;
mod word_classes;

pub use files::{SHARED, all, file, lines, list, list_of_all};
pub use per_language::PerLanguage;
pub use word_classes::WordClasses;
