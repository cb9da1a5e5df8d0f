//! Names: their normal form, and whether two of them can be one name. See `docs/names.md`.

mod align;
pub mod analyse;
mod blocking;
mod caution;
mod chain;
pub mod compare;
pub mod features;
pub mod hungarian;
mod key;
pub mod logistic;
pub mod lookup;
mod matcher;
pub mod model;
mod name;
mod person;
pub mod sounds;
pub mod spelling;
pub mod table2;
pub mod tokens;
mod traits;
mod unspaced;
pub mod vocabulary;

pub use blocking::Role;
pub use chain::{ChainNames, display_quality};
pub use compare::Verdict;
pub use key::NameKey;
pub use matcher::{AlignedWords, Matcher};
pub use name::Name;
pub use traits::Traits;
