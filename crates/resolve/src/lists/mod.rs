//! The names that users list, to watch or to vouch for, and how surely a feed's names and text mean
//! them. Nothing here moves a chain.

mod country;
pub(crate) mod file;
mod holders;
mod ignored;
pub(crate) mod name_list;
pub mod score;
mod screen;
mod sighting;
mod tables;

pub use self::holders::{Holder, Holders, listed_names};
pub use self::ignored::Ignored;
pub use self::name_list::{NameList, letters_key};
pub use self::score::{Fit, FitKind, Scorer};
pub use self::screen::{Finding, Notice, Screen};
pub use self::sighting::Sighting;
pub use self::tables::{Settings, Tables};
