//! The binary values of the database: a checksum, then bincode with variable-length integers.

use anyhow::{Context, Result, ensure};
use bincode::Options;
use coreflow_core::document::EntityType;
use coreflow_names::Implied;
use coreflow_names::name_table::spelling_meaning;
use coreflow_resolve::Record;
use coreflow_resolve::record::{Evidence, Header};
use coreflow_table::{EntityId, Row};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const CHECKSUM_BYTES: usize = size_of::<u64>();

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1024);
    bytes.extend([0; CHECKSUM_BYTES]);
    bincode::options().serialize_into(&mut bytes, value).expect("memory takes every write");
    let checksum = xxh3_64(&bytes[CHECKSUM_BYTES..]);
    bytes[..CHECKSUM_BYTES].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

pub fn decode<'a, Value: Deserialize<'a>>(bytes: &'a [u8]) -> Result<Value> {
    let (checksum, rest) =
        bytes.split_first_chunk().context("it is damaged: a value is cut short")?;
    let is_whole = xxh3_64(rest) == u64::from_le_bytes(*checksum);
    ensure!(is_whole, "it is damaged: a value fails its checksum");
    bincode::options().deserialize(rest).context("it is damaged")
}

pub fn line_checksum(line: &str) -> i64 {
    xxh3_64(line.as_bytes()) as i64
}

/// Each chain's entity, which is 0 for an ignored one, and its confidence.
pub fn encode_rows(rows: &[Row]) -> Vec<u8> {
    let row = |row: &Row| (row.entity().map_or(0, |entity| entity.0), row.confidence);
    encode(&Vec::from_iter(rows.iter().map(row)))
}

pub fn decode_rows(bytes: &[u8]) -> Result<std::sync::Arc<[Row]>> {
    let rows: Vec<(u64, i16)> = decode(bytes)?;
    Ok(rows
        .into_iter()
        .map(|(entity, confidence)| Row::new(EntityId(entity), confidence))
        .collect())
}

/// The header, and each chain's name and type.
pub fn encode_record(record: &Record) -> Vec<u8> {
    let names = record.names.iter().map(|name| (name.written(), name.entity_type()));
    encode(&(&record.header, Vec::from_iter(names)))
}

pub fn encode_evidence(record: &Record) -> Vec<u8> {
    encode(&(
        &record.evidence,
        Vec::from_iter(record.names.iter().map(|name| (name.meant(), name.implied()))),
    ))
}

pub fn decode_record(record: &[u8], evidence: Option<&[u8]>) -> Result<Record> {
    let (header, names): (Header, Vec<(&str, &str)>) = decode(record)?;
    let (evidence, implied): (Evidence, Vec<(Option<&str>, Implied)>) =
        evidence.map(decode).transpose()?.unwrap_or_default();
    let names = names.into_iter().enumerate().map(|(index, (name, entity_type))| {
        let (meant, implied) = implied.get(index).copied().unwrap_or_default();
        spelling_meaning(name, meant, (&EntityType::parse(entity_type), header.lang), implied)
    });
    let names = names.collect();
    Ok(Record::new(header, names, evidence))
}
