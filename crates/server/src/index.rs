//! What questions are answered from, besides the store. Only the indexer writes to it.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use coreflow_store::query::{Catalog, NameIndex};

#[derive(Default)]
pub struct Index {
    catalog: RwLock<Catalog>,
    names: RwLock<NameIndex>,
}

impl Index {
    pub fn catalog(&self) -> RwLockReadGuard<'_, Catalog> {
        self.catalog.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn names(&self) -> RwLockReadGuard<'_, NameIndex> {
        self.names.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn catalog_mut(&self) -> RwLockWriteGuard<'_, Catalog> {
        self.catalog.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn names_mut(&self) -> RwLockWriteGuard<'_, NameIndex> {
        self.names.write().unwrap_or_else(PoisonError::into_inner)
    }
}
