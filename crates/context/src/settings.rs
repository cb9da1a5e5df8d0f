//! The `[context]` table of a dataflow file. `dataflows/news.toml` explains each setting.

use std::path::PathBuf;

use serde::Deserialize;

use super::Ambiguity;
use coreflow_lexicon as lexicon;

/// The sample of a name that is unlikely to have several senses.
const SMALLEST_SAMPLE: usize = 16;
const AFFINITY: f32 = 0.085;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    affinity: Affinity,
    sample: Sample,
    pub(super) background: Option<PathBuf>,
    pub(super) lexicon: lexicon::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            affinity: Affinity(AFFINITY),
            sample: Sample(256),
            background: None,
            lexicon: lexicon::Settings::default(),
        }
    }
}

impl Settings {
    /// From how many stories a name's senses are found.
    pub fn sample_size(&self, ambiguity: Ambiguity) -> usize {
        let share = ambiguity.share();
        ((self.sample.0 as f32 * share * share) as usize).max(SMALLEST_SAMPLE.min(self.sample.0))
    }

    /// The affinity at which two groups of chains are about one subject.
    pub(super) fn affinity(&self) -> f32 {
        self.affinity.0
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "f32")]
struct Affinity(f32);

impl TryFrom<f32> for Affinity {
    type Error = String;

    fn try_from(affinity: f32) -> Result<Self, String> {
        if !(0.001..=1.0).contains(&affinity) {
            return Err(format!("{affinity} is not an affinity from 0.001 to 1"));
        }
        Ok(Self(affinity))
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "usize")]
struct Sample(usize);

impl TryFrom<usize> for Sample {
    type Error = String;

    fn try_from(size: usize) -> Result<Self, String> {
        if !(2..=1000).contains(&size) {
            return Err(format!("{size} is not a sample size from 2 to 1000"));
        }
        Ok(Self(size))
    }
}
