//! The dataflow, one step a file. The steps' logic is in `reader` and `cluster`; here is only how
//! it is spread over workers and kept up to date.
//!
//! ```text
//! frames -> read -> latest -> screen -> senses -> link -> agglomerate -> collect -> registry
//! ```

mod agglomerate;
mod collect;
mod hosts;
mod latest;
mod link;
mod message;
mod name_chains;
mod pair;
mod paper;
mod read;
mod screen;
mod senses;
mod stage;
mod steps;
mod workers;

pub use self::hosts::Hosts;
pub use self::message::{Closed, Epoch, Item, Numbered};
pub use self::workers::{Feed, Plan, Workers};
