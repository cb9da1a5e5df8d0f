//! From raw text to chains: the language, then the names, then which of them belong together.

mod chains;
mod inflection;
mod language;
mod letters;
mod tokens;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::chains::chain_names;
use self::tokens::Tokens;
use crate::document::{Document, EntityType, Lang};

/// The `[annotate]` table of a dataflow file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A model from `coreflow train tagger`, in place of the built-in one.
    pub tagger: Option<PathBuf>,
}

/// What the annotator could do for a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It brought its own chains.
    Supplied,
    Tagged,
    /// No model covers its language, so it has no chains. The user must be told.
    Untagged(Lang),
}

pub struct Annotator;

impl Annotator {
    /// Paths in the settings are relative to `base_dir`.
    pub fn new(_settings: &Settings, _base_dir: &Path) -> Result<Self> {
        Ok(Self)
    }

    /// Fills in `lang` and `chains` where they are absent. A language that cannot be told is `und`.
    pub fn annotate(&self, document: &mut Document) -> Coverage {
        let lang = *document.lang.get_or_insert_with(|| language::identify(&document.text));
        if document.chains.is_some() {
            return Coverage::Supplied;
        }
        // Until the trained tagger is in: every run of capitalised words.
        let tokens = Tokens::new(&document.text);
        let runs = tokens.list.split(|token| !token.shape.has_capital());
        let names = runs.filter(|run| run.len() > 1);
        let spans =
            names.map(|run| (run[0].span.start..run[run.len() - 1].span.end, EntityType::Person));
        document.chains = Some(chain_names(&document.text, Some(lang), spans.collect()));
        Coverage::Tagged
    }
}
