//! Documents as the store keeps them. The workers pack and unpack, so the store only moves bytes.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use crate::packed::{Guessed, Packed};
use crate::record::Record;
use crate::sketch::sketch;
use coreflow_annotate::chain_names;
use coreflow_core::correction::{Correction, IgnoredNames, KnownEntity, Ruling};
use coreflow_core::document::{Document, Line};
use coreflow_formats::input::{self, Frame};

/// What is sent from the store to the workers at a restart.
#[derive(Clone, Serialize, Deserialize)]
pub enum Stored {
    Record {
        record: Vec<u8>,
        time: Option<i64>,
    },
    /// A body whose chains the annotator would find again.
    Annotated {
        body: Vec<u8>,
        guessed: Guessed,
        time: Option<i64>,
    },
    Body {
        body: Vec<u8>,
        guessed: Guessed,
        time: Option<i64>,
    },
    Correction(Correction),
}

impl Packed {
    /// Also sets the record's version, so that a change to the text alone is stored too.
    pub fn new(document: &Document, guessed: Guessed, record: &mut Record, cached: bool) -> Self {
        let json = input::to_json(document);
        record.version = xxh3_64(json.as_bytes()) ^ u64::from(guessed.0);
        let encode = || seal(&bincode::serialize(record).expect("records always serialise"));
        Self {
            body: seal(json.as_bytes()),
            guessed,
            record: cached.then(encode),
            title: document.title.clone(),
            url: document.url.clone(),
            source: document.source.clone(),
            sketch: sketch(&document.text),
        }
    }
}

/// Each kind has fields that the others lack, so the JSON needs no tag.
pub fn pack_correction(correction: &Correction) -> String {
    let json = match correction {
        Correction::Ruling(ruling) => serde_json::to_string(ruling),
        Correction::Known(known) => serde_json::to_string(known),
        Correction::Ignore(ignored) => serde_json::to_string(ignored),
    };
    json.expect("strings and lists always serialise")
}

pub fn unpack_correction(json: &str) -> Result<Correction> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Ruling(Ruling),
        Known(KnownEntity),
        Ignore(IgnoredNames),
    }
    Ok(match serde_json::from_str(json).context("a ruling cannot be read")? {
        Untagged::Ruling(ruling) => Correction::Ruling(ruling),
        Untagged::Known(known) => Correction::Known(known),
        Untagged::Ignore(ignored) => Correction::Ignore(ignored),
    })
}

pub fn unpack_record(sealed: &[u8]) -> Result<Record> {
    Ok(bincode::deserialize(&unseal(sealed)?)?)
}

/// The document with the language and chains that it was resolved by.
pub fn unpack_body(sealed: &[u8]) -> Result<Document> {
    let frame = Frame::of_line("a stored document", 1, unseal(sealed)?);
    match input::parse(&frame, &input::Options::default(), chain_names).into_iter().next() {
        Some(Ok(Line::Document(document))) => Ok(document),
        Some(Err(rejection)) => bail!("a stored document cannot be read: {rejection}"),
        _ => bail!("a stored document is empty"),
    }
}

/// A checksum, then an LZ4 block with its size in front.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    let block = lz4_flex::compress_prepend_size(bytes);
    [&xxh3_64(&block).to_le_bytes()[..], &block].concat()
}

pub fn unseal(sealed: &[u8]) -> Result<Vec<u8>> {
    let (checksum, block) = sealed.split_first_chunk().context("a value is cut short")?;
    ensure!(xxh3_64(block) == u64::from_le_bytes(*checksum), "a value fails its checksum");
    Ok(lz4_flex::decompress_size_prepended(block)?)
}
