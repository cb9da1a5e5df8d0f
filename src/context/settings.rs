//! The `[context]` table of a dataflow file. `dataflows/news.toml` explains each setting.

use std::path::PathBuf;

use serde::Deserialize;

use crate::lexicon;

/// The sample of a name that is unlikely to have several bearers.
const SMALLEST_SAMPLE: usize = 16;
const AFFINITY: f32 = 0.09;
/// Between these two values of commonness, ambiguity rises from 0 to 1.
const RARE: f32 = 60.0;
const COMMON: f32 = 140.0;
/// How many full bags it takes to outweigh the doubt that a name has a second bearer.
const LEAST_DOUBT: f32 = 0.2;
const RARE_DOUBT: f32 = 2.0;
/// The share of `affinity` that unrelated texts reach by chance.
const FLOOR: f32 = 0.05;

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
    pub fn sample_size(&self, commonness: u8) -> usize {
        let share = ambiguity(commonness);
        ((self.sample.0 as f32 * share * share) as usize).max(SMALLEST_SAMPLE.min(self.sample.0))
    }

    /// The affinity at which two groups of chains are about one subject.
    pub(super) fn affinity(&self) -> f32 {
        self.affinity.0
    }

    /// The affinity below which two groups of chains are taken for two bearers of a name.
    /// `evidence` is the number of full bags that the lesser group amounts to.
    ///
    /// One story can be a new bearer of the commonest names. A rare name needs several that agree,
    /// and have next to nothing in common with the others.
    pub(super) fn bar(&self, commonness: u8, evidence: f32) -> f32 {
        let ambiguity = ambiguity(commonness);
        let doubt = LEAST_DOUBT + RARE_DOUBT * (1.0 - ambiguity);
        self.affinity() * (ambiguity - doubt / evidence)
    }

    /// The affinity below which even the rarest name has two bearers, given close-knit groups.
    pub(super) fn floor(&self) -> f32 {
        self.affinity() * FLOOR
    }
}

/// How far a name is expected to have several bearers in one feed, from 0 to 1.
pub(super) fn ambiguity(commonness: u8) -> f32 {
    ((f32::from(commonness) - RARE) / (COMMON - RARE)).clamp(0.0, 1.0)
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
