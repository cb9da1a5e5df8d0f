//! What a tagger finds.

use std::ops::Range;

use coreflow_core::document::EntityType;

#[derive(Clone, Debug, PartialEq)]
pub struct FoundName {
    /// Bytes of the text.
    pub span: Range<usize>,
    pub entity_type: EntityType,
    /// The odds that it is a name of that type, if the tagger gives any.
    pub log_odds: Option<i32>,
}

impl From<(Range<usize>, EntityType)> for FoundName {
    fn from((span, entity_type): (Range<usize>, EntityType)) -> Self {
        Self { span, entity_type, log_odds: None }
    }
}
