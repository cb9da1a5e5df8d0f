//! The running dataflow as the outside sees it: frames go in, closed epochs come out.

mod committer;
mod intake;
mod setup;
mod stream;

pub use coreflow_store::Retain;

pub use self::committer::Committer;
pub use self::intake::{CHUNK_FRAMES, Intake, Position, Ticket};
pub use self::setup::{Settings, Setup};
pub use self::stream::Stream;
