//! `coreflow annotate`: documents in, the same documents with their language and chains out.
//!
//! One thread deals batches of frames to the workers in turn, and their results are collected in
//! the same turn, so the output keeps the order of the input.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use crossbeam_channel::{Receiver, Sender, bounded};
use serde_json::json;

use super::Outcome;
use super::input::InputArgs;
use super::progress::describe_untagged;
use crate::annotate::{Annotator, Coverage};
use crate::dataflow::{self, Dataflow};
use crate::document::{Lang, Line, Ruling};
use crate::input::{self, Frame, Options, Rejection, Source};

const FRAMES_A_BATCH: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// A preset or a TOML file, whose [annotate] table applies
    #[arg(long, value_name = "NAME_OR_FILE", default_value = dataflow::DEFAULT)]
    dataflow: String,
    /// Worker threads [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    #[command(flatten)]
    input: InputArgs,
}

/// A line of output, and the language of its document if no tagger covers that.
struct Annotated {
    json: String,
    untagged: Option<Lang>,
}

type Batch = Vec<Result<Annotated, Rejection>>;

pub fn run(args: Args) -> Result<Outcome> {
    let source = args.input.source()?;
    let mut rejects = args.input.rejects()?;
    let annotator = Dataflow::open(&args.dataflow)?.annotator;
    let worker = Arc::new(Worker { annotator, options: args.input.options() });
    let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let workers = args.workers.map_or_else(cores, usize::from);
    let (queues, (results, threads)): (Vec<_>, (Vec<_>, Vec<_>)) =
        (0..workers).map(|_| worker.start()).unzip();
    let dealer = thread::spawn(move || deal(source, &queues));

    let mut untagged = BTreeMap::new();
    for batch in results.iter().cycle().map_while(|results| results.recv().ok()) {
        let mut lines = String::new();
        let taken = batch.into_iter().try_for_each(|result| {
            let annotated = match result {
                Ok(annotated) => annotated,
                Err(rejection) => return rejects.report(&rejection),
            };
            lines.extend([annotated.json.as_str(), "\n"]);
            annotated.untagged.into_iter().for_each(|lang| *untagged.entry(lang).or_default() += 1);
            Ok(())
        });
        io::stdout().write_all(lines.as_bytes()).context("cannot write the documents")?;
        taken?;
    }
    drop(results);
    ensure!(threads.into_iter().all(|thread| thread.join().is_ok()), "a worker failed");
    dealer.join().ok().context("the reader failed")??;
    if !untagged.is_empty() {
        let _ = writeln!(io::stderr(), "coreflow: {}", describe_untagged(&untagged));
    }
    Ok(rejects.outcome())
}

/// A batch ends early when nothing more is ready, so that a live feed is answered at once.
fn deal(mut source: Source, queues: &[Sender<Vec<Frame>>]) -> Result<()> {
    for queue in queues.iter().cycle() {
        let mut frames = Vec::with_capacity(FRAMES_A_BATCH);
        let goes_on = loop {
            match source.next_frame() {
                Ok(Some(frame)) => frames.push(frame),
                ending => break ending.map(|_| false),
            }
            if frames.len() == FRAMES_A_BATCH || !source.has_ready() {
                break Ok(true);
            }
        };
        ensure!(queue.send(frames).is_ok(), "a worker failed");
        if !goes_on? {
            break;
        }
    }
    Ok(())
}

struct Worker {
    annotator: Annotator,
    options: Options,
}

impl Worker {
    fn start(self: &Arc<Self>) -> (Sender<Vec<Frame>>, (Receiver<Batch>, JoinHandle<()>)) {
        let ((queue, batches), (done, results)) = (bounded::<Vec<Frame>>(2), bounded(2));
        let worker = Arc::clone(self);
        let thread = thread::spawn(move || {
            while batches.recv().is_ok_and(|frames| done.send(worker.read(&frames)).is_ok()) {}
        });
        (queue, (results, thread))
    }

    fn read(&self, frames: &[Frame]) -> Batch {
        let lines = frames.iter().flat_map(|frame| input::parse(frame, &self.options));
        lines.map(|line| line.map(|line| self.annotate(line))).collect()
    }

    /// Deletes and rulings pass through, so that the output can take the feed's place.
    fn annotate(&self, line: Line) -> Annotated {
        let mut untagged = None;
        let json = match line {
            Line::Document(mut document) => {
                if let Coverage::Untagged(lang) = self.annotator.annotate(&mut document) {
                    untagged = Some(lang);
                }
                input::to_json(&document)
            }
            Line::Delete { id } => json!({"id": id, "delete": true}).to_string(),
            Line::Ruling(Ruling { id, same, chains }) => {
                json!({"id": id, if same { "same" } else { "different" }: chains}).to_string()
            }
        };
        Annotated { json, untagged }
    }
}
