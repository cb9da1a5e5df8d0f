//! What `run`, `replay` and `batch` share: their options, and the writing of each epoch.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use coreflow_core::document::Lang;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_core::table::terminal_text;
use coreflow_engine::{Diagnostic, Epoch, Settings, Setup};
use coreflow_formats::input::{Options, WarningCounts, format_date};
use coreflow_store::{View, catch_up};
use coreflow_table::{Snapshot, Texts};

use super::input::Rejects;
use super::output::Stdout;
use super::progress::Progress;
use super::{Outcome, answers, tables};

/// A live feed is told that it gives no chains once it has this many documents.
const DOCUMENTS_BEFORE_HINT: usize = 20;
const ENTITIES_ON_A_SCREEN: usize = 20;

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// A preset (news, naive, constraints, model0, model0-context, model1 to model3) or a TOML file
    /// [default: the one that --state was last run with, or news]
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub dataflow: Option<String>,
    #[command(flatten)]
    pub watching: WatchArgs,
    /// Write the final table there: doc, chain, entity, type, lang, name
    #[arg(long, value_name = "OUT.tsv")]
    pub clusters: Option<PathBuf>,
    /// What to print [default: entities on a terminal, or else events]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The most entities to list [default: 20 on a terminal, or else all]
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Give each assign event its mentions' offsets
    #[arg(long)]
    mentions: bool,
}

#[derive(clap::Args)]
pub struct WatchArgs {
    /// Raise alerts for the names in this table, or FollowTheMoney file; --state remembers it until `off`
    #[arg(long, value_name = "FILE")]
    pub watchlist: Option<PathBuf>,
    /// The least score that raises an alert, from 0 to 1 [default: as --state was last run, or 0.5]
    #[arg(long, value_name = "P", value_parser = probability)]
    pub alert_at: Option<f64>,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("not a number from 0 to 1")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// JSON Lines, as things happen
    Events,
    /// Only the alert events
    Alerts,
    /// The people and organisations, for a person to read, when the input ends; on a terminal,
    /// the alerts too
    Entities,
}

impl ResolveArgs {
    pub fn settings(&self, input: Options) -> Settings {
        let (dataflow, mentions) = (self.dataflow.clone(), Some(self.mentions));
        let (watchlist, alert_at) = (self.watching.watchlist.clone(), self.watching.alert_at);
        Settings { dataflow, watchlist, alert_at, input, mentions, ..Settings::default() }
    }
}

/// Turns epochs into output.
pub struct Publisher<'a> {
    args: &'a ResolveArgs,
    format: Format,
    is_terminal: bool,
    pub out: Stdout,
    rejects: Rejects,
    untagged: BTreeMap<Lang, u64>,
    warned: BTreeSet<String>,
    partly_read: WarningCounts,
    expired: u64,
    /// Of lines that were too old, and of all lines, as of the last epoch.
    counted: (u64, u64),
    has_told_time: bool,
    pub progress: Progress,
}

impl<'a> Publisher<'a> {
    pub fn new(args: &'a ResolveArgs, setup: &Setup, rejects: Rejects) -> Result<Self> {
        args.clusters.as_deref().map(check_writable).transpose()?;
        let is_terminal = std::io::stdout().is_terminal();
        let format =
            args.format.unwrap_or(if is_terminal { Format::Entities } else { Format::Events });
        let progress = Progress::start(format != Format::Entities);
        if format == Format::Alerts && !setup.has_watches() {
            progress.warn(
                "nothing is watched yet, so there are no alerts; give --watchlist FILE, or send a \
                 line such as {\"id\":\"w1\",\"watch\":{\"name\":\"Marta Veldanova\"}}",
            );
        }
        setup.notices.iter().for_each(|notice| progress.warn(notice));
        Ok(Self {
            args,
            format,
            is_terminal,
            out: Stdout { outlives_reader: args.clusters.is_some() },
            rejects,
            untagged: BTreeMap::new(),
            warned: BTreeSet::new(),
            partly_read: WarningCounts::default(),
            expired: 0,
            counted: (0, 0),
            has_told_time: false,
            progress,
        })
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Result<()> {
        match diagnostic {
            Diagnostic::Rejected(rejection) => {
                self.progress.aside(|| self.rejects.report(rejection))?
            }
            Diagnostic::PartlyRead(warning) => {
                if let Some(message) = self.partly_read.message(warning) {
                    self.progress.warn(message);
                }
            }
            Diagnostic::Items(..) => {}
            Diagnostic::Expired => self.expired += 1,
            Diagnostic::Warning(warning) | Diagnostic::Fatal(warning) => self.warn_once(warning),
            Diagnostic::Untagged(lang) => {
                let count = self.untagged.entry(*lang).or_default();
                *count += 1;
                if *count == 1 {
                    self.progress.warn(format_args!(
                        "no tagger covers the language {lang}: its documents must bring their chains"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Prints the stored events after an epoch, or else a snapshot.
    pub fn catch_up(&mut self, view: &View, since: Option<u64>) -> Result<()> {
        let ((), missed) = view.spool(|database, out| catch_up(database, since, out).map(drop))?;
        // Whoever asks for the missed events wants the next ones too.
        self.format = self.args.format.unwrap_or(Format::Events);
        let mut out = BufWriter::new(self.out);
        for line in BufReader::new(missed).lines() {
            let line = line?;
            if self.format != Format::Alerts || line.starts_with(r#"{"event":"alert""#) {
                writeln!(out, "{line}")?;
            }
        }
        Ok(out.flush()?)
    }

    /// Tells what is wrong with an epoch's lines. Under `--strict`, the first bad one is an error.
    pub fn report(&mut self, epoch: &Epoch) -> Result<()> {
        epoch.diagnostics.iter().try_for_each(|diagnostic| self.diagnostic(diagnostic))
    }

    /// An epoch's lines count as dealt with once this has printed its end, so its bad ones are kept first.
    pub fn print(&mut self, epoch: &Epoch) -> Result<()> {
        let lines = epoch.lines;
        let (expired_before, lines_before) =
            std::mem::replace(&mut self.counted, (self.expired, lines));
        let is_all_too_old = self.expired - expired_before >= (lines - lines_before).max(1);
        if let Some(now) = epoch.stream_time.and_then(format_date)
            && is_all_too_old
            && !std::mem::replace(&mut self.has_told_time, true)
        {
            self.progress.warn(format_args!(
                "documents are dropped as too old for --retain, as the stream's time is {now}; \
                 if that is wrong, start again with --stream-time DATE"
            ));
        }
        self.rejects.sync()?;
        let printed = match self.format {
            Format::Events => epoch.write_events(&mut self.out),
            Format::Alerts => epoch.write_alerts(&mut self.out),
            Format::Entities if self.is_terminal => self.progress.aside(|| {
                let mut lines = epoch.delta.alerts.iter().flat_map(answers::alert);
                lines.try_for_each(|line| writeln!(self.out, "{}", terminal_text(&line)))
            }),
            Format::Entities => Ok(()),
        };
        epoch
            .delta
            .contradictions
            .iter()
            .for_each(|contradiction| self.progress.warn(contradiction));
        self.hint_if_nameless(&epoch.snapshot, DOCUMENTS_BEFORE_HINT);
        self.progress.update(lines, &epoch.snapshot);
        printed.context("cannot write the events")
    }

    fn hint_if_nameless(&mut self, table: &Snapshot, least_documents: usize) {
        if table.chains == 0 && table.docs.len() >= least_documents && self.untagged.is_empty() {
            self.warn_once(
                "no document has a named chain, so there are no entities. \"chains\":[] says that \
                 a document has no names; leave the field out to have them found",
            );
        }
    }

    fn warn_once(&mut self, warning: &str) {
        if self.warned.insert(warning.to_owned()) {
            self.progress.warn(warning);
        }
    }

    pub fn finish(mut self, table: &Snapshot, texts: &dyn Texts) -> Result<Outcome> {
        self.hint_if_nameless(table, 1);
        self.progress.clear();
        if let Some(path) = &self.args.clusters {
            write_atomically(path, |out| Ok(tables::write_clusters(table, out)?))?;
        }
        if self.format == Format::Entities {
            let mut out = BufWriter::with_capacity(1 << 16, self.out);
            let usual = if self.is_terminal { ENTITIES_ON_A_SCREEN } else { usize::MAX };
            let limit = self.args.limit.map_or(usual, NonZeroUsize::get);
            tables::write_entities((table, texts), (limit, self.is_terminal), &mut out)?;
            out.flush()?;
        }
        self.progress.summarise(table, self.rejects.count(), self.expired, &self.untagged);
        Ok(self.rejects.outcome())
    }
}
