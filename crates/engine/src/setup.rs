//! All that a run settles before it starts: its dataflow, its state folder and its retention.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use coreflow_dataflow::Plan;
use coreflow_formats::input::Options;
use coreflow_pipeline::config::{self, Dataflow, Origin};
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::registry::Registry;
use coreflow_pipeline::retention::Retention;
use coreflow_store::{Retain, Reuse, Store};

use crate::committer::Committer;

#[derive(Clone, Default)]
pub struct Settings {
    /// A preset or a file. Without one, the state folder's, or else the default.
    pub dataflow: Option<String>,
    pub input: Options,
    /// Whether events carry the mentions' offsets.
    pub mentions: bool,
    pub state: Option<PathBuf>,
    /// One for each core if `None`.
    pub workers: Option<usize>,
    pub retain: Option<Retain>,
}

/// What [`Stream::start`](crate::Stream::start) needs.
pub struct Setup {
    pub reader: Arc<Reader>,
    pub committer: Committer,
    pub plan: Plan,
    /// For the user to read.
    pub notices: Vec<String>,
}

impl Setup {
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { dataflow, input, mentions, state, workers, retain } = settings;
        // First, so that a mistake in it leaves no folder behind.
        let named = dataflow.as_deref().map(Dataflow::open).transpose()?;
        let mut notices = Vec::new();
        let reader = |remembered| {
            let dataflow = named.map_or_else(|| resume(remembered, &mut notices), Ok)?;
            Ok(Reader { dataflow, input, mentions, storing: state.is_some() })
        };
        let (store, reader, retention) = if let Some(folder) = &state {
            let (mut store, reader) = Store::open(folder, reader)?;
            let retention = store.resume_retention(retain, &mut notices)?;
            notices.extend(describe(store.reuse()));
            (Some(store), reader, retention)
        } else {
            (None, reader(None)?, retain.map(fresh_retention))
        };
        let registry = Registry::new(&reader.dataflow);
        let (committer, plan) = (Committer { registry, store }, Plan::new(workers, retention));
        Ok(Self { reader: Arc::new(reader), committer, plan, notices })
    }
}

fn resume(remembered: Option<Origin>, notices: &mut Vec<String>) -> Result<Dataflow> {
    let Some(origin) = remembered else { return Dataflow::open(config::DEFAULT) };
    notices.extend(origin.edited_file().map(|path| {
        let path = path.display();
        format!("{path} has been edited; the state folder keeps its earlier text until --dataflow names it")
    }));
    Dataflow::reopen(origin)
        .context("the state folder's dataflow cannot be loaded; mend it, or name another")
}

fn describe(reuse: Reuse) -> Option<String> {
    let work = match reuse {
        Reuse::Records => return None,
        Reuse::Chains => "resolved again, with the chains that they have",
        Reuse::Nothing => "resolved again, tagging included",
    };
    Some(format!(
        "the dataflow file, a model, --mentions or coreflow itself has changed: \
         the stored documents are {work}, keeping ids by overlap"
    ))
}

fn fresh_retention(retain: Retain) -> Retention {
    let mut retention = Retention { seconds: retain.seconds, ..Retention::default() };
    if let Some(now) = retain.stream_time {
        retention.clock.set(now);
    }
    retention
}
