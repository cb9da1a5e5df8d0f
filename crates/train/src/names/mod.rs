//! The trainers of the name matcher, the gazetteer, and the models of chains, links and lists.

pub mod chains;
pub mod gazetteer;
mod letters;
pub mod links;
mod lists;
mod matcher;
pub(crate) mod newton;
mod row;
pub mod screening;
mod words;

pub use self::lists::{Translation, read_lists};
pub use self::matcher::train;
