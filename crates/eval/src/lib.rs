//! Coreference metrics, as pure functions.
//!
//! `entities` scores a clustering of chains across documents, and `chains` a clustering of mentions
//! within each. Both reduce their two partitions to an `overlap` table, from which the metrics follow.

mod alignment;
mod assignment;
mod chains;
mod entities;
mod overlap;
mod score;

pub use alignment::ChainOptions;
pub use chains::{ChainScores, ChainTally};
pub use entities::{EntityScores, Labelled, Labels, score_entities};
pub use score::Score;
