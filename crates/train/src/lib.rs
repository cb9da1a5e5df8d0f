//! The trainers of the embedded models. Nothing here runs while a feed is resolved.

pub mod names;
pub mod tagger;
