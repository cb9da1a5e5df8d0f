//! What surrounds a chain, and how that tells namesakes apart.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::document::{Chain, Document};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
}

impl Settings {
    pub fn sample_size(&self, _commonness: u8) -> usize {
        16
    }
}

pub struct Contexts;

impl Contexts {
    pub fn new(_settings: &Settings, _folder: &Path) -> anyhow::Result<Self> {
        Ok(Self)
    }

    pub fn read(&self, document: &Document, chains: &[&Chain]) -> Vec<Bag> {
        vec![Bag(xxh3_64(document.text.as_bytes())); chains.len()]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bag(u64);

impl Bag {
    pub fn fingerprint(&self) -> u64 {
        self.0
    }
}

/// The bearers of one name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Senses;

impl Senses {
    pub fn find(_sample: &[&Bag], _commonness: u8, _settings: &Settings) -> Self {
        Self
    }

    pub fn len(&self) -> usize {
        1
    }

    pub fn of_sample(&self, _position: usize) -> usize {
        0
    }

    pub fn place(&self, _bag: &Bag) -> Option<usize> {
        Some(0)
    }
}

pub struct SensePair {
    pub left: usize,
    pub right: usize,
    pub fit: i16,
}

pub fn pair_senses(_: &Senses, _: &Senses, _commonness: u8, _: &Settings) -> Vec<SensePair> {
    vec![SensePair { left: 0, right: 0, fit: 0 }]
}
