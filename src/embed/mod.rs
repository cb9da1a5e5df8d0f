//! The engine as a library: lines in, events out.

mod engine;
mod event;
mod session;

pub use self::engine::{Config, Engine, Error};
pub use self::event::Event;
pub use self::session::{Session, TableRow};
