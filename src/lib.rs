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

#[doc(hidden)]
pub mod cli;
mod embed;
#[doc(hidden)]
pub mod fuzz;

pub use embed::{Config, Engine, Error, Event};
