//! `coreflow run`: the main job.

use std::io::Write;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use signal_hook::consts::TERM_SIGNALS;

use super::Outcome;
use super::input::{InputArgs, Rejects};
use super::resolve::{Publisher, ResolveArgs};
use coreflow_annotate::chain_names;
use coreflow_dataflow::{Hosts, Plan};
use coreflow_engine::{CHUNK_FRAMES, Intake, Stream};
use coreflow_formats::input::{self, Options, Source};
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::registry::Registry;
use coreflow_pipeline::retention::Retention;
use coreflow_server::{Listener, TOKEN_VARIABLE};
use coreflow_store::Store;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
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
    /// The most lines in one epoch
    #[arg(long, value_name = "N", default_value = "4096")]
    epoch_docs: NonZeroUsize,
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
    /// Drop documents this much older than the stream's time, such as 30d, 12h or 2w
    #[arg(long, help_heading = LONG_RUNS, value_name = "SPAN", value_parser = seconds)]
    retain: Option<i64>,
    /// Join a cluster of processes, one host:port a line; only on a trusted network
    #[arg(long, help_heading = LONG_RUNS, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// This process's line in the hosts file, from 0; process 0 reads and writes
    #[arg(long, help_heading = LONG_RUNS, value_name = "N", requires = "hosts")]
    process: Option<usize>,
    /// How long to wait for the other processes to start
    #[arg(long, help_heading = LONG_RUNS, value_name = "SPAN", default_value = "20s", value_parser = seconds)]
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

    fn listener(&self) -> Result<Option<Listener>> {
        let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
        self.serve.as_ref().map(|address| Listener::bind(address, token)).transpose()
    }

    fn plan(&self, store: Option<&Store>) -> Result<Plan> {
        let clock = store.map(Store::clock).transpose()?.unwrap_or_default();
        let retention = self.retain.map(|seconds| Retention { seconds, clock });
        Ok(Plan::new(self.workers.map(usize::from), retention))
    }
}

/// Months and years have no one length, so spans go up to weeks.
fn seconds(text: &str) -> Result<i64> {
    let advice = "give a number and a unit up to weeks, such as 30d, 12h or 2w";
    let span: jiff::Span = text.to_lowercase().parse().ok().context(advice)?;
    let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours());
    let seconds = duration.ok().context(advice)?.as_secs();
    ensure!(seconds > 0, "it must be at least a second");
    Ok(seconds)
}

pub fn run(args: Args) -> Result<Outcome> {
    if let Some(hosts) = args.stream.hosts()?.filter(|hosts| hosts.process > 0) {
        coreflow_dataflow::Workers::assist(args.stream.resolve.dataflow()?, &hosts)?;
        return Ok(Outcome::Complete);
    }
    let (source, options) = (args.input.source()?, args.input.options());
    let strict = args.input.strict.then(|| options.clone());
    let produce = move |intake: &Intake| feed(source, strict, intake);
    let (outcome, registry) = stream(&args.stream, options, args.input.rejects()?, produce)?;
    // The process is about to end, which frees a large table faster.
    std::mem::forget(registry);
    Ok(outcome)
}

/// Resolves whatever `produce` pushes, on a thread of its own, until it returns or a signal comes.
pub fn stream(
    args: &StreamArgs,
    input: Options,
    rejects: Rejects,
    produce: impl FnOnce(&Intake) -> Result<()> + Send + 'static,
) -> Result<(Outcome, Registry)> {
    let hosts = args.hosts()?;
    ensure!(args.process <= Some(0), "only process 0 reads; start the others with `coreflow run`");
    let listener = args.listener()?;
    let needs_folder = listener.is_some() && args.state.is_none();
    let temporary = needs_folder.then(tempfile::tempdir).transpose()?;
    let folder = args.state.as_deref().or(temporary.as_ref().map(|folder| folder.path()));
    let reader = Arc::new(Reader { storing: folder.is_some(), ..args.resolve.reader(input)? });
    let store = folder.map(|folder| Store::open(folder, &reader)).transpose()?;
    let plan = args.plan(store.as_ref())?;
    let mut publisher = Publisher::new(&args.resolve, &reader, store, rejects)?;
    greet(args, &mut publisher)?;
    let epoch_lines = args.epoch_docs.get();
    let (stream, restored) =
        Stream::start(reader.clone(), plan, hosts.as_ref(), epoch_lines, &mut publisher.committer)?;
    // The process ends with the run, so nothing waits for the workers to free their memory.
    let mut stream = ManuallyDrop::new(stream);
    if let Some(restored) = restored {
        publisher.epoch(restored.changes, restored.clock, 0)?;
    }
    end_on_signal(stream.intake())?;
    let server = listener.zip(folder).map(|(listener, folder)| {
        listener.serve(folder, reader, stream.intake(), &publisher.committer.registry)
    });
    let server = server.transpose()?;
    if let Some(server) = &server {
        publisher.progress.warn(format_args!("serving on {}", server.url));
    }

    let (report, produced) = crossbeam_channel::bounded(1);
    let intake = EndOnDrop(stream.intake());
    let stays_up = server.is_some();
    std::thread::spawn(move || {
        let outcome = produce(&intake.0);
        let goes_on = stays_up && outcome.is_ok();
        // The run may have ended already.
        let _ = report.send(outcome);
        if goes_on { std::mem::forget(intake) } else { drop(intake) }
    });

    while let Some((mut closed, lines)) = stream.next_epoch()? {
        closed.diagnostics.sort_by_key(|(sequence, _)| *sequence);
        // An epoch's lines count as dealt with only once its bad ones are kept; but the good ones
        // before a line that stops the run are published too.
        let diagnosed = closed
            .diagnostics
            .iter()
            .try_for_each(|(_, diagnostic)| publisher.diagnostic(diagnostic));
        let diagnosed = match diagnosed {
            Err(error)
                if closed.diagnostics.iter().any(|(_, diagnostic)| diagnostic.voids_epoch()) =>
            {
                return Err(error);
            }
            other => other,
        };
        let settled = publisher.epoch(closed.changes, closed.clock, lines)?;
        if let Some(server) = &server {
            server.publish(&publisher.committer.registry, &settled, lines, &closed.diagnostics);
        }
        diagnosed?;
    }
    let finished = publisher.finish()?;

    // After a signal, the producer may still be waiting for input.
    produced.try_recv().unwrap_or(Ok(()))?;
    Ok(finished)
}

/// What a restart says before it resolves anything.
fn greet(args: &StreamArgs, publisher: &mut Publisher) -> Result<()> {
    let Some(store) = &publisher.committer.store else { return Ok(()) };
    if args.snapshot || args.since.is_some() {
        store.view().catch_up(args.since, &mut publisher.out)?;
        publisher.out.flush()?;
    }
    if store.is_outdated()? {
        publisher.progress.warn(
            "the dataflow file, a model, --mentions or coreflow itself has changed: \
             the stored documents are resolved again, keeping ids by overlap",
        );
    }
    Ok(())
}

struct EndOnDrop(Intake);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// The first signal finishes the open epoch; a second one ends the process at once.
fn end_on_signal(intake: Intake) -> Result<()> {
    let signalled = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_shutdown(signal, 1, signalled.clone())?;
        signal_hook::flag::register(signal, signalled.clone())?;
    }
    let mut signals = signal_hook::iterator::Signals::new(TERM_SIGNALS)?;
    std::thread::spawn(move || signals.forever().next().map(|_| intake.end()));
    Ok(())
}

/// With `strict`, lines are parsed here as well, so that none after a bad one is taken.
fn feed(mut source: Source, strict: Option<Options>, intake: &Intake) -> Result<()> {
    let mut frames = Vec::new();
    let mut bytes = 0;
    let read = loop {
        let frame = match source.next_frame() {
            Ok(Some(frame)) => frame,
            ended => break ended.map(drop),
        };
        let is_bad =
            |options| input::parse(&frame, options, chain_names).iter().any(Result::is_err);
        let stop = strict.as_ref().is_some_and(is_bad);
        bytes += frame.bytes.len();
        frames.push(frame);
        if stop {
            break Ok(());
        }
        let more_ready = source.has_ready();
        if !more_ready || frames.len() == CHUNK_FRAMES || bytes > 1 << 20 {
            bytes = 0;
            if intake.push(std::mem::take(&mut frames), more_ready).is_none() {
                break Ok(());
            }
        }
    };
    intake.push(frames, false);
    read
}
