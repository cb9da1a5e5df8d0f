//! The trainers of the name matcher, the gazetteer, the chain model and the link model.

pub mod chains;
pub mod gazetteer;
mod letters;
pub mod links;
mod lists;
mod matcher;
mod newton;
mod row;
mod words;

pub use self::lists::{Translation, read_lists};
pub use self::matcher::train;
