//! A session on a thread of its own, which does one job after another. Python only ever waits for
//! a reply, so it can be interrupted at any time without harm to the session.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::Result;
use coreflow::cli::bindings::{Options, Request, Session, Source, field_of_column, settings_of};
use crossbeam_channel::{Sender, bounded, unbounded};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::events;
use crate::lines::{Line, line_of};
use crate::table::Table;
use crate::waiting::{Error, Reply, in_background, wait};

/// As for a command that serves, since a caller may be waiting for events.
const EPOCH_LINES: usize = 4096;
/// Lines cross to the session's thread in batches of so many, or of so many bytes.
const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

type Job = Box<dyn FnOnce(&mut Session) + Send>;

#[derive(Default)]
struct Batch {
    lines: Vec<Line>,
    bytes: usize,
}

#[pyclass(frozen, module = "coreflow._native")]
pub struct Engine {
    /// `None` once it is closed.
    jobs: Mutex<Option<Sender<Job>>>,
    /// Lines that cross with the next job, since a crossing costs more than a line.
    pending: Mutex<Batch>,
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
        let (input, mentions) = (settings.input.clone(), settings.mentions == Some(true));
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
            pending: Mutex::default(),
            ended,
            input,
            mentions,
            process: std::process::id(),
        })
    }

    fn push(&self, py: Python<'_>, lines: &Bound<'_, PyAny>) -> PyResult<()> {
        self.sender()?;
        for line in lines.try_iter()? {
            let line = line_of(&line?)?;
            let mut batch = lock(&self.pending);
            batch.bytes += line.as_ref().map_or(0, Vec::len);
            batch.lines.push(line);
            let is_full = batch.lines.len() >= BATCH_LINES || batch.bytes > BATCH_BYTES;
            drop(batch);
            if is_full {
                self.call(py, |_| Ok(()))?;
                py.check_signals()?;
            }
        }
        Ok(())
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
                    bytes += frame.size().max(BATCH_BYTES / EPOCH_LINES);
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

    /// The action and its answer are JSON.
    fn correct(&self, py: Python<'_>, action: &Bound<'_, PyAny>) -> PyResult<String> {
        let action = line_of(action)?.map_err(PyValueError::new_err)?;
        let request =
            Request::parse(&action).map_err(|it| PyValueError::new_err(it.to_string()))?;
        self.call(py, |session| Ok(serde_json::to_string(&session.correct(request)?)?))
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
        let was_open = lock(&self.jobs).take().is_some();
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
        lock(&self.jobs).clone().ok_or_else(|| Error::new_err("the engine is closed"))
    }

    fn call<Value: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Session) -> Result<Value> + Send + 'static,
    ) -> PyResult<Value> {
        let (jobs, (sender, reply)) = (self.sender()?, bounded(1));
        let lines = std::mem::take(&mut *lock(&self.pending)).lines;
        let prefix = self.input.id_prefixes.first().map_or("", String::as_str).into();
        // If the thread has gone, the job is dropped, and waiting says so.
        drop(jobs.send(Box::new(move |session| {
            let pushed = lines.into_iter().try_for_each(|line| session.push(line, &prefix));
            drop(sender.send(pushed.and_then(|()| job(session))));
        })));
        wait(py, &reply)
    }
}

fn lock<Value>(mutex: &Mutex<Value>) -> MutexGuard<'_, Value> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
