//! What `run`, `replay` and `batch` share: their options, and the writing of each epoch.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use coreflow_core::document::Lang;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_engine::{Committer, Settings};
use coreflow_formats::input::{Options, WarningCounts, format_date};
use coreflow_pipeline::reader::Diagnostic;
use coreflow_pipeline::registry::{Changes, Registry, Settled};
use coreflow_pipeline::retention::Advance;
use coreflow_store::Draft;

use super::alert_filter::AlertFilter;
use super::input::Rejects;
use super::output::Stdout;
use super::progress::Progress;
use super::{Outcome, tables};

/// A live feed is told that it gives no chains once it has this many documents.
const DOCUMENTS_BEFORE_HINT: usize = 20;

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// A preset (news, naive, constraints, model0, model0-context, model1 to model3) or a TOML file
    /// [default: the one that --state was last run with, or news]
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub dataflow: Option<String>,
    /// Write the final table there: doc, chain, entity, type, lang, name
    #[arg(long, value_name = "OUT.tsv")]
    pub clusters: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Events)]
    format: Format,
    /// Give each assign event its mentions' offsets
    #[arg(long)]
    mentions: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// JSON Lines, as things happen
    Events,
    /// Only the alert events
    Alerts,
    /// The people and organisations, for a person to read, when the input ends
    Entities,
}

impl ResolveArgs {
    pub fn settings(&self, input: Options) -> Settings {
        let (dataflow, mentions) = (self.dataflow.clone(), self.mentions);
        Settings { dataflow, input, mentions, ..Settings::default() }
    }
}

/// Turns epochs into output.
pub struct Publisher<'a> {
    args: &'a ResolveArgs,
    pub committer: Committer,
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
    pub fn new(args: &'a ResolveArgs, committer: Committer, rejects: Rejects) -> Result<Self> {
        args.clusters.as_deref().map(check_writable).transpose()?;
        Ok(Self {
            args,
            committer,
            out: Stdout {
                outlives_reader: args.clusters.is_some(),
                alerts: (args.format == Format::Alerts).then_some(AlertFilter::AT_START),
            },
            rejects,
            untagged: BTreeMap::new(),
            warned: BTreeSet::new(),
            partly_read: WarningCounts::default(),
            expired: 0,
            counted: (0, 0),
            has_told_time: false,
            progress: Progress::start(args.format != Format::Entities),
        })
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Result<()> {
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
            Diagnostic::Damaged(cause) | Diagnostic::Untranslated(cause) => bail!("{cause}"),
            Diagnostic::Warning(warning) => self.warn_once(warning),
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

    /// Where events go, unless something else is printed in their place.
    pub fn event_stream(&self) -> Option<Stdout> {
        (self.args.format != Format::Entities).then_some(self.out)
    }

    /// Closes an epoch, stores it and prints it.
    pub fn epoch(&mut self, changes: Changes, advance: Advance, lines: u64) -> Result<()> {
        self.before_epoch(&advance, lines)?;
        let mut out = self.event_stream();
        let settled =
            self.committer.close(changes, advance, lines, out.as_mut().map(|out| out as _))?;
        self.after_epoch(&settled, lines);
        Ok(())
    }

    /// Closes an epoch, for the caller to store and print.
    pub fn draft(&mut self, changes: Changes, advance: Advance, lines: u64) -> Result<Draft> {
        self.before_epoch(&advance, lines)?;
        let (draft, settled) =
            Draft::close(&mut self.committer.registry, changes, advance, lines, &mut |_| {});
        self.after_epoch(&settled, lines);
        Ok(draft)
    }

    fn before_epoch(&mut self, advance: &Advance, lines: u64) -> Result<()> {
        let (expired_before, lines_before) =
            std::mem::replace(&mut self.counted, (self.expired, lines));
        let is_all_too_old = self.expired - expired_before >= (lines - lines_before).max(1);
        if let Some(now) = advance.clock.as_ref().and_then(|clock| format_date(clock.now?))
            && is_all_too_old
            && !std::mem::replace(&mut self.has_told_time, true)
        {
            self.progress.warn(format_args!(
                "documents are dropped as too old for --retain, as the stream's time is {now}; \
                 if that is wrong, start again with --stream-time DATE"
            ));
        }
        self.rejects.sync()
    }

    fn after_epoch(&mut self, settled: &Settled, lines: u64) {
        for contradiction in &settled.contradictions {
            self.progress.warn(contradiction);
        }
        self.hint_if_nameless(DOCUMENTS_BEFORE_HINT);
        self.progress.update(lines, &self.committer.registry);
    }

    fn hint_if_nameless(&mut self, least_documents: usize) {
        let registry = &self.committer.registry;
        if registry.chains() == 0
            && registry.documents() >= least_documents
            && self.untagged.is_empty()
        {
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

    pub fn finish(mut self) -> Result<(Outcome, Registry)> {
        self.hint_if_nameless(1);
        self.progress.clear();
        let registry = self.committer.registry;
        if let Some(path) = &self.args.clusters {
            write_atomically(path, |out| Ok(tables::write_clusters(&registry, out)?))?;
        }
        if self.args.format == Format::Entities {
            let mut out = BufWriter::with_capacity(1 << 16, self.out);
            tables::write_entities(&registry, &mut out)?;
            out.flush()?;
        }
        self.progress.summarise(&registry, self.rejects.count(), self.expired, &self.untagged);
        Ok((self.rejects.outcome(), registry))
    }
}
