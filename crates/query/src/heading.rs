//! How an answer refers to an entity.

use std::ops::Deref;

use coreflow_table::{self as table, Entity, EntityId};
use serde::Serialize;

/// An entity's id and what it is called, wherever an answer refers to one.
#[derive(Serialize)]
pub struct Heading {
    pub entity: EntityId,
    #[serde(flatten)]
    called: table::Heading,
}

impl Heading {
    pub(crate) fn of(entity: &Entity) -> Self {
        Self { entity: entity.id, called: entity.heading.clone() }
    }
}

impl Deref for Heading {
    type Target = table::Heading;

    fn deref(&self) -> &table::Heading {
        &self.called
    }
}
