//! The `[cluster]` table of a dataflow file. `dataflows/news.toml` explains each setting.

use serde::Deserialize;

use super::CERTAIN;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A model from `coreflow train links`.
    pub model: Option<std::path::PathBuf>,
    pub window: Window,
    pub aliases: bool,
    pub attach_short_names: bool,
    pub sure: Score,
    pub accept: Score,
    pub attach: Score,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            window: Window(6),
            aliases: true,
            attach_short_names: true,
            sure: Score(800),
            accept: Score(400),
            attach: Score(400),
        }
    }
}

impl Settings {
    /// Weaker links bring no clusters together, and are not kept.
    pub(super) fn faintest_link(&self) -> i16 {
        self.sure.0.min(self.accept.0).min(self.attach.0)
    }
}

/// A share from 0 to 1, in thousandths.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Score(pub i16);

impl TryFrom<f64> for Score {
    type Error = String;

    fn try_from(share: f64) -> Result<Self, String> {
        if !(0.0..=1.0).contains(&share) {
            return Err(format!("{share} is not a score from 0 to 1"));
        }
        Ok(Self((share * f64::from(CERTAIN)).round() as i16))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "usize")]
pub struct Window(pub usize);

impl TryFrom<usize> for Window {
    type Error = String;

    fn try_from(size: usize) -> Result<Self, String> {
        if !(1..=1000).contains(&size) {
            return Err(format!("{size} is not a window from 1 to 1000"));
        }
        Ok(Self(size))
    }
}
