//! The names that users list, to watch or to vouch for, and how surely a feed's names and text mean
//! them. Nothing here moves a chain.

mod country;
mod country_codes;
pub(crate) mod file;
mod fit;
mod holders;
mod ignored;
pub(crate) mod name_list;
mod occurrences;
pub mod score;
mod screen;
mod sighting;
mod tables;

pub use self::country_codes::country_code;
pub use self::fit::{EVEN_ODDS, Fit, FitKind};
pub use self::holders::{Holder, Holders, listed_names};
pub use self::ignored::Ignored;
pub use self::name_list::{NameList, keys_of, letters_key};
pub use self::score::Scorer;
pub use self::screen::{Finding, Notice, Screen};
pub use self::sighting::Sighting;
pub use self::tables::{Settings, Tables};
