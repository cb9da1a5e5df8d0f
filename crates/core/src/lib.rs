//! Documents, keys, text handling and file helpers that every other crate builds on.

pub mod annotated;
pub mod document;
pub mod files;
pub mod keys;
pub mod language_tag;
pub mod memo;
pub mod model_file;
pub mod shared;
pub mod table;
pub mod text;
