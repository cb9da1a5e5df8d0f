//! The command line: one file a command.

mod annotate;
mod annotate_anaphora;
mod answers;
mod ask;
mod backup;
mod batch;
pub mod bindings;
mod convert;
mod correct;
mod eval;
mod events;
mod examples;
mod gold;
mod input;
mod model_output;
mod name_pairs;
mod names;
mod naming;
mod outcome;
mod output;
mod paths;
mod producer;
mod progress;
mod rejects_file;
mod replay;
mod resolve;
mod run;
mod signals;
mod sources;
mod tables;
mod topics;
mod train;
mod train_anaphora;
mod train_chains;
mod train_lexicon;
mod train_links;
mod train_lists;
mod train_paper_names;
mod train_tagger;
mod tune;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use self::outcome::Outcome;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Finds which mentions in multilingual news are the same person or organisation.
#[derive(Parser)]
#[command(name = "coreflow", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find who is in the news: in files, on stdin or in feeds
    Run(run::Args),
    /// Find entities by a name in any script, or list who is in the news
    Search(ask::Search),
    /// Show who an entity is, with its names, documents and companions
    Show(ask::Show),
    /// Show a document with its link and the entities in it
    Document(ask::Document),
    /// List the alerts that have been raised
    Alerts(ask::Alerts),
    /// Say why two entities, or two chains, are apart or together
    Explain(ask::Explain),
    /// Rename, join, part, watch or ignore entities in a state folder, or undo that
    Correct(correct::Args),
    /// List the corrections, watches and known entities in force
    Rulings(ask::Rulings),
    /// Print a state folder's entities, mentions or graph for other tools
    Export(ask::Export),
    /// Print a state folder's events since an epoch, or a snapshot of its table
    Events(events::Args),
    /// Copy a state folder, even while a run is writing to it
    Backup(backup::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Add the language and chains to raw documents
    Annotate(annotate::Args),
    /// Resolve documents from scratch, without the dataflow
    Batch(batch::Args),
    /// Stream an ACE corpus in date order
    Replay(replay::Args),
    /// Compare names
    #[command(subcommand)]
    Names(names::Command),
    /// Score entities or chains against a key
    #[command(subcommand)]
    Eval(eval::Subject),
    /// Convert between CoNLL-2012, CorefUD, MUC and JSON Lines
    Convert(convert::Args),
    /// Build a model from training data
    Train(train::Args),
    /// Fit a dataflow of the 2011 paper to gold corpora
    Tune(tune::Args),
    /// Show a topic model's words
    Topics(topics::ShowArgs),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect()).into()
}

/// Runs the command that these arguments name, after the program's own, and gives its status.
pub fn run(args: Vec<OsString>) -> u8 {
    // A panic has said its cause already; only its status is not ours.
    let status = std::panic::catch_unwind(|| execute(args)).unwrap_or(1);
    // Within Python, nothing else would flush it. A failure was told by whoever wrote.
    let _ = io::stdout().flush();
    status
}

fn execute(args: Vec<OsString>) -> u8 {
    let mut command = examples::add_to(in_two_lists(Cli::command()));
    let matches = command.try_get_matches_from_mut(args).unwrap_or_else(|error| error.exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = signals::survive_file_size_limit()
        .and_then(|()| paths::check_outputs(&command, &matches))
        .and_then(|()| dispatch(cli.command));
    match outcome {
        Ok(Outcome::Complete) => 0,
        Ok(Outcome::Rejected) => 3,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            eprintln!("coreflow: {error:#}");
            1
        }
    }
}

/// clap has one heading for all commands, so the help's two lists are written here.
fn in_two_lists(command: clap::Command) -> clap::Command {
    let mut lists = String::from("Everyday commands:\n");
    for listed in command.get_subcommands() {
        let (name, about) = (listed.get_name(), listed.get_about().unwrap_or_default());
        lists += if name == "annotate" { "\nFor corpora and training:\n" } else { "" };
        lists += &format!("  {name:<12} {about}\n");
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{lists}\nOptions:\n{{options}}{{after-help}}"
    ))
}

fn dispatch(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Completions { shell } => print_completions(shell),
        Command::Run(args) => run::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Annotate(args) => annotate::run(args),
        Command::Batch(args) => batch::run(args),
        Command::Search(args) => ask::search(args, &mut io::stdout()),
        Command::Show(args) => ask::show(args, &mut io::stdout()),
        Command::Explain(args) => ask::explain(args, &mut io::stdout()),
        Command::Document(args) => ask::document(args, &mut io::stdout()),
        Command::Rulings(args) => ask::rulings(args, &mut io::stdout()),
        Command::Alerts(args) => ask::alerts(args, &mut io::stdout()),
        Command::Export(args) => ask::export(args, &mut io::stdout()),
        Command::Correct(args) => correct::run(args),
        Command::Backup(args) => backup::run(args),
        Command::Eval(subject) => eval::run(subject),
        Command::Convert(args) => convert::run(args),
        Command::Events(args) => events::run(args),
        Command::Names(command) => names::run(command),
        Command::Train(args) => train::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Topics(args) => topics::show(args),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    // Written to memory first, since the generator panics at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coreflow", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Complete)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
