//! The network as a model file holds it. `models/tagger/export.py` writes the built-in one.

use std::borrow::Cow;

use anyhow::Result;
use coreflow_core::model_file::Format;
use serde::{Deserialize, Serialize};

use super::weights::StoredLayer;

pub const FORMAT: Format = Format { kind: "tagger", version: 3 };
/// Without an early exit and the weights of the score.
const FORMAT_2: Format = Format { version: 2, ..FORMAT };
static BUILT_IN: &[u8] = include_bytes!("../../../../models/tagger.bin");

#[derive(Clone, Serialize, Deserialize)]
pub struct Model<'a> {
    #[serde(borrow)]
    pub network: StoredNetwork<'a>,
    #[serde(borrow)]
    pub exit: Option<Exit<StoredLayer<'a>>>,
    /// For each type, those of each piece of a name's evidence. Without any, the network's own odds count.
    pub score_weights: Vec<i32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredNetwork<'a> {
    pub subword_vectors: &'a [u8],
    #[serde(borrow)]
    pub ngram_vectors: Cow<'a, [u8]>,
    /// Two for each unit alone, two for each block, and one that scores the tags.
    #[serde(borrow)]
    pub layers: Vec<StoredLayer<'a>>,
}

/// Where the units that are plainly no name leave the network. Their neighbours still see them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exit<Layer> {
    pub head: Layer,
    pub after_blocks: u32,
    /// A unit leaves if no tag of a name scores more than this.
    pub below: i32,
}

impl Model<'static> {
    pub fn built_in() -> Self {
        FORMAT.embedded(BUILT_IN)
    }

    pub fn decode(bytes: &'static [u8]) -> Result<Self> {
        if !FORMAT_2.is_that_of(bytes) {
            return FORMAT.decode(bytes);
        }
        Ok(Self { network: FORMAT_2.decode(bytes)?, exit: None, ..Self::built_in() })
    }
}
