//! Who an entity is, by the words around its mentions: "Energy Minister X", "X, the head of Y".
//!
//! A [`Reader`] finds the statements of one chain, and [`elect`] weighs those of many stories.

mod phrase;
mod setting;
mod statement;
mod tokens;
mod vocabulary;
mod votes;

pub use statement::{Fact, Grounds, Reader, Statement};
pub use votes::{Elected, Support, elect};
