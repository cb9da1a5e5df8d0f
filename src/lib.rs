//! Streaming cross-document, cross-lingual coreference for news.

#![deny(missing_docs)]

mod annotate;
mod batch;
#[doc(hidden)]
pub mod cli;
mod cluster;
mod context;
mod corpus;
mod dataflow;
mod document;
mod engine;
mod eval;
mod files;
mod flow;
mod input;
mod knowledge;
mod ledger;
mod lexicon;
mod model_file;
mod names;
mod reader;
mod record;
mod retention;
mod shared;
mod store;
mod table;
mod text;
