//! What the Python package is built on. Its options are the command's, checked by the same code.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Error, Result, anyhow, bail};
use clap::Parser;
use coreflow_engine::Settings;
use coreflow_engine::retention::{Retain, parse_retention};
pub use coreflow_formats::input::{Options, Source, field_of_column};

pub use coreflow_table::actions::Request;

use super::input::InputArgs;
use super::resolve::WatchArgs;
use super::{Cli, Command, ask};
pub use crate::embed::{Session, TableRow};

/// The options of `coreflow run` that an engine within another program has too.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct EngineArgs {
    #[arg(long)]
    dataflow: Option<String>,
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,
    #[arg(long)]
    state: Option<PathBuf>,
    #[arg(long, value_parser = parse_retention)]
    retain: Option<i64>,
    #[arg(long)]
    allow_expiry: bool,
    #[arg(long)]
    mentions: bool,
    #[command(flatten)]
    watching: WatchArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// What a session with these flags starts with.
pub fn settings_of(flags: Vec<OsString>) -> Result<Settings> {
    let EngineArgs { dataflow, workers, state, retain, allow_expiry, mentions, watching, input } =
        EngineArgs::try_parse_from(flags).map_err(cause_of)?;
    let retain = Retain { seconds: retain, stream_time: None, allow_expiry };
    let (WatchArgs { watchlist, alert_at }, mentions) = (watching, Some(mentions));
    let (workers, input) = (workers.map(usize::from), input.options());
    Ok(Settings { dataflow, watchlist, alert_at, input, mentions, state, workers, retain })
}

/// What `search`, `show` or `explain` would print.
pub fn answer(args: Vec<OsString>) -> Result<String> {
    let mut out = Vec::new();
    let args = ["coreflow".into()].into_iter().chain(args);
    match Cli::try_parse_from(args).map_err(cause_of)?.command {
        Command::Search(args) => ask::search(args, &mut out)?,
        Command::Show(args) => ask::show(args, &mut out)?,
        Command::Explain(args) => ask::explain(args, &mut out)?,
        _ => bail!("that is no question to a state folder"),
    };
    Ok(String::from_utf8(out)?)
}

/// A fault is told without the advice on usage that follows it at a terminal.
fn cause_of(error: clap::Error) -> Error {
    let message = error.to_string();
    let cause = message.split("\n\n").next().unwrap_or_default();
    anyhow!(cause.trim_start_matches("error: ").to_owned())
}
