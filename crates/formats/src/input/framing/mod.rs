//! Cutting an input's bytes into frames of JSON, whatever its format.

mod assemble;
mod detect;
mod framer;
mod header;
mod json_lines;
mod row;
mod rss;
mod server_events;
mod table;
mod text;
mod xml;

pub use assemble::Assembler;
pub use detect::{Detector, Origin};
pub use framer::{Arrival, Framer, Outbox};
