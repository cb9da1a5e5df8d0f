//! The command line: one file a command.

mod annotate;
mod batch;
mod convert;
mod eval;
mod events;
mod input;
mod names;
mod progress;
mod replay;
mod resolve;
mod run;
mod tables;
mod train;
mod train_lexicon;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds which mentions in multilingual news are the same person or organisation.
#[derive(Parser)]
#[command(name = "coreflow", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Resolve a live feed of documents into entities
    Run(run::Args),
    /// Stream an ACE corpus in date order
    Replay(replay::Args),
    /// Resolve documents from scratch, without the dataflow
    Batch(batch::Args),
    /// Add the language and chains to raw documents
    Annotate(annotate::Args),
    /// Score entities or chains against a key
    #[command(subcommand)]
    Eval(eval::Subject),
    /// Convert between CoNLL-2012, CorefUD, MUC and JSON Lines
    Convert(convert::Args),
    /// Print a state folder's events since an epoch, or a snapshot of its table
    Events(events::Args),
    /// Compare names
    #[command(subcommand)]
    Names(names::Command),
    /// Build a model from training data
    #[command(subcommand)]
    Train(train::Model),
}

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Complete,
    /// Some input was reported and skipped.
    Rejected,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // A panic has said its cause already; only its status is not ours.
    std::panic::catch_unwind(execute).unwrap_or(ExitCode::FAILURE)
}

fn execute() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Annotate(args) => annotate::run(args),
        Command::Batch(args) => batch::run(args),
        Command::Eval(subject) => eval::run(subject),
        Command::Convert(args) => convert::run(args),
        Command::Events(args) => events::run(args),
        Command::Names(command) => names::run(command),
        Command::Train(model) => train::run(model),
    };
    match outcome {
        Ok(Outcome::Complete) => ExitCode::SUCCESS,
        Ok(Outcome::Rejected) => ExitCode::from(3),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("coreflow: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
