//! From a feed's bytes to checked [`Line`](coreflow_core::document::Line)s, in two steps.
//!
//! A [`Source`] only cuts the bytes into numbered [`Frame`]s, so one thread keeps up with many
//! workers. [`parse`] is pure and does the rest: JSON, layouts, offsets and limits. [`to_json`]
//! is its inverse.

mod article;
mod assemble;
mod chains;
mod corrections;
mod date;
mod frame;
mod html;
mod limits;
mod locate;
mod nesting;
mod offsets;
mod options;
mod parse;
mod record;
mod source;
mod spans;
mod stream;
mod write;

pub use assemble::Assembler;
pub use chains::{check_found, kind_label, parse_kind};
pub use coreflow_core::language_tag::parse_language;
pub use corrections::correction_json;
pub use date::{DateOrder, format_date, parse_date};
pub use frame::{Frame, Place, Rejection, quote};
pub use offsets::{OffsetUnit, Ruler};
pub use options::{FieldNames, Options};
pub use parse::parse;
pub use source::Source;
pub use spans::Chainer;
pub use write::to_json;
