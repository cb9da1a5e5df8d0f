//! The edges of the graph whose nodes are senses.

use serde::{Deserialize, Serialize};

use crate::node::Node;

/// An edge between people's full names scores this much only if the names match word for word.
pub const SURE_NAMES: i16 = 825;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Weight {
    /// The probability that the two are one entity, in thousandths.
    Score(i16),
    /// Rests on one chain of one document, which may be wrong.
    SingleDocument { score: i16, witness: u16 },
    /// The two must not be one entity.
    CannotLink,
}
