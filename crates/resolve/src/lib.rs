//! The `news` method as pure steps, which the dataflow and `batch` both wire together:
//!
//! 1. [`senses`]: the chains of one name become its senses, the nodes of a graph.
//! 2. [`blocks`]: names that share a key, and stand near each other under it, are compared.
//! 3. [`links`]: names, aliases and contexts weigh the links between senses.
//! 4. [`rounds`]: each cluster joins its best stronger neighbour, unless they conflict.

pub mod aliases;
mod block_index;
pub mod blocks;
mod coverage;
pub mod edge;
pub mod evidence;
pub mod examples;
mod features;
pub mod graph;
pub mod link_weights;
pub mod links;
pub mod lists;
mod name_chains;
mod news;
mod node;
pub mod record;
pub mod rounds;
#[cfg(test)]
mod rounds_tests;
pub mod samples;
mod scratch;
pub mod senses;
mod settings;
mod trace;

pub use features::{NamedChain, ambiguity_of};
pub use news::News;
pub use node::{CERTAIN, Cluster, Member, Node, NodeKey, Placement, Rank};
pub use record::Record;
pub use settings::Settings;
pub use trace::{Bridge, Trace};
