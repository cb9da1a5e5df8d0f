//! The `news` method as pure steps, which the dataflow and `batch` both wire together:
//!
//! 1. [`senses`]: the chains of one name become its senses, the nodes of a graph.
//! 2. [`blocks`]: names that share a key, and stand near each other under it, are compared.
//! 3. [`links`]: names, aliases and contexts weigh the links between senses.
//! 4. [`rounds`]: each cluster joins its best stronger neighbour, unless they conflict.

pub mod blocks;
mod coverage;
mod features;
pub mod graph;
pub mod links;
mod node;
pub mod rounds;
mod scratch;
pub mod senses;
mod settings;
mod trace;

pub use features::ChainFeatures;
pub use node::{Cluster, Member, Node, NodeKey, Placement, Rank};
pub use settings::Settings;
pub use trace::{Bridge, Trace};

use std::sync::Arc;

use coreflow_context as context;
use coreflow_core::memo::Memo;
use coreflow_knowledge::Knowledge;
use coreflow_names::Matcher;

/// The models and settings that the steps depend on.
pub struct News {
    pub matcher: Arc<Matcher>,
    pub knowledge: Arc<Knowledge>,
    pub contexts: context::Contexts,
    pub context: context::Settings,
    pub settings: Settings,
    /// By a name's id.
    pub depths: Memo,
}

/// A score that leaves no doubt. Scores are integers, so that their order is the same everywhere.
pub const CERTAIN: i16 = 1000;
