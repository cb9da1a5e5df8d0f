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
use super::annotate_anaphora::{AnaphoraArgs, annotate_corpus, json_with_links};
use super::input::InputArgs;
use super::progress::describe_untagged;
use coreflow_anaphora::{self as anaphora, Reason, Resolver};
use coreflow_annotate::chain_names;
use coreflow_annotate::{Annotator, Coverage};
use coreflow_core::document::{Document, Lang, Line};
use coreflow_engine::config::{self, Dataflow};
use coreflow_formats::input::{self, Frame, Options, Rejection, Source};

const FRAMES_A_BATCH: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// A preset or a TOML file, whose [annotate] table applies
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::DEFAULT)]
    dataflow: String,
    /// Worker threads [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    #[command(flatten)]
    anaphora: AnaphoraArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// A line of output, and the language of its document if no tagger covers that.
struct Annotated {
    output: Output,
    untagged: Option<Lang>,
}

enum Output {
    Json(String),
    Rejected(Rejection),
    Warning(input::Warning),
    /// It has its names, and waits for the rest of its pair.
    Half(Box<Document>, Arc<Frame>),
}

impl From<Output> for Annotated {
    fn from(output: Output) -> Self {
        Self { output, untagged: None }
    }
}

type Batch = Vec<Annotated>;

pub fn run(args: Args) -> Result<Outcome> {
    let annotator = Dataflow::open(&args.dataflow)?.annotator;
    let (resolver, options) = (args.anaphora.resolver(&annotator)?, args.input.options());
    if let Some((format, resolver)) = args.anaphora.corpus.zip(resolver.as_ref()) {
        return annotate_corpus(&args.input.files, format, options.lang, &annotator, resolver);
    }
    let source = args.input.source()?;
    let mut rejects = args.input.rejects()?;
    let worker = Arc::new(Worker { annotator, resolver, anaphora: args.anaphora, options });
    let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let workers = args.workers.map_or_else(cores, usize::from);
    let (queues, (results, threads)): (Vec<_>, (Vec<_>, Vec<_>)) =
        (0..workers).map(|_| worker.start()).unzip();
    let dealer = thread::spawn(move || deal(source, &queues));

    let (mut untagged, mut held) = (BTreeMap::new(), Vec::new());
    let mut warnings = input::WarningCounts::default();
    for batch in results.iter().cycle().map_while(|results| results.recv().ok()) {
        let mut lines = String::new();
        let taken = batch.into_iter().try_for_each(|annotated| {
            match annotated.output {
                Output::Rejected(rejection) => return rejects.report(&rejection),
                Output::Warning(warning) => {
                    if let Some(message) = warnings.message(&warning) {
                        let _ = writeln!(io::stderr(), "coreflow: {message}");
                    }
                }
                Output::Json(json) if held.is_empty() => lines.extend([json.as_str(), "\n"]),
                output => held.push(output),
            }
            annotated.untagged.into_iter().for_each(|lang| *untagged.entry(lang).or_default() += 1);
            Ok(())
        });
        io::stdout().write_all(lines.as_bytes()).context("cannot write the documents")?;
        taken?;
    }
    drop(results);
    ensure!(threads.into_iter().all(|thread| thread.join().is_ok()), "a worker failed");
    dealer.join().ok().context("the reader failed")??;
    worker.resolve_pairs(&mut held, workers);
    for output in held {
        match output {
            Output::Json(json) => {
                writeln!(io::stdout(), "{json}").context("cannot write the documents")?;
            }
            Output::Rejected(rejection) => rejects.report(&rejection)?,
            Output::Half(..) | Output::Warning(_) => unreachable!("resolved or told by now"),
        }
    }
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
    resolver: Option<Resolver>,
    anaphora: AnaphoraArgs,
    options: Options,
}

/// What a worker has done, in order, and its thread.
type Shift = (Receiver<Batch>, JoinHandle<()>);

impl Worker {
    fn start(self: &Arc<Self>) -> (Sender<Vec<Frame>>, Shift) {
        let ((queue, batches), (done, results)) = (bounded::<Vec<Frame>>(2), bounded(2));
        let worker = Arc::clone(self);
        let thread = thread::spawn(move || {
            while batches.recv().is_ok_and(|frames| done.send(worker.read(frames)).is_ok()) {}
        });
        (queue, (results, thread))
    }

    fn read(&self, frames: Vec<Frame>) -> Batch {
        let mut batch = Vec::with_capacity(frames.len());
        for frame in frames.into_iter().map(Arc::new) {
            let (lines, warnings) = input::parse_with_warnings(&frame, &self.options, chain_names);
            batch.extend(warnings.into_iter().map(|warning| Output::Warning(warning).into()));
            batch.extend(lines.into_iter().map(|line| match line {
                Ok(line) => self.annotate(line, &frame),
                Err(rejection) => Output::Rejected(rejection).into(),
            }));
        }
        batch
    }

    /// Deletes and rulings pass through, so that the output can take the feed's place.
    fn annotate(&self, line: Line, frame: &Arc<Frame>) -> Annotated {
        let json = match line {
            Line::Document(document) => return self.annotate_document(document, frame),
            Line::Delete { id } => json!({"id": id, "delete": true}),
            Line::Correction(correction) => return Output::Json(correction.to_json()).into(),
        };
        Output::Json(json.to_string()).into()
    }

    fn annotate_document(&self, mut document: Document, frame: &Arc<Frame>) -> Annotated {
        let coverage = self.annotator.find_names(&mut document);
        let untagged = if let Coverage::Untagged(lang) = coverage { Some(lang) } else { None };
        let resolver = self.resolver.as_ref().filter(|_| coverage.is_open(self.anaphora.extend));
        if resolver.is_some() && self.anaphora.parallel && document.pair.is_some() {
            return Annotated { output: Output::Half(Box::new(document), frame.clone()), untagged };
        }
        let reasons = resolver.and_then(|resolver| {
            let reading = anaphora::read(&document)?;
            Some(resolver.resolve(&mut document, &reading))
        });
        Annotated { output: self.finish(&document, &reasons.unwrap_or_default(), frame), untagged }
    }

    /// Nothing is printed that `run` would refuse to read.
    fn finish(&self, document: &Document, reasons: &[Reason], frame: &Frame) -> Output {
        match input::check_found(document.chains.as_deref().unwrap_or_default()) {
            Err(cause) => Output::Rejected(frame.rejection(cause)),
            Ok(()) if self.anaphora.links => Output::Json(json_with_links(document, reasons)),
            Ok(()) => Output::Json(input::to_json(document)),
        }
    }

    /// Turns every half into its line.
    fn resolve_pairs(&self, outputs: &mut [Output], workers: usize) {
        let mut pairs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for output in outputs.iter_mut().rev() {
            if let Output::Half(document, _) = output {
                pairs.entry(document.pair.clone()).or_default().push(output);
            }
        }
        let mut pairs: Vec<_> = pairs.into_values().collect();
        let share = pairs.len().div_ceil(workers).max(1);
        thread::scope(|scope| {
            for pairs in pairs.chunks_mut(share) {
                scope.spawn(|| pairs.iter_mut().for_each(|pair| self.resolve_pair(pair)));
            }
        });
    }

    /// As in `run`, the lowest id of each language is the one translated, in its latest version.
    fn resolve_pair(&self, latest_first: &mut [&mut Output]) {
        let take = |(place, output): (usize, &mut &mut Output)| match output {
            Output::Half(document, frame) => {
                Some((std::mem::take(&mut **document), frame.clone(), place))
            }
            _ => None,
        };
        let mut halves: Vec<_> = latest_first.iter_mut().enumerate().filter_map(take).collect();
        halves.sort_by(|one, other| one.0.id.cmp(&other.0.id));
        let mut documents: Vec<_> = halves.iter_mut().map(|(document, ..)| document).collect();
        let reasons =
            self.resolver.as_ref().map(|resolver| resolver.resolve_together(&mut documents));
        for ((document, frame, place), reasons) in halves.iter().zip(reasons.unwrap_or_default()) {
            *latest_first[*place] = self.finish(document, &reasons, frame);
        }
    }
}
