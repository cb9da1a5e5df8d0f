//! `coreflow run`: the main job.

use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use coreflow_engine::config::{self, Dataflow, Origin};
use coreflow_engine::retention::{Retain, parse_retention, parse_span};
use coreflow_engine::{Engine, Hosts, Intake, Settings, Setup, Workers};
use coreflow_formats::input::{Options, parse_date};
use coreflow_server::{Listener, Server, TOKEN_VARIABLE};
use coreflow_sources::Health;
use coreflow_store::View;
use coreflow_table::Snapshot;

use super::input::{InputArgs, Rejects};
use super::producer::{Fed, Producer};
use super::resolve::{Publisher, ResolveArgs};
use super::signals::Signalled;
use super::sources::{SourceArgs, Sources};
use super::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(clap::Args)]
pub struct StreamArgs {
    #[command(flatten)]
    resolve: ResolveArgs,
    /// Worker threads [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    workers: Option<u16>,
    /// The most lines in one epoch [default: 16384, or 4096 with --serve or --retain]
    #[arg(long, value_name = "N")]
    epoch_docs: Option<NonZeroUsize>,
    /// Keep everything in this folder, and go on from it
    #[arg(long, help_heading = LONG_RUNS, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Also serve HTTP and the web page on PORT or HOST:PORT, and stay up when the input ends
    ///
    /// Any address but loopback needs a token, which is read from COREFLOW_TOKEN.
    #[arg(long, help_heading = LONG_RUNS, value_name = "ADDR")]
    serve: Option<String>,
    /// First print the stored events after this epoch; beyond their horizon, a snapshot
    #[arg(long, help_heading = LONG_RUNS, value_name = "EPOCH", requires = "state")]
    since: Option<u64>,
    /// First print the whole stored table
    #[arg(long, help_heading = LONG_RUNS, requires = "state", conflicts_with = "since")]
    snapshot: bool,
    /// Drop documents this much older than the stream's time, such as 12h, 30d or 3months;
    /// --state remembers it until `off`
    #[arg(long, help_heading = LONG_RUNS, value_name = "SPAN", value_parser = parse_retention)]
    retain: Option<i64>,
    /// Start even if --retain then expires most of the stored documents
    #[arg(long, help_heading = LONG_RUNS)]
    allow_expiry: bool,
    /// Set the stream's time, which --retain counts back from, to mend a wrong one
    #[arg(long, help_heading = LONG_RUNS, value_name = "DATE", value_parser = date)]
    stream_time: Option<i64>,
    /// Join a cluster of processes, one host:port a line; only on a trusted network
    #[arg(long, help_heading = LONG_RUNS, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// This process's line in the hosts file, from 0; process 0 reads and writes
    #[arg(long, help_heading = LONG_RUNS, value_name = "N", requires = "hosts")]
    process: Option<usize>,
    /// How long to wait for the other processes to start
    #[arg(long, help_heading = LONG_RUNS, value_name = "SPAN", default_value = "20s", value_parser = parse_span)]
    join_within: i64,
}

/// The help heading of the options for state, retention and clusters.
const LONG_RUNS: &str = "Long runs";

impl StreamArgs {
    fn hosts(&self) -> Result<Option<Hosts>> {
        let patience = Duration::from_secs(self.join_within.unsigned_abs());
        let hosts = self.hosts.as_ref().zip(self.process);
        hosts.map(|(path, process)| Hosts::read(path, process, patience)).transpose()
    }

    /// Long epochs redo less work, but keep a server's clients waiting and add to the memory that
    /// retention is to bound.
    fn epoch_lines(&self) -> usize {
        let is_short = self.serve.is_some() || self.retain > Some(0);
        self.epoch_docs.map_or(if is_short { 4096 } else { 16_384 }, NonZeroUsize::get)
    }

    fn listener(&self) -> Result<Option<Listener>> {
        let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
        self.serve.as_ref().map(|address| Listener::bind(address, token)).transpose()
    }

    fn settings(&self, input: Options, folder: Option<&Path>) -> Settings {
        let Self { stream_time, allow_expiry, .. } = *self;
        Settings {
            state: folder.map(Path::to_owned),
            workers: self.workers.map(usize::from),
            retain: Retain { seconds: self.retain, stream_time, allow_expiry },
            ..self.resolve.settings(input)
        }
    }

    /// Whether the run is to leave more behind than what it prints.
    fn keeps_results(&self) -> bool {
        self.state.is_some() || self.resolve.clusters.is_some()
    }
}

fn date(text: &str) -> Result<i64> {
    parse_date(text, None)?.context("give a date such as 2026-03-25")
}

pub fn run(args: Args) -> Result<Outcome> {
    if let Some(hosts) = args.stream.hosts()?.filter(|hosts| hosts.process > 0) {
        let name = args.stream.resolve.dataflow.as_deref().unwrap_or(config::DEFAULT);
        let mut origin = Origin::of(name)?;
        origin.watchlist = args
            .stream
            .resolve
            .watching
            .watchlist
            .map(config::watchlist_path)
            .transpose()?
            .flatten();
        Workers::assist(Dataflow::reopen(origin)?, &hosts)?;
        return Ok(Outcome::Complete);
    }
    let mut rejects = args.input.rejects()?;
    let mut sources = Sources::open(&args.sources, &args.input, &mut rejects)?;
    let (health, is_finite, are_fetched) =
        (sources.health(), sources.is_finite, sources.are_fetched());
    let input =
        Input { options: args.input.options(), rejects, is_finite, sources: health.clone() };
    let (mut outcome, table) = stream(&args.stream, input, |folder| {
        sources.resume(folder)?;
        Ok(|intake: &Intake| sources.produce(intake))
    })?;
    let failed = health.iter().filter(|source| is_finite && source.report().failures > 0).count();
    if failed > 0 {
        let is_lost = are_fetched && failed == health.len() && args.stream.serve.is_none();
        ensure!(
            !is_lost && !args.input.strict,
            "{failed} of {} feeds could not be read",
            health.len()
        );
        outcome = Outcome::Rejected;
    }
    // The process is about to end, which frees a large table faster.
    std::mem::forget(table);
    Ok(outcome)
}

/// What a run needs to know of its input.
pub struct Input {
    pub options: Options,
    pub rejects: Rejects,
    /// A signal is the usual end of one that is not.
    pub is_finite: bool,
    pub sources: Vec<Arc<Health>>,
}

/// Resolves whatever a producer pushes, on a thread of its own, until it returns or a signal comes.
/// `prepare` makes that producer, given the state folder.
pub fn stream<Produce: FnOnce(&Intake) -> Result<Fed> + Send + 'static>(
    args: &StreamArgs,
    Input { options, rejects, is_finite, sources }: Input,
    prepare: impl FnOnce(Option<&View>) -> Result<Produce>,
) -> Result<(Outcome, Snapshot)> {
    let hosts = args.hosts()?;
    ensure!(args.process <= Some(0), "only process 0 reads; start the others with `coreflow run`");
    let listener = args.listener()?;
    let needs_folder = listener.is_some() && args.state.is_none();
    let temporary = needs_folder.then(tempfile::tempdir).transpose()?;
    let temporary = temporary.as_ref().map(|folder| folder.path());
    let folder = args.state.as_deref().or(temporary);
    let setup = Setup::new(args.settings(options, folder))?;
    let produce = prepare(setup.view())?;
    let mut publisher = Publisher::new(&args.resolve, &setup, rejects)?;
    publisher.out.outlives_reader = args.keeps_results();
    if let Some(view) = setup.view().filter(|_| args.snapshot || args.since.is_some()) {
        publisher.catch_up(view, args.since)?;
    }
    let (reader, is_outdated) = (setup.reader.clone(), setup.is_outdated());
    // The process ends with the run, so nothing waits for the workers to free their memory.
    let mut engine = ManuallyDrop::new(Engine::start(setup, hosts.as_ref(), args.epoch_lines())?);
    let intake = engine.intake();
    // While the stored table holds, questions are answered from it during the restart.
    if is_outdated {
        publish_next(&mut engine, &mut publisher, None)?;
    }
    let signalled = Signalled::watch(intake.clone(), temporary.map(Path::to_owned))?;
    let server = listener.zip(folder).map(|(listener, folder)| {
        listener.serve((folder, args.state.is_some()), (&engine, reader), sources, output::stall)
    });
    let server = server.transpose()?;
    if let Some(server) = &server {
        publisher.progress.warn(format_args!("serving on {}", server.url));
    }
    if folder.is_some() && !is_outdated {
        publish_next(&mut engine, &mut publisher, server.as_ref())?;
    }

    let producer = Producer::start(intake.clone(), server.is_some(), produce);
    while publish_next(&mut engine, &mut publisher, server.as_ref())? {}
    let table = engine.snapshot();
    let fed = producer.outcome();
    let (is_cut_short, reached) = (matches!(fed, Ok(Fed::Part)), intake.finished());
    if output::is_closed() && !signalled.get() && (is_cut_short || server.is_some()) {
        let table =
            if args.resolve.clusters.is_some() { ", and --clusters is not written" } else { "" };
        bail!(
            "stopped after {reached} because stdout was closed; any later input is unread{table}"
        );
    }
    let finished = match folder {
        Some(folder) => publisher.finish(&table, &View::open(folder)?)?,
        None => publisher.finish(&table, &*ManuallyDrop::new(engine.take_texts()))?,
    };
    fed?;
    if is_cut_short {
        let report = format!("stopped by a signal after {reached}; any later input is unread");
        ensure!(!(is_finite && args.keeps_results()), report);
        output::tell(format_args!("coreflow: {report}"));
    }
    Ok((finished, table))
}

/// False at the end of the stream.
fn publish_next(
    engine: &mut Engine,
    publisher: &mut Publisher,
    server: Option<&Server>,
) -> Result<bool> {
    let Some(epoch) = engine.next_epoch()? else { return Ok(false) };
    // The good lines before the one at which `--strict` stops are published too.
    let reported = publisher.report(&epoch);
    publisher.print(&epoch).and(reported)?;
    server.into_iter().for_each(|server| server.publish(&epoch));
    if output::is_closed() {
        engine.intake().end();
    }
    Ok(true)
}
