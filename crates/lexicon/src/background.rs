//! How often each term occurs in ordinary text. The figures are frozen, so that no result depends
//! on what else the feed holds.

use std::path::Path;

use anyhow::Result;
use coreflow_core::model_file::Format;
use coreflow_core::static_table::{Check32, StaticTable};
use xxhash_rust::xxh3::xxh3_64;

use crate::term::Term;

const FORMAT: Format = Format { kind: "background", version: 1 };

type Rates = StaticTable<'static, Check32, 8>;

pub struct Background(Rates);

impl Background {
    pub fn shipped() -> Self {
        Self(Rates::new(FORMAT.embedded(include_bytes!("../../../models/background.bin"))))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(Rates::new(FORMAT.read(path)?)))
    }

    /// Occurrences in a billion words; 0 for a term seen once or never.
    pub fn rate(&self, term: Term) -> u32 {
        self.0.get(key(term)).map_or(0, u64::from_le_bytes) as u32
    }

    /// Writes a model with these occurrences in a billion words.
    pub fn write(rates: impl Iterator<Item = (Term, u64)>, path: &Path) -> Result<()> {
        FORMAT.write(&Rates::build(rates.map(|(term, rate)| (key(term), rate.to_le_bytes()))), path)
    }
}

/// About four times the binary logarithm of a rate.
pub const fn frequency(rate: u32) -> u8 {
    ((rate | 1) as u128).pow(4).ilog2() as u8
}

fn key(term: Term) -> u64 {
    xxh3_64(&term.0.to_le_bytes())
}
