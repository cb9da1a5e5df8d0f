//! An entity's id as the database holds it.

use std::fmt;

use coreflow_pipeline::registry::EntityId;
use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use serde::{Serialize, Serializer};

/// The key of a row of `entities`. It is written as the [`EntityId`] that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityKey(pub u64);

impl From<EntityId> for EntityKey {
    fn from(id: EntityId) -> Self {
        Self(id.0)
    }
}

impl fmt::Display for EntityKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        EntityId(self.0).fmt(out)
    }
}

impl Serialize for EntityKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        EntityId(self.0).serialize(serializer)
    }
}

impl ToSql for EntityKey {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        (self.0 as i64).to_sql(parameter)
    }
}

impl FromSql for EntityKey {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_i64()? as u64))
    }
}
