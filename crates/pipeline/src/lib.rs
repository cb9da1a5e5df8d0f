//! The steps from an input line to an event that the dataflow and `batch` share.

pub mod batch;
mod citation;
pub mod config;
mod label;
mod packed;
pub mod packing;
pub mod pairs;
pub mod reader;
pub mod record;
pub mod registry;
pub mod retention;
pub mod screen;
pub mod sketch;
