//! Names: their normal form, and whether two of them can be one name. See `docs/names.md`.
//!
//! [`Matcher`] is all that most callers need. The public modules are there for the trainers.

mod align;
pub mod analyse;
mod blocking;
mod bodies;
mod chain;
mod compare;
mod country;
mod display;
mod explain;
pub mod gazetteer;
mod gender;
pub mod hungarian;
mod inflection;
mod key;
pub mod latin;
mod legal_form;
mod link_features;
pub mod logistic;
mod matcher;
pub mod model;
mod name;
pub mod name_index;
pub mod name_table;
mod organisation;
mod person;
pub mod places;
pub mod reading;
mod rest;
mod shortening;
mod signature;
pub mod sounds;
pub mod spelling;
pub mod table2;
pub mod tokens;
mod traits;
mod unspaced;
pub mod vocabulary;
mod weights;

pub use blocking::{BlockingKey, Role};
pub use chain::{ChainNames, usual_spelling};
pub use compare::{Relation, Verdict};
pub use country::Country;
pub use display::printable;
pub use explain::AlignedWords;
pub use key::{Implied, NameKey};
pub use link_features::NameFeature;
pub use matcher::{Matcher, OtherMeaning};
pub use name::Name;
pub use name_index::NameIndex;
pub use name_table::Spelling;
pub use shortening::ShorteningFeature;
pub use signature::Signature;
pub use traits::Traits;
pub use weights::Weights;
