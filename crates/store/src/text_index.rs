//! Which documents hold which words.

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_core::text::query_terms;
use coreflow_table::Slot;
use rusqlite::Connection;

use crate::sql::first;

/// The documents in these languages that hold all the words, in any inflection, by rising slot.
pub fn holding(database: &Connection, words: &str, langs: &[Lang]) -> Result<Vec<Slot>> {
    let terms = langs.iter().map(|&lang| query_terms(words, lang));
    // A term is lower-case letters and digits, so nothing of the user's becomes an operator.
    let groups = Vec::from_iter(terms.filter(|it| !it.is_empty()).map(|it| format!("({it})")));
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let mut select =
        database.prepare_cached("SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY rowid")?;
    let slots =
        select.query_map([groups.join(" OR ")], |row| first::<i64>(row).map(|it| it as Slot))?;
    Ok(slots.collect::<Result<_, _>>()?)
}
