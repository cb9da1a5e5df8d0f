//! What `run`, `replay` and `batch` share: their options, and the writing of each epoch.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::input::Rejects;
use super::progress::Progress;
use super::{Outcome, tables};
use coreflow_core::document::Lang;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_engine::Committer;
use coreflow_formats::input::Options;
use coreflow_pipeline::config::{self, Dataflow};
use coreflow_pipeline::reader::{Diagnostic, Reader};
use coreflow_pipeline::registry::{Changes, Registry, Settled};
use coreflow_pipeline::retention::Clock;
use coreflow_store::Store;

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// A preset (news, naive, constraints, model0, model0-context, model1 to model3) or a TOML file
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::DEFAULT)]
    pub dataflow: String,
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
        Ok(Reader { dataflow: self.dataflow()?, input, mentions: self.mentions, storing: false })
    }

    pub fn dataflow(&self) -> Result<Dataflow> {
        Dataflow::open(&self.dataflow)
    }
}

/// Turns epochs into output.
pub struct Publisher<'a> {
    args: &'a ResolveArgs,
    pub committer: Committer,
    pub out: BufWriter<StdoutLock<'static>>,
    rejects: Rejects,
    untagged: BTreeMap<Lang, u64>,
    warned: BTreeSet<String>,
    expired: u64,
    pub progress: Progress,
}

impl<'a> Publisher<'a> {
    pub fn new(
        args: &'a ResolveArgs,
        reader: &Reader,
        store: Option<Store>,
        rejects: Rejects,
    ) -> Result<Self> {
        args.clusters.as_deref().map(check_writable).transpose()?;
        Ok(Self {
            args,
            committer: Committer {
                registry: Registry::new(reader.dataflow.knowledge.clone()),
                store,
            },
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            rejects,
            untagged: BTreeMap::new(),
            warned: BTreeSet::new(),
            expired: 0,
            progress: Progress::start(args.format == Format::Events),
        })
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Result<()> {
        match diagnostic {
            Diagnostic::Rejected(rejection) => {
                self.progress.aside(|| self.rejects.report(rejection))?
            }
            Diagnostic::Expired => self.expired += 1,
            Diagnostic::Damaged(cause) | Diagnostic::Untranslated(cause) => bail!("{cause}"),
            Diagnostic::Warning(warning) => {
                if self.warned.insert(warning.clone()) {
                    self.progress.warn(warning);
                }
            }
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

    pub fn epoch(&mut self, changes: Changes, clock: Option<Clock>, lines: u64) -> Result<Settled> {
        let out = (self.args.format == Format::Events).then_some::<&mut dyn Write>(&mut self.out);
        let settled = self.committer.close(changes, clock, lines, out)?;
        for contradiction in &settled.contradictions {
            self.progress.warn(contradiction);
        }
        self.progress.update(lines, &self.committer.registry);
        Ok(settled)
    }

    pub fn finish(mut self) -> Result<(Outcome, Registry)> {
        self.progress.clear();
        let registry = self.committer.registry;
        if let Some(path) = &self.args.clusters {
            write_atomically(path, |out| Ok(tables::write_clusters(&registry, out)?))?;
        }
        if self.args.format == Format::Entities {
            tables::write_entities(&registry, &mut self.out)?;
            self.out.flush()?;
        }
        self.progress.summarise(&registry, self.rejects.count(), self.expired, &self.untagged);
        Ok((self.rejects.outcome(), registry))
    }
}
