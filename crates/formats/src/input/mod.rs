//! From a feed's bytes to checked [`Line`](coreflow_core::document::Line)s, in two steps.
//!
//! A [`Source`] only cuts the bytes into numbered [`Frame`]s, so one thread keeps up with many
//! workers. [`parse`] is pure and does the rest: JSON, layouts, offsets and limits. [`to_json`]
//! is its inverse.

mod article;
mod body;
mod chains;
mod corrections;
mod cutter;
mod date;
mod date_words;
mod excerpt;
mod fields;
mod frame;
mod framing;
pub mod fuzz;
mod gdelt;
mod html;
mod json;
mod limits;
mod locate;
mod nesting;
mod offsets;
mod options;
mod parse;
mod record;
mod reply;
mod source;
mod spans;
mod stream;
mod usual_chains;
mod warning;
mod write;

pub use chains::{check_found, kind_label, parse_kind};
pub use coreflow_core::language_tag::parse_language;
pub use corrections::check_name;
pub use cutter::Cutter;
pub use date::{DateOrder, format_date, parse_date};
pub use fields::field_of_column;
pub use frame::{Frame, Place, Rejection, quote};
pub use framing::Assembler;
pub use limits::FEED_BYTES;
pub use offsets::{OffsetUnit, Ruler};
pub use options::{FieldNames, InputFormat, Options};
pub use parse::{parse, parse_with_warnings};
pub use source::{Source, TooLarge, files_of};
pub use spans::Chainer;
pub use stream::is_packed;
pub use warning::{Warning, WarningCounts};
pub use write::to_json;
