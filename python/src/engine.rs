//! A session on a thread of its own, which does one job after another. Python only ever waits for
//! a reply, so it can be interrupted at any time without harm to the session.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::Result;
use coreflow::cli::bindings::{Options, Session, Source, field_of_column, settings_of};
use crossbeam_channel::{Sender, bounded, unbounded};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::events;
use crate::lines::line_of;
use crate::table::Table;
use crate::waiting::{Error, Reply, in_background, wait};

/// As for the command.
const EPOCH_LINES: usize = 4096;
/// Lines cross to the session's thread in batches of so many, or of so many bytes.
const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

type Job = Box<dyn FnOnce(&mut Session) + Send>;

#[pyclass(frozen, module = "coreflow._native")]
pub struct Engine {
    /// `None` once it is closed.
    jobs: Mutex<Option<Sender<Job>>>,
    /// Gives one reply once the session is gone, and with it the lock on the state folder.
    ended: Reply<()>,
    input: Options,
    mentions: bool,
    process: u32,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python<'_>, flags: Vec<OsString>, with_events: bool) -> PyResult<Self> {
        let settings =
            settings_of(flags).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let (input, mentions) = (settings.input.clone(), settings.mentions);
        let mut session =
            in_background(py, move || Session::start(settings, EPOCH_LINES, with_events))?;
        let ((sender, jobs), (end, ended)) = (unbounded::<Job>(), bounded(1));
        thread::Builder::new().name("coreflow".into()).spawn(move || {
            jobs.iter().for_each(|job| job(&mut session));
            drop(session);
            drop(end.send(Ok(())));
        })?;
        Ok(Self {
            jobs: Mutex::new(Some(sender)),
            ended,
            input,
            mentions,
            process: std::process::id(),
        })
    }

    fn push(&self, py: Python<'_>, lines: &Bound<'_, PyAny>) -> PyResult<()> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let prefix = self.input.id_prefixes.first().cloned().unwrap_or_default();
        let send = |batch: Vec<_>| {
            let prefix = prefix.as_str().into();
            self.call(py, move |session| {
                batch.into_iter().try_for_each(|line| session.push(line, &prefix))
            })?;
            py.check_signals()
        };
        for line in lines.try_iter()? {
            let line = line_of(&line?)?;
            bytes += line.as_ref().map_or(0, Vec::len);
            batch.push(line);
            if batch.len() == BATCH_LINES || bytes > BATCH_BYTES {
                send(std::mem::take(&mut batch))?;
                bytes = 0;
            }
        }
        send(batch)
    }

    /// A pipe may be silent for long, so reading is no job of the session's thread.
    fn read(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let options = self.input.clone();
        let mut source = in_background(py, move || Source::open(&[path], &options))?;
        loop {
            let frames;
            (source, frames) = in_background(py, move || {
                let (mut frames, mut bytes) = (Vec::new(), 0);
                while frames.is_empty() || bytes < BATCH_BYTES && source.has_ready() {
                    let Some(frame) = source.next_frame()? else { break };
                    bytes += frame.bytes.len().max(BATCH_BYTES / EPOCH_LINES);
                    frames.push(frame);
                }
                Ok((source, frames))
            })?;
            if frames.is_empty() {
                return Ok(());
            }
            self.call(py, |session| {
                frames.into_iter().try_for_each(|frame| session.push_frame(frame))
            })?;
            py.check_signals()?;
        }
    }

    fn settle(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, Session::settle)
    }

    /// The events and warnings that are ready.
    fn take<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyList>, Vec<String>)> {
        // Once earlier jobs are done this one is instant, so no interrupt can lose its events.
        self.call(py, |_| Ok(()))?;
        let (events, warnings) =
            self.call(py, |session| Ok((session.take_events()?, session.take_warnings())))?;
        Ok((events::to_list(py, &events)?, warnings))
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let table = self.call(py, |session| session.settle().map(|()| Table::of(session)))?;
        table.into_columns(py, self.mentions)
    }

    fn fields_of(&self, columns: Vec<String>) -> Vec<String> {
        columns.iter().map(|name| field_of_column(name, &self.input.fields)).collect()
    }

    /// Without `finish`, the session ends in the background.
    fn close(&self, py: Python<'_>, finish: bool) -> PyResult<()> {
        if self.sender().is_err() {
            return Ok(());
        }
        let settled = if finish { self.settle(py) } else { Ok(()) };
        let was_open = self.jobs.lock().unwrap_or_else(PoisonError::into_inner).take().is_some();
        settled?;
        if finish && was_open { wait(py, &self.ended) } else { Ok(()) }
    }
}

impl Engine {
    fn sender(&self) -> PyResult<Sender<Job>> {
        // A fork copies no threads, so nothing would ever reply.
        if self.process != std::process::id() {
            return Err(Error::new_err("the engine was started before a fork; start one here"));
        }
        let jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.clone().ok_or_else(|| Error::new_err("the engine is closed"))
    }

    fn call<Value: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Session) -> Result<Value> + Send + 'static,
    ) -> PyResult<Value> {
        let (sender, reply) = bounded(1);
        // If the thread has gone, the job is dropped, and waiting says so.
        drop(self.sender()?.send(Box::new(move |session| drop(sender.send(job(session))))));
        wait(py, &reply)
    }
}
