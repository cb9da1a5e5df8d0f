//! The state folder: an SQLite database that takes each epoch's delta in one transaction.
//!
//! It holds the live documents and corrections, the table of ids and the recent events. What was read
//! of each document is kept beside it as a cache, from which a restart resolves them again.

mod backup;
mod commit;
mod folder;
pub mod history;
mod layout;
mod load;
mod log;
mod migrate;
mod sql;
mod store;
mod text_index;
mod view;

pub use self::backup::back_up;
pub use self::commit::{Commit, Tombstone};
pub use self::folder::{CHECKPOINT_FOLDER, FILES};
pub use self::load::{Extent, Stored, alerted, body, document, load, times, tombstones};
pub use self::log::catch_up;
pub use self::sql::{count, meta};
pub use self::store::Store;
pub use self::text_index::holding;
pub use self::view::View;
pub use rusqlite::Connection;
