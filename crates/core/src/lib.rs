//! Documents, keys, text handling and file helpers that every other crate builds on.

pub mod annotated;
pub mod body;
pub mod correction;
pub mod disjoint_sets;
pub mod document;
mod entity_type;
pub mod files;
pub mod interned;
pub mod keys;
pub mod language_tag;
pub mod languages;
pub mod memo;
pub mod model_file;
pub mod shared;
pub mod sketch;
pub mod sorted_list;
pub mod static_table;
pub mod table;
pub mod text;
