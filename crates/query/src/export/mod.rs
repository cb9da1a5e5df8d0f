//! The whole table, or a filtered part of it, for other tools.

mod csv;
mod format;
mod ftm;
mod gexf;

pub use self::format::{Format, export};
