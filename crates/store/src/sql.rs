//! Small helpers for queries.

use anyhow::Result;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, ToSql};

pub fn first<Value: FromSql>(row: &rusqlite::Row) -> rusqlite::Result<Value> {
    row.get(0)
}

pub fn execute(database: &Connection, sql: &str, values: impl Params) -> Result<usize> {
    Ok(database.prepare_cached(sql)?.execute(values)?)
}

pub fn meta<Value: FromSql>(database: &Connection, key: &str) -> Result<Option<Value>> {
    let mut select = database.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
    Ok(select.query_row([key], first).optional()?)
}

pub fn set_meta(database: &Connection, key: &str, value: impl ToSql) -> Result<()> {
    execute(database, "REPLACE INTO meta VALUES (?, ?)", (key, value)).map(drop)
}

pub fn count(database: &Connection, key: &str) -> Result<u64> {
    Ok(meta::<i64>(database, key)?.unwrap_or(0) as u64)
}
