//! The entity registry: from clusters to a table of chains with lasting entity ids, and the events
//! that rebuild that table.
//!
//! This is the only step with a memory of history, and its work in an epoch follows the size of
//! that epoch's changes. Clusters get a *group* each, by overlap of nodes, before any chain is
//! visited, so a cluster that gains a node or changes its representative costs nothing for its
//! chains. Known entities and rulings then take single chains into other groups.

mod alerts;
mod anchors;
mod assignments;
mod close;
mod contest;
mod display;
mod event;
mod identify;
mod inherit;
mod known;
mod memory;
mod must_link;
mod regroup;
mod rulings;
mod state;
mod table;
mod verdict;

pub use self::close::Changes;
pub use self::event::{Alert, Confidence, EntityId, Event, Heading};
pub use self::memory::{Memory, Remembered};
pub use self::must_link::Contradiction;
pub use self::state::{Entity, Registry, Row, Settled};
