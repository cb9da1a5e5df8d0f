//! Cutting an input's bytes into frames, whatever its format.

mod assemble;
mod detect;
mod elements;
mod framer;
mod json_lines;
mod rss;
mod server_events;
mod table;
mod text;
mod xml;

pub use assemble::Assembler;
pub use detect::{Detector, Origin, take_over};
pub use framer::{Arrival, Framer, Outbox};
pub use json_lines::JsonLines;
