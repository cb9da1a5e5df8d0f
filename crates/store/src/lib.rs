//! The state folder: an SQLite database that takes each epoch in one transaction.
//!
//! It holds the live documents and rulings, the table of ids and the recent events. The dataflow's
//! own state is not stored: a restart computes it again from the documents' cached records.

mod checksum;
mod commit;
mod draft;
mod entity_key;
mod folder;
mod log;
mod migrate;
pub mod query;
mod restore;
mod retention;
mod sql;
mod store;
mod view;

pub use self::draft::{Draft, Totals};
pub use self::entity_key::EntityKey;
pub use self::folder::FILES;
pub use self::log::catch_up;
pub use self::retention::Retain;
pub use self::sql::{count, meta};
pub use self::store::{Reuse, Store};
pub use self::view::View;
pub use rusqlite::Connection;
