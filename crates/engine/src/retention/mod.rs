//! Which documents the stream's time has left behind.

mod resume;
mod span;
mod window;

pub use self::resume::Retain;
pub(crate) use self::resume::resume;
pub use self::span::{parse_retention, parse_span};
pub(crate) use self::window::{Retention, Window};
