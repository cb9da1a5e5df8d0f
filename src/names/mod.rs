//! Names: their normal form, and whether two of them can be one name. See `docs/names.md`.

mod align;
mod analyse;
mod blocking;
mod caution;
mod chain;
mod compare;
mod features;
pub mod hungarian;
mod key;
pub mod logistic;
mod lookup;
mod matcher;
mod model;
mod name;
mod person;
mod sounds;
mod spelling;
pub mod table2;
mod tokens;
pub mod train;
mod traits;
mod unspaced;
mod vocabulary;

pub use blocking::Role;
pub use chain::{ChainNames, display_quality};
pub use compare::Verdict;
pub use key::NameKey;
pub use matcher::{AlignedWords, Matcher};
pub use name::Name;
pub use traits::Traits;
