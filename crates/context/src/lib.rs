//! What surrounds a chain, and how that tells namesakes apart.
//!
//! A chain's context is a small entity language model (ELM), its [`Bag`]. ELMs are compared by
//! their affinity, the sum of √(p·q), from which the Hellinger distance √(1 − affinity) follows.
//! Unlike the Jensen-Shannon divergence it is a dot product, so a group is compared by its sum.

mod ambiguity;
mod bag;
mod compare;
mod grouping;
mod pairing;
mod reading;
mod senses;
mod settings;
mod stretches;

use std::path::Path;

use anyhow::Result;

pub use ambiguity::Ambiguity;
pub use bag::Bag;
pub use compare::Comparison;
pub use pairing::{MOST_GAIN, pair_senses};
use reading::Reading;
pub use senses::Senses;
pub use settings::Settings;
pub use stretches::Depth;

use coreflow_core::document::{Chain, Document};
use coreflow_lexicon::{Background, Lexicon};

/// Reads contexts out of documents.
pub struct Contexts {
    lexicon: Lexicon,
    background: Background,
}

impl Contexts {
    /// Paths in `settings` are relative to `folder`.
    pub fn new(settings: &Settings, folder: &Path) -> Result<Self> {
        let background = match &settings.background {
            Some(path) => Background::open(&folder.join(path))?,
            None => Background::shipped(),
        };
        Ok(Self { lexicon: Lexicon::open(&settings.lexicon, folder)?, background })
    }

    /// One bag for each of `chains`, which are chains of `document`.
    pub fn read(&self, document: &Document, chains: &[&Chain], depth: Depth) -> Vec<Bag> {
        if chains.is_empty() {
            return Vec::new();
        }
        let mut reading = Reading::new(self, document, depth);
        chains.iter().map(|chain| reading.bag(chain)).collect()
    }
}
