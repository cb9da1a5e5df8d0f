//! Streaming cross-document, cross-lingual coreference for news.
//!
//! An [`Engine`] takes the lines that `coreflow run` reads, and gives the same [`Event`]s.
//!
//! ```
//! use coreflow::{Config, Engine, Event};
//!
//! let mut engine = Engine::start(Config::default())?;
//! for (id, name) in [("a", "Anton Brezhnik"), ("b", "Антон Брежник")] {
//!     let chain = format!(r#"{{"id":"c1","type":"PER","mentions":[{{"text":"{name}"}}]}}"#);
//!     engine.push(format!(r#"{{"id":"{id}","text":"{name}","chains":[{chain}]}}"#))?;
//! }
//! let mut entities = Vec::new();
//! for event in engine.events()? {
//!     if let Event::Assign { entity, .. } = event {
//!         entities.push(entity);
//!     }
//! }
//! assert_eq!(entities, ["e1", "e1"]);
//!
//! engine.push(r#"{"id":"a","delete":true}"#)?;
//! assert!(matches!(&engine.events()?[0], Event::Retract { doc, .. } if doc == "a"));
//! # Ok::<(), coreflow::Error>(())
//! ```
//!
//! The engine is all of the public API. `ARCHITECTURE.md` describes the layers beneath it.

#![deny(missing_docs)]

mod anaphora;
mod annotate;
mod batch;
#[doc(hidden)]
pub mod cli;
mod cluster;
mod context;
mod corpus;
mod dataflow;
mod document;
mod embed;
mod engine;
mod eval;
mod files;
mod flow;
#[doc(hidden)]
pub mod fuzz;
mod input;
mod knowledge;
mod ledger;
mod lexicon;
mod memo;
mod model_file;
mod names;
mod pairs;
mod paper;
mod query;
mod reader;
mod record;
mod retention;
mod serve;
mod shared;
mod store;
mod table;
mod text;
mod topics;

pub use embed::{Config, Engine, Error, Event};
