//! Which names of one document are one entity's.

mod form;
mod grouping;

pub use grouping::{chain_found, chain_names};
