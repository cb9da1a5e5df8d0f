//! Names: their normal form, and whether two of them can be one name.

mod chain;
mod key;
mod matcher;

pub use chain::{ChainNames, display_quality};
pub use key::NameKey;
pub use matcher::{Matcher, Name, Role, Traits, Verdict};
