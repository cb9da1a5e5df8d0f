//! Checksums of the rows that cannot be made again from anything else.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Hashes values as SQLite holds them.
#[derive(Clone, Copy, Default)]
pub struct Checksum(u64);

impl Checksum {
    pub fn add(&mut self, values: &[ValueRef]) {
        for value in values {
            let hash = |kind: u64, bytes: &[u8]| xxh3_64_with_seed(bytes, self.0 ^ kind);
            self.0 = match *value {
                ValueRef::Null => hash(0, &[]),
                ValueRef::Integer(number) => hash(1, &number.to_le_bytes()),
                ValueRef::Real(number) => hash(2, &number.to_le_bytes()),
                ValueRef::Text(bytes) => hash(3, bytes),
                ValueRef::Blob(bytes) => hash(4, bytes),
            };
        }
    }

    /// A document's time is added rather than hashed, so that SQL alone can set it.
    pub fn with_time(self, time: Option<i64>) -> i64 {
        i64::from(self.0 as u32).wrapping_add(time.unwrap_or(0))
    }

    pub fn of_ruling(kind: &str, json: &str) -> i64 {
        let mut checksum = Self::default();
        checksum.add(&[kind.into(), json.into()]);
        checksum.with_time(None)
    }
}

/// A row of `documents`.
pub struct DocumentRow<'a> {
    pub slot: i64,
    pub id: &'a str,
    pub stored_checksum: i64,
}

/// A row of `chains`.
pub struct ChainRow<'a> {
    pub position: u32,
    pub id: &'a str,
    pub entity_type: &'a str,
    pub name: &'a str,
    pub mentions: Option<&'a str>,
    pub entity: u64,
    pub confidence: i16,
}

pub enum Visit<'a> {
    Chain(&'a DocumentRow<'a>, ChainRow<'a>),
    /// After its chains, with the checksum that they and it come to.
    Document(&'a DocumentRow<'a>, i64),
}

/// Visits all chains and documents in the order of their slots, and fails at one that is damaged.
pub fn scan(database: &Connection, mut visit: impl FnMut(Visit) -> Result<()>) -> Result<()> {
    scan_unchecked(database, |item| {
        if let Visit::Document(document, checksum) = item {
            ensure!(
                checksum == document.stored_checksum,
                "it is damaged: the document {:?} in slot {} fails its checksum",
                document.id,
                document.slot,
            );
        }
        visit(item)
    })
}

pub fn scan_unchecked(
    database: &Connection,
    mut visit: impl FnMut(Visit) -> Result<()>,
) -> Result<()> {
    // Both tables are in this order already, so one pass over each joins them.
    let mut documents = database.prepare(
        "SELECT key, id, lang, date, source, url, title, slot, time, checksum
         FROM documents ORDER BY slot",
    )?;
    let mut chains = database.prepare(
        "SELECT position, id, type, name, mentions, document, entity, confidence
         FROM chains ORDER BY document, position",
    )?;
    let (mut documents, mut chains) = (documents.query([])?, chains.query([])?);
    let mut next_chain = chains.next()?;
    while let Some(row) = documents.next()? {
        let values: [_; 7] = std::array::from_fn(|column| row.get_ref_unwrap(column));
        let document = DocumentRow {
            slot: row.get(7)?,
            id: values[1].as_str()?,
            stored_checksum: row.get(9)?,
        };
        let mut checksum = Checksum::default();
        checksum.add(&values);
        while let Some(row) = next_chain
            && row.get::<_, i64>(5)? == document.slot
        {
            let values: [_; 5] = std::array::from_fn(|column| row.get_ref_unwrap(column));
            checksum.add(&values);
            let chain = ChainRow {
                position: row.get(0)?,
                id: values[1].as_str()?,
                entity_type: values[2].as_str()?,
                name: values[3].as_str()?,
                mentions: values[4].as_str_or_null()?,
                entity: row.get::<_, i64>(6)? as u64,
                confidence: row.get(7)?,
            };
            visit(Visit::Chain(&document, chain))?;
            next_chain = chains.next()?;
        }
        visit(Visit::Document(&document, checksum.with_time(row.get(8)?)))?;
    }
    ensure!(next_chain.is_none(), "it is damaged: a chain has no document");
    Ok(())
}
