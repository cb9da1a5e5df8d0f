//! `coreflow replay`: an ACE corpus as a stream.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::Outcome;
use super::input::Rejects;
use super::producer::Fed;
use super::run::{Input, StreamArgs, stream};
use coreflow_core::document::ChainRef;
use coreflow_core::files::write_atomically;
use coreflow_core::table::terminal_text;
use coreflow_engine::{Intake, Via};
use coreflow_formats::corpus::EntityTable;
use coreflow_formats::corpus::ace::{AceCorpus, AceKey, IdForm, IdSource};
use coreflow_formats::input::{self, Frame, Options};
use coreflow_table::Snapshot;

/// The help heading of the options about the key.
const KEY: &str = "The corpus's key";

#[derive(clap::Args)]
pub struct Args {
    /// A folder with .sgm and .apf.xml files, at any depth
    #[arg(value_name = "DIR")]
    corpus: PathBuf,
    /// Follow the documents' dates at this many times real time; 86400 is a day a second
    /// [default: no pauses]
    #[arg(long, value_name = "FACTOR", value_parser = speed)]
    speed: Option<f64>,
    /// Copy the corpus there, with the entities found as its cross-document ids
    #[arg(long, value_name = "OUT_DIR")]
    apf: Option<PathBuf>,
    /// Also write the documents there as JSON Lines, for `batch` and `tune`
    #[arg(long, value_name = "OUT.jsonl")]
    docs: Option<PathBuf>,
    /// Stop at a missing or broken file, or a mention whose offsets do not fit
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    stream: StreamArgs,
    /// Write the corpus's own cross-document ids there: doc, chain, entity
    #[arg(long, help_heading = KEY, value_name = "OUT.tsv")]
    gold: Option<PathBuf>,
    /// Where the corpus has those ids [default: the first form that it uses]
    #[arg(long, help_heading = KEY, value_enum, value_name = "FORM", requires = "gold")]
    ids: Option<IdForm>,
    /// The RESOURCE of the links to take [default: the commonest]
    #[arg(long, help_heading = KEY, value_name = "NAME", requires = "gold")]
    id_resource: Option<String>,
    /// Take the ids from a table with the columns doc, chain and entity
    #[arg(long, help_heading = KEY, value_name = "IDS.tsv", requires = "gold")]
    id_table: Option<PathBuf>,
}

fn speed(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|factor| *factor > 0.0).ok_or("not a number above 0")
}

pub fn run(args: Args) -> Result<Outcome> {
    let corpus = AceCorpus::read(&args.corpus)?;
    let read = report_faults(&corpus, args.strict)?;
    ensure!(corpus.documents().len() > 0, "no document of {} could be read", args.corpus.display());
    args.apf.as_deref().map(|folder| corpus.prepare_results(folder)).transpose()?;
    write_key(&corpus, &args)?;
    let feed = feed(&corpus);
    if let Some(path) = &args.docs {
        write_atomically(path, |out| {
            let mut lines = feed.iter().flat_map(|dated| [&dated.frame.bytes[..], b"\n"]);
            Ok(lines.try_for_each(|bytes| out.write_all(bytes))?)
        })?;
    }

    let speed = args.speed.unwrap_or(f64::INFINITY);
    if let Some(last) = feed.last().filter(|last| last.due(speed).as_secs() >= 60) {
        let length = indicatif::HumanDuration(last.due(speed));
        eprintln!("at this speed the replay takes {length}");
    }
    let produce =
        move |intake: &Intake| Ok(pace(feed, speed, intake).map_or(Fed::Part, |()| Fed::All));
    let rejects = Rejects::reported(args.strict);
    let input =
        Input { options: Options::default(), rejects, is_finite: true, sources: Vec::new() };
    let (streamed, table) = stream(&args.stream, input, |_| Ok(produce))?;
    if let Some(folder) = &args.apf {
        corpus.write_results(folder, &entities(&table))?;
    }
    Ok(if read == Outcome::Complete { streamed } else { read })
}

fn report_faults(corpus: &AceCorpus, strict: bool) -> Result<Outcome> {
    for warning in &corpus.warnings {
        eprintln!("warning: {warning:#}");
    }
    for fault in corpus.skipped.iter().chain(&corpus.bad_offsets) {
        eprintln!("{fault:#}");
        if strict {
            bail!("stopped at the first fault (--strict)");
        }
    }
    let (skipped, bad_offsets) = (corpus.skipped.len(), corpus.bad_offsets.len());
    if skipped > 0 {
        eprintln!("files or documents skipped: {skipped}");
    }
    if bad_offsets > 0 {
        eprintln!("mentions whose offsets do not fit, taken by their text alone: {bad_offsets}");
    }
    Ok(if skipped + bad_offsets == 0 { Outcome::Complete } else { Outcome::Rejected })
}

fn write_key(corpus: &AceCorpus, args: &Args) -> Result<()> {
    let Some(path) = &args.gold else { return Ok(()) };
    let table = args.id_table.as_deref().map(EntityTable::read).transpose()?;
    let resource = args.id_resource.as_deref();
    let key = AceKey::new(corpus, &IdSource { form: args.ids, resource, table: table.as_ref() })?;
    eprintln!("{}", key.summary);
    write_atomically(path, |out| key.write(out))
}

/// A document as a line of input.
struct Dated {
    frame: Frame,
    seconds_after_first: i64,
}

impl Dated {
    fn due(&self, speed: f64) -> Duration {
        Duration::try_from_secs_f64(self.seconds_after_first as f64 / speed)
            .unwrap_or(Duration::MAX)
    }
}

/// Undated documents follow the last dated one at once.
fn feed(corpus: &AceCorpus) -> Vec<Dated> {
    let (mut first_date, mut seconds_after_first) = (None, 0);
    let lines = corpus.documents().map(|(document, path, line)| {
        if let Some(date) = document.date {
            seconds_after_first = date - *first_date.get_or_insert(date);
        }
        let source = terminal_text(&path.to_string_lossy()).into_owned();
        let frame = Frame::of_line(&source, line as u64, input::to_json(document).into_bytes());
        Dated { frame, seconds_after_first }
    });
    lines.collect()
}

/// Documents that are due together go in together, so that they share an epoch.
fn pace(feed: Vec<Dated>, speed: f64, intake: &Intake) -> Option<()> {
    let start = Instant::now();
    let mut feed = feed.into_iter().peekable();
    while let Some(next) = feed.peek() {
        std::thread::sleep(next.due(speed).saturating_sub(start.elapsed()));
        let now = start.elapsed();
        let due = std::iter::from_fn(|| feed.next_if(|dated| dated.due(speed) <= now));
        intake.push(due.map(|dated| dated.frame).collect(), Via::File, false)?;
    }
    Some(())
}

fn entities(table: &Snapshot) -> HashMap<ChainRef, String> {
    let rows = table.rows_by_id().map(|(doc, index, entity)| {
        let chain =
            ChainRef { doc: doc.record.id().into(), chain: doc.record.chain_id(index).into() };
        (chain, entity.to_string())
    });
    rows.collect()
}
