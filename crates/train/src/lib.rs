//! The trainers of the embedded models. Nothing here runs while a feed is resolved.

pub mod anaphora;
pub mod background;
pub mod lexicon;
pub mod names;
pub mod paper;
pub mod tagger;
pub mod texts;
pub mod topics;
