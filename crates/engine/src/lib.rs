//! The running engine: frames go in, and closed epochs come out.
//!
//! ```text
//! intake -> reader -> latest -> dispatch -> method -> ledger
//!                                       \-> screen -/
//! ```
//!
//! Each step is plain code, which [`batch`] calls in turn and [`dataflow`] spreads over workers.

pub mod batch;
mod checkpoint;
pub mod config;
mod corrector;
mod dataflow;
mod dispatch;
mod engine;
mod intake;
mod latest;
mod ledger;
mod locking;
mod message;
pub mod method;
mod pairs;
mod piece;
pub mod reader;
pub mod retention;
mod setup;
mod spool;

pub use self::corrector::{Answer, Corrector, correction_id};
pub use self::dataflow::{Hosts, Workers};
pub use self::engine::Engine;
pub use self::intake::{CHUNK_FRAMES, Intake, Position};
pub use self::ledger::Epoch;
pub use self::message::{Diagnostic, Via};
pub use self::piece::{Bookmark, Piece};
pub use self::setup::{Settings, Setup};
pub use self::spool::Spool;
