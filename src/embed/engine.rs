//! The public face of a session.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use coreflow_engine::Settings;
use coreflow_engine::retention::Retain;
use coreflow_table::actions::Request;

use super::event::Event;
use super::session::Session;

/// Why the engine cannot start or go on.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// How an [`Engine`] is to run. The default is that of `coreflow run`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// A preset or the path of a dataflow file. If `None`, the state folder's, or else `news`.
    pub dataflow: Option<String>,
    /// Worker threads; one for each core if `None`.
    pub workers: Option<NonZeroUsize>,
    /// A folder to keep everything in and to go on from, as with `--state`.
    pub state: Option<PathBuf>,
    /// Drops documents that are this much older than the stream's time, as with `--retain`.
    pub retain: Option<Duration>,
    /// Lets the engine start even if `retain` then expires most of the stored documents.
    pub allow_expiry: bool,
    /// A list of names to raise alerts for, as with `--watchlist`.
    pub watchlist: Option<PathBuf>,
    /// The least score that raises an alert, as with `--alert-at`.
    pub alert_at: Option<f64>,
    /// Whether [`Event::Assign`] carries the offsets of its chain's mentions.
    pub mentions: bool,
}

/// The running dataflow. Its threads stop when it is dropped.
pub struct Engine(Session);

impl Engine {
    /// Lines are resolved at the latest once there are so many.
    const EPOCH_LINES: usize = 1024;

    /// Starts the workers and, with a state folder, brings back its documents.
    pub fn start(config: Config) -> Result<Self, Error> {
        let Config {
            dataflow,
            workers,
            state,
            retain,
            allow_expiry,
            watchlist,
            alert_at,
            mentions,
        } = config;
        let retain = retain.map(|span| match span.as_secs().try_into() {
            Ok(seconds @ 1..) => Ok(seconds),
            _ => Err(Error(anyhow::anyhow!("cannot retain documents for {span:?}"))),
        });
        let retain = Retain { seconds: retain.transpose()?, stream_time: None, allow_expiry };
        let (workers, mentions, input) =
            (workers.map(usize::from), Some(mentions), Default::default());
        let settings =
            Settings { dataflow, watchlist, alert_at, input, mentions, state, workers, retain };
        Session::start(settings, Self::EPOCH_LINES, true).map(Self).map_err(Error)
    }

    /// Takes one line of input: a document, a delete or a correction, as JSON.
    pub fn push(&mut self, line: impl Into<Vec<u8>>) -> Result<(), Error> {
        self.0.push(Ok(line.into()), &Arc::default()).map_err(Error)
    }

    /// Resolves what has been pushed, and gives all events since the last call.
    pub fn events(&mut self) -> Result<Vec<Event>, Error> {
        self.0.settle().map_err(Error)?;
        self.0.take_events().map_err(Error)
    }

    /// Carries out an action of `POST /corrections`, given and answered as JSON. It needs a state
    /// folder. Its events come with the next call of [`events`](Self::events).
    pub fn correct(&mut self, action: &str) -> Result<String, Error> {
        let mut correct =
            || Ok(serde_json::to_string(&self.0.correct(Request::parse(action.as_bytes())?)?)?);
        correct().map_err(Error)
    }

    /// What the command would have said on stderr about the lines resolved since the last call,
    /// such as that a document's body was not found.
    pub fn warnings(&mut self) -> Vec<String> {
        self.0.take_warnings()
    }
}
