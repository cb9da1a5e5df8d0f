//! The models by which contexts are read.

use std::path::Path;

use anyhow::Result;
use coreflow_lexicon::{Background, Lexicon};

use crate::settings::Settings;

/// Reads contexts out of documents.
pub struct Contexts {
    pub(crate) lexicon: Lexicon,
}

impl Contexts {
    /// Paths in `settings` are relative to `folder`.
    pub fn new(settings: &Settings, folder: &Path) -> Result<Self> {
        let background = match &settings.background {
            Some(path) => Background::open(&folder.join(path))?,
            None => Background::shipped(),
        };
        Ok(Self { lexicon: Lexicon::open(&settings.lexicon, folder)?.with_background(background) })
    }
}
