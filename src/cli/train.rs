//! `coreflow train`: one subcommand a model.

use std::path::PathBuf;

use clap::Subcommand;

use coreflow_train::names::chains;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Where a trainer builds on another model, take that from this folder and not from the binary
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    #[command(subcommand)]
    trainer: Trainer,
}

#[derive(Subcommand)]
enum Trainer {
    /// A lexicon that maps words to English, from tables and from parallel text
    Lexicon(super::train_lexicon::LexiconArgs),
    /// Word frequencies, by which context words are weighed
    Background(super::train_lexicon::BackgroundArgs),
    /// The part-of-speech tagger and parser of one language
    Pos(super::train_anaphora::PosArgs),
    /// The tables of English and Romanian nouns
    Wordnet(super::train_anaphora::WordnetArgs),
    /// The heuristics that link pronouns and noun phrases
    Heuristics(super::train_anaphora::HeuristicsArgs),
    /// The tagger that finds names in raw text, adapted to your own labels
    Tagger(super::train_tagger::Args),
    /// The name matcher, from lists of names with their English names
    Names(super::names::TrainArgs),
    /// The gazetteer: English names, Latin spellings and the countries of places
    Gazetteer(super::names::GazetteerArgs),
    /// The chain model, from documents whose chains are marked
    Chains(super::train_chains::Args),
    /// The model that parts and joins the tagger's names, from documents whose names are marked
    Boundaries(super::train_chains::Args),
    /// The link model, from feeds whose entities are known
    Links(super::train_links::Args),
    /// The list model, from feeds whose entities are known and watchlists for them
    Lists(super::train_lists::Args),
    /// The polylingual topic model of Model 3
    Topics(super::topics::TrainArgs),
    /// The 2011 paper's classifier for names in two scripts
    PaperNames(super::train_paper_names::Args),
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    args.models.as_deref().map(coreflow_core::model_file::replace_embedded).transpose()?;
    match args.trainer {
        Trainer::Lexicon(args) => super::train_lexicon::lexicon(&args),
        Trainer::Background(args) => super::train_lexicon::background(args),
        Trainer::Pos(args) => super::train_anaphora::pos(args),
        Trainer::Wordnet(args) => super::train_anaphora::wordnet(args),
        Trainer::Heuristics(args) => super::train_anaphora::heuristics(args),
        Trainer::Tagger(args) => super::train_tagger::run(args),
        Trainer::Names(args) => super::names::run_training(args),
        Trainer::Gazetteer(args) => super::names::train_gazetteer(&args),
        Trainer::Chains(args) => super::train_chains::run(&args, chains::learn),
        Trainer::Boundaries(args) => super::train_chains::run(&args, chains::learn_boundaries),
        Trainer::Links(args) => super::train_links::run(&args),
        Trainer::Lists(args) => super::train_lists::run(&args),
        Trainer::Topics(args) => super::topics::train(args),
        Trainer::PaperNames(args) => super::train_paper_names::run(&args),
    }
}
