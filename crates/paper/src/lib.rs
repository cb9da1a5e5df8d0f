//! The method of "Cross-lingual Coreference Resolution" (Green and others, 2011), which a
//! dataflow file selects with a `[paper]` table. Section numbers are the paper's.
//!
//! 1. [`chain`]: a chain becomes its first name and the [`contexts`] of its mentions (§3.2).
//! 2. [`pairs`]: every two [`names`] of a type are compared (§3.1).
//! 3. [`partition`]: chains whose names match [`agglomerate`] by their [`elm`]s (§3.3, §3.4).

mod agglomerate;
mod chain;
pub mod classifier;
mod clustering;
mod contexts;
mod elm;
mod leaves;
mod names;
pub mod orthography;
mod pairs;
mod partition;
mod prior;
mod settings;
pub mod table2;
pub mod topics;
mod translation;
mod translator;

use std::path::Path;

use anyhow::Result;

pub use self::chain::{PaperChain, first_name};
pub use self::classifier::Classifier;
pub use self::clustering::Clustering;
use self::contexts::ContextMapper;
pub use self::leaves::NameMatches;
pub use self::names::{Name, NameMatcher, NameSimilarity};
pub use self::pairs::{Match, Pairs, Share};
pub use self::partition::Partition;
pub use self::prior::Prior;
pub use self::settings::{ContextMapping, MergeRules, NameMatching, Settings};
pub use self::translation::Untranslatable;
use crate::topics::TopicModel;
use coreflow_core::document::Document;
use coreflow_lexicon::Background;

/// The settings, with the models that they name.
pub struct Paper {
    pub settings: Settings,
    pub matcher: NameMatcher,
    mapper: ContextMapper,
    /// What a stream takes for the corpus prior, since it may learn nothing from its input.
    pub frozen_prior: Prior,
}

impl Paper {
    /// Paths in the settings are relative to `folder`.
    pub fn new(mut settings: Settings, folder: &Path) -> Result<Self> {
        settings.paths().for_each(|path| *path = folder.join(&path));
        Self::with_mapper(ContextMapper::new(&settings)?, settings)
    }

    /// With a topic model that is not in a file.
    pub fn with_topics(settings: Settings, model: TopicModel) -> Result<Self> {
        Self::with_mapper(ContextMapper::Topics(model), settings)
    }

    pub fn topics(&self) -> Option<&TopicModel> {
        if let ContextMapper::Topics(model) = &self.mapper { Some(model) } else { None }
    }

    /// Why the document's contexts cannot be compared with those of other languages, if so.
    pub fn gap(&self, document: &Document) -> Option<String> {
        self.mapper.gap(document)
    }

    fn with_mapper(mapper: ContextMapper, settings: Settings) -> Result<Self> {
        let frozen_prior = match (&mapper, &settings.prior) {
            (ContextMapper::Topics(model), _) => Prior::of_shares(model.shares()),
            (_, Some(path)) => Prior::Frozen(Background::open(path)?),
            (_, None) => Prior::Frozen(Background::shipped()),
        };
        Ok(Self { matcher: NameMatcher::new(&settings)?, mapper, frozen_prior, settings })
    }
}
