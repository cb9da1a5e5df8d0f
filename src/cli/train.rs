//! `coreflow train`: one subcommand a model.

use clap::Subcommand;

use super::Outcome;

#[derive(Subcommand)]
pub enum Model {
    /// A lexicon that maps words to English, from tables and from parallel text
    Lexicon(super::train_lexicon::LexiconArgs),
    /// Word frequencies, by which context words are weighed
    Background(super::train_lexicon::BackgroundArgs),
}

pub fn run(model: Model) -> anyhow::Result<Outcome> {
    match model {
        Model::Lexicon(args) => super::train_lexicon::lexicon(&args),
        Model::Background(args) => super::train_lexicon::background(args),
    }
}
