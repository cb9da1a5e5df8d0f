//! `coreflow run`: the main job.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::TERM_SIGNALS;

use super::Outcome;
use super::input::{InputArgs, Rejects};
use super::resolve::{Publisher, ResolveArgs};
use crate::engine::{CHUNK_FRAMES, Intake, Stream};
use crate::input::{self, Options, Source};
use crate::ledger::Ledger;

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
}

pub fn run(args: Args) -> Result<Outcome> {
    let (source, options) = (args.input.source()?, args.input.options());
    let strict = args.input.strict.then(|| options.clone());
    let produce = move |intake: &Intake| feed(source, strict, intake);
    let (outcome, ledger) = stream(&args.stream, options, args.input.rejects()?, produce)?;
    // The process is about to end, which frees a large table faster.
    std::mem::forget(ledger);
    Ok(outcome)
}

/// Resolves whatever `produce` pushes, on a thread of its own, until it returns or a signal comes.
pub fn stream(
    args: &StreamArgs,
    input: Options,
    rejects: Rejects,
    produce: impl FnOnce(&Intake) -> Result<()> + Send + 'static,
) -> Result<(Outcome, Ledger)> {
    let reader = Arc::new(args.resolve.reader(input)?);
    let mut publisher = Publisher::new(&args.resolve, rejects)?;
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let workers = args.workers.map_or_else(cores, usize::from);
    let mut stream = Stream::start(reader, workers, args.epoch_docs.get())?;
    end_on_signal(stream.intake())?;

    let (report, produced) = crossbeam_channel::bounded(1);
    let intake = EndOnDrop(stream.intake());
    std::thread::spawn(move || report.send(produce(&intake.0)).map(|()| drop(intake)).is_ok());

    while let Some((mut closed, lines)) = stream.next_epoch()? {
        closed.remarks.sort_by_key(|(sequence, _)| *sequence);
        // An epoch's lines count as dealt with only once its bad ones are kept; but the good ones
        // before a line that stops the run are published too.
        let remarked = closed.remarks.iter().try_for_each(|(_, remark)| publisher.remark(remark));
        publisher.epoch(closed.changes, lines)?;
        remarked?;
    }
    let finished = publisher.finish()?;
    stream.abandon();
    // After a signal, the producer may still be waiting for input.
    produced.try_recv().unwrap_or(Ok(()))?;
    Ok(finished)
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
        let is_bad = |options| input::parse(&frame, options).iter().any(Result::is_err);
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
