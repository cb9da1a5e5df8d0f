//! The engine as a library: lines in, events out.

use std::path::PathBuf;

use serde::Deserialize;

use coreflow_dataflow::Closed;
use coreflow_engine::{Committer, Settings, Setup, Stream};
use coreflow_formats::input::Frame;

use coreflow_pipeline::reader::Diagnostic;

/// Why the engine cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// How an [`Engine`] is to run. The default is that of `coreflow run`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// A preset or the path of a dataflow file; if `None`, the one that `state` was last run with, or `news`.
    pub dataflow: Option<String>,
    /// Worker threads; one for each core if `None`.
    pub workers: Option<std::num::NonZeroUsize>,
    /// A folder to keep everything in and to go on from, as with `--state`.
    pub state: Option<PathBuf>,
}

/// A change to the table of chains and entities, as in the output of `coreflow run`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of the JSON events")]
pub enum Event {
    /// The chain, whose own name is `name`, is now in this entity.
    #[non_exhaustive]
    Assign {
        doc: String,
        chain: String,
        entity: String,
        #[serde(rename = "type")]
        entity_type: String,
        name: String,
        confidence: f32,
        watch: Option<String>,
    },
    /// The chain is gone.
    #[non_exhaustive]
    Retract { doc: String, chain: String },
    /// The entity is new, or has a new display name or watchlist id.
    #[non_exhaustive]
    Entity {
        entity: String,
        #[serde(rename = "type")]
        entity_type: String,
        name: String,
        watch: Option<String>,
    },
    /// The entity has ended, and most of its chains are in another.
    #[non_exhaustive]
    Merge { entity: String, into: String },
    /// The entity is new, and most of its chains were in another.
    #[non_exhaustive]
    Split { entity: String, from: String },
    /// The table is consistent, and the first `lines` lines pushed are dealt with.
    #[non_exhaustive]
    Epoch { epoch: u64, lines: u64 },
    /// The line with this number, counting from 1, was not taken.
    #[non_exhaustive]
    Rejected { line: u64, cause: String },
}

/// The running dataflow. Its threads stop when it is dropped.
pub struct Engine {
    stream: Stream,
    committer: Committer,
    pushed: u64,
    /// Pushed, but not yet handed to the workers.
    waiting: Vec<Frame>,
    events: Vec<Event>,
}

impl Engine {
    /// Lines are resolved at the latest once there are so many.
    const EPOCH_LINES: usize = 1024;

    /// Starts the workers and, with a state folder, brings back its documents.
    pub fn start(config: Config) -> Result<Self, Error> {
        Self::try_start(config).map_err(Error)
    }

    /// Takes one line of input: a document, a delete or a ruling, as JSON.
    pub fn push(&mut self, line: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.pushed += 1;
        self.waiting.push(Frame::of_line("line", self.pushed, line.into()));
        if self.waiting.len() == Self::EPOCH_LINES {
            self.resolve().map_err(Error)?;
        }
        Ok(())
    }

    /// Resolves what has been pushed, and gives all events since the last call.
    pub fn events(&mut self) -> Result<Vec<Event>, Error> {
        self.resolve().map_err(Error)?;
        Ok(std::mem::take(&mut self.events))
    }

    fn try_start(config: Config) -> anyhow::Result<Self> {
        let (dataflow, state, workers) =
            (config.dataflow, config.state, config.workers.map(usize::from));
        let settings = Settings { dataflow, state, workers, ..Settings::default() };
        let Setup { reader, mut committer, plan, .. } = Setup::new(settings)?;
        let (stream, restored) =
            Stream::start(reader, plan, None, Self::EPOCH_LINES, &mut committer)?;
        let mut engine =
            Self { stream, committer, pushed: 0, waiting: Vec::new(), events: Vec::new() };
        restored.map(|closed| engine.record(closed, 0)).transpose()?;
        Ok(engine)
    }

    fn resolve(&mut self) -> anyhow::Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        // Pushing may wait for epochs to be taken out, so it has a thread of its own.
        let (intake, frames) = (self.stream.intake(), std::mem::take(&mut self.waiting));
        std::thread::spawn(move || intake.push(frames, false));
        while let Some((closed, lines)) = self.stream.next_epoch()? {
            self.record(closed, lines)?;
            if lines == self.pushed {
                break;
            }
        }
        Ok(())
    }

    fn record(&mut self, mut closed: Closed, lines: u64) -> anyhow::Result<()> {
        closed.diagnostics.sort_by_key(|(sequence, _)| *sequence);
        for (_, diagnostic) in closed.diagnostics {
            if let Diagnostic::Untranslated(cause) = *diagnostic {
                anyhow::bail!(cause);
            }
            if let Diagnostic::Rejected(rejection) = *diagnostic {
                let (line, cause) = (rejection.place.line, rejection.to_string());
                self.events.push(Event::Rejected { line, cause });
            }
        }
        let mut json = Vec::new();
        self.committer.close(closed.changes, closed.advance, lines, Some(&mut json))?;
        for event in serde_json::Deserializer::from_slice(&json).into_iter() {
            self.events.push(event?);
        }
        Ok(())
    }
}
