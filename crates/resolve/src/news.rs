//! What the steps of the `news` method share.

use std::sync::Arc;

use coreflow_context as context;
use coreflow_core::memo::LargeMemo;
use coreflow_names::Matcher;

use crate::aliases::Aliases;
use crate::link_weights::LinkWeights;
use crate::settings::Settings;

/// The models and settings that the steps depend on.
pub struct News {
    pub matcher: Arc<Matcher>,
    pub aliases: Aliases,
    pub contexts: context::Contexts,
    pub context: context::Settings,
    pub settings: Settings,
    pub link_weights: LinkWeights,
    /// By the ids of two names.
    pub verdicts: LargeMemo,
}
