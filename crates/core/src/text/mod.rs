//! Plain text in any script: words, sentences, folding, affixes and titles.

mod abbreviations;
mod affixes;
mod boilerplate;
mod clitics;
mod fold;
mod script;
mod search_terms;
mod sentences;
mod stem;
mod titles;
mod words;

pub use abbreviations::{Abbreviation, abbreviation};
pub use affixes::{Affixes, Side};
pub use boilerplate::{Boilerplate, boilerplate, boilerplate_near};
pub use clitics::Clitics;
pub use fold::{fold, fold_into};
pub use script::Script;
pub use search_terms::{index_terms, query_terms};
pub use sentences::{sentences, sentences_in, within_reach};
pub use stem::stem;
pub use titles::{Gender, Title, title};
pub use words::{WordSpan, tokens, words};
