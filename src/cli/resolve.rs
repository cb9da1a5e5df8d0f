//! What `run`, `replay` and `batch` share: their options, and the writing of each epoch.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::input::Rejects;
use super::progress::Progress;
use super::{Outcome, tables};
use crate::dataflow::{self, Dataflow};
use crate::document::Lang;
use crate::files::{check_writable, write_atomically};
use crate::input::Options;
use crate::ledger::{Changes, Event, Ledger};
use crate::reader::{Reader, Remark};

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// A preset (news, naive, constraints, model0, model0-context, model1 to model3) or a TOML file
    #[arg(long, value_name = "NAME_OR_FILE", default_value = dataflow::DEFAULT)]
    dataflow: String,
    /// Write the final table there: doc, chain, entity, type, lang, name
    #[arg(long, value_name = "OUT.tsv")]
    clusters: Option<PathBuf>,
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
    /// The people and organisations, for a person to read, when the input ends
    Entities,
}

impl ResolveArgs {
    pub fn reader(&self, input: Options) -> Result<Reader> {
        Ok(Reader { dataflow: Dataflow::open(&self.dataflow)?, input, mentions: self.mentions })
    }
}

/// Turns epochs into output.
pub struct Publisher<'a> {
    args: &'a ResolveArgs,
    pub ledger: Ledger,
    out: BufWriter<StdoutLock<'static>>,
    rejects: Rejects,
    untagged: BTreeMap<Lang, u64>,
    progress: Progress,
}

impl<'a> Publisher<'a> {
    pub fn new(args: &'a ResolveArgs, rejects: Rejects) -> Result<Self> {
        args.clusters.as_deref().map(check_writable).transpose()?;
        Ok(Self {
            args,
            ledger: Ledger::default(),
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            rejects,
            untagged: BTreeMap::new(),
            progress: Progress::start(args.format == Format::Events),
        })
    }

    pub fn remark(&mut self, remark: &Remark) -> Result<()> {
        match remark {
            Remark::Rejected(rejection) => {
                self.progress.aside(|| self.rejects.report(rejection))?
            }
            Remark::Untagged(lang) => {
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

    pub fn epoch(&mut self, changes: Changes, lines: u64) -> Result<()> {
        let mut written = Ok(());
        let contradictions = self.ledger.close(changes, lines, &mut |event| {
            if self.args.format == Format::Events && written.is_ok() {
                written = write_event(&mut self.out, &event);
            }
        });
        written.and_then(|()| self.out.flush()).context("cannot write the events")?;
        for contradiction in contradictions {
            self.progress.warn(contradiction);
        }
        self.progress.update(lines, &self.ledger);
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Outcome, Ledger)> {
        self.progress.clear();
        if let Some(path) = &self.args.clusters {
            write_atomically(path, |out| Ok(tables::write_clusters(&self.ledger, out)?))?;
        }
        if self.args.format == Format::Entities {
            tables::write_entities(&self.ledger, &mut self.out)?;
            self.out.flush()?;
        }
        self.progress.summarise(&self.ledger, self.rejects.count(), &self.untagged);
        Ok((self.rejects.outcome(), self.ledger))
    }
}

fn write_event(out: &mut impl Write, event: &Event) -> io::Result<()> {
    serde_json::to_writer(&mut *out, event)?;
    out.write_all(b"\n")
}
