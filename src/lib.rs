//! Streaming cross-document, cross-lingual coreference for news.

#![deny(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod annotate;
mod document;
mod files;
mod model_file;
mod table;
mod names;
