//! The HTTP API and the web page of a running stream. See `docs/http.md`.
//!
//! The run tells the server of each closed epoch and never waits for it. Answers are read from
//! a snapshot of the table and from the state folder, by a few threads that yield to the workers.

mod actions;
mod connections;
mod failure;
mod feed;
mod follow;
mod guard;
mod indexer;
mod metrics;
mod page;
mod parameters;
mod pool;
mod questions;
mod receipts;
mod routes;
mod server;
mod shared;
mod tally;
mod uploads;

use self::failure::Failure;
pub use self::server::{Listener, Server, TOKEN_VARIABLE};
use self::shared::Shared;
