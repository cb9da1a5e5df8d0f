//! From clusters to entities, as the user's corrections have it.
//!
//! Each cluster, and each chain that is set apart, starts as a *part*. Four steps then move nodes
//! and single chains between parts, and each has the last word over those before it, but that a
//! chain pinned to a known entity never moves:
//!
//! 1. [`known`] entities take their chains.
//! 2. `same` [`rulings`] unite parts.
//! 3. `join` and `move` lines are carried out one by one, in the order of their ids ([`moves`]).
//! 4. `different` rulings take chains out.
//!
//! The result is a pure function of the clusters and the lines. A line that comes last changes only
//! the parts that it names, and deleting it gives what there was before.

mod by_context;
mod known;
mod moves;
mod must_link;
mod parts;
mod rulings;

pub use self::by_context::ContextChoices;
pub use self::must_link::Contradiction;
pub use self::parts::{Part, Parts};
use crate::region::Region;
use crate::state::Table;

impl Table {
    pub(crate) fn correct<'a>(&'a self, region: &'a Region) -> Parts<'a> {
        let mut parts = Parts::new(self, region);
        let lines = || region.lines.iter().filter(|line| line.places_chains());
        lines().for_each(|line| parts.report_stale(line));
        parts.take_known(region);
        let groups = parts.unite_same(lines());
        lines().for_each(|line| parts.carry_out(line));
        parts.keep_different(&groups);
        parts
    }
}
