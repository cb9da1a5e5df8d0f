//! What all of a user's lists of names have in common.

use coreflow_core::document::EntityType;
use unicode_normalization::UnicodeNormalization;

/// Only a match with this score stands for a listed name.
pub const SURE: u16 = 650;

/// What a listed name without a type may be.
pub const UNTYPED: [EntityType; 3] =
    [EntityType::Person, EntityType::Organisation, EntityType::Location];

/// A table's `type` field. Any label is a type, so a slip in typing would silently match nothing.
pub fn parse_type(label: &str) -> Option<EntityType> {
    let label = String::from_iter(label.nfkc());
    (!label.is_empty()).then(|| EntityType::parse(label.trim_end_matches('.')))
}
