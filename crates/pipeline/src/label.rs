//! A chain as events show it.

use std::ops::Deref;

use coreflow_core::document::EntityType;
use coreflow_core::interned::{Internable, Interned, Interner};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use xxhash_rust::xxh3::xxh3_64;

/// It has the fields of its [`TypedName`] too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    id: Interned<Box<str>>,
    pub typed_name: Interned<TypedName>,
    /// Code point offsets of the mentions, if they were asked for.
    pub mentions: ThinVec<[u32; 2]>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypedName {
    hash: u64,
    pub entity_type: EntityType,
    pub name: Box<str>,
}

impl Label {
    pub fn new(id: &str, entity_type: &EntityType, name: &str, mentions: &[[u32; 2]]) -> Self {
        let [of_name, of_type] = [name, entity_type.as_str()].map(|it| xxh3_64(it.as_bytes()));
        let hash = of_name ^ of_type.rotate_left(1);
        let is_it = |other: &TypedName| *other.name == *name && other.entity_type == *entity_type;
        let make = || TypedName { hash, entity_type: entity_type.clone(), name: name.into() };
        let typed_name = Interned::find_or(hash, is_it, make);
        Self { id: id.into(), typed_name, mentions: mentions.into() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }
}

impl Deref for Label {
    type Target = TypedName;

    fn deref(&self) -> &TypedName {
        &self.typed_name
    }
}

impl Internable for TypedName {
    fn interner() -> &'static Interner<Self> {
        static NAMES: Interner<TypedName> = Interner::empty();
        &NAMES
    }

    fn content_hash(&self) -> u64 {
        self.hash
    }
}
