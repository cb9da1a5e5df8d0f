//! The table of chains and entities: from clusters and corrections to entities with lasting ids.
//!
//! This is the only step with a memory of history. [`Table::close`] takes an epoch's [`Changes`] and
//! gives one [`Delta`], from which events are printed and the state folder is written. Questions
//! read a [`Snapshot`], which shares all that later epochs leave unchanged.

pub mod actions;
mod alert_log;
mod alerts;
mod apply;
mod changes;
mod close;
mod corrections;
mod delta;
mod display;
mod enter;
mod event;
mod headings;
mod ids;
mod inherit;
mod lines;
mod nodes;
mod pages;
mod plan;
mod region;
mod snapshot;
mod state;
mod watching;

pub use self::alert_log::Alerted;
pub use self::alerts::Texts;
pub use self::changes::{Body, Changes, Claim, Entry, Live, Update, seal, unseal};
pub use self::corrections::Contradiction;
pub use self::delta::{Arrival, Delta, LineChange, Merge, name_hash};
pub use self::display::Variant;
pub use self::event::{Alert, Confidence, Event, Reason};
pub use self::ids::{At, EntityId, Slot};
pub use self::pages::Pages;
pub use self::snapshot::{Doc, Entity, Heading, Line, Row, Snapshot};
pub use self::state::Table;
