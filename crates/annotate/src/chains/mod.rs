//! Which names of one document are one entity's.

mod brackets;
mod form;
mod grouping;

pub use grouping::{chain_found, chain_names};
