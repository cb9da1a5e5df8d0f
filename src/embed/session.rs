//! A running engine within another program. A thread of its own closes the epochs, so that the
//! caller can prepare lines meanwhile.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow, bail};
use coreflow_dataflow::Closed;
use coreflow_engine::{CHUNK_FRAMES, Committer, Intake, Settings, Setup, Stream};
use coreflow_formats::input::{Frame, WarningCounts};
use coreflow_pipeline::reader::Diagnostic;
use crossbeam_channel::{Receiver, unbounded};

use super::event::{Event, share};

/// The source that pushed lines are said to come from.
const PUSHED: &str = "line";

/// What [`Engine`](crate::Engine) and the Python module are made of.
pub struct Session {
    intake: Intake,
    recorder: Arc<Mutex<Recorder>>,
    recording: Option<JoinHandle<()>>,
    reports: Receiver<Result<Report>>,
    /// Why the engine has stopped, which every later call is told too.
    failure: Option<String>,
    /// Taken, but not yet handed to the workers.
    waiting: Vec<Frame>,
    pushed: u64,
    /// Of the epochs that have been reported, and not yet taken by the caller.
    reported: Report,
}

/// A chain and its entity.
#[expect(missing_docs, reason = "the fields are the table's columns")]
pub struct TableRow<'a> {
    pub doc: &'a str,
    pub chain: &'a str,
    pub entity: &'a str,
    pub entity_type: &'a str,
    pub lang: &'a str,
    pub name: &'a str,
    pub entity_name: &'a str,
    pub confidence: f32,
    pub known: Option<&'a str>,
    pub mentions: &'a [[u32; 2]],
}

#[derive(Default)]
struct Report {
    events: Vec<Event>,
    warnings: Vec<String>,
    /// How many are dealt with.
    lines: u64,
}

impl Session {
    /// Without `with_events`, only rejections are reported.
    pub fn start(settings: Settings, epoch_lines: usize, with_events: bool) -> Result<Self> {
        let Setup { reader, mut committer, plan, notices } = Setup::new(settings)?;
        let (mut stream, restored) =
            Stream::start(reader, plan, None, epoch_lines, &mut committer)?;
        let (warned, partly_read) = Default::default();
        let mut recorder = Recorder { committer, with_events, warned, partly_read };
        let restored = restored.map(|closed| recorder.record(closed, 0)).transpose()?;
        let mut reported = restored.unwrap_or_default();
        reported.warnings.extend(notices);

        let (intake, recorder) = (stream.intake(), Arc::new(Mutex::new(recorder)));
        let ((sender, reports), shared) = (unbounded(), recorder.clone());
        let recording = thread::Builder::new().name("record".into()).spawn(move || {
            while let Some(epoch) = stream.next_epoch().transpose() {
                let report = epoch.and_then(|(closed, lines)| lock(&shared).record(closed, lines));
                let has_failed = report.is_err();
                if sender.send(report).is_err() || has_failed {
                    break;
                }
            }
        })?;
        let (recording, failure, waiting) = (Some(recording), None, Vec::new());
        Ok(Self { intake, recorder, recording, reports, failure, waiting, pushed: 0, reported })
    }

    /// Takes a line of JSON, or the cause for which the caller could not make one.
    pub fn push(&mut self, line: Result<Vec<u8>, String>, id_prefix: &Arc<str>) -> Result<()> {
        let fault = line.as_ref().err().cloned();
        let frame = Frame::of_line(PUSHED, self.pushed + 1, line.unwrap_or_default());
        self.push_frame(Frame { fault, id_prefix: id_prefix.clone(), ..frame })
    }

    /// Waits while the engine is some epochs behind.
    pub fn push_frame(&mut self, frame: Frame) -> Result<()> {
        self.pushed += frame.lines;
        self.waiting.push(frame);
        if self.waiting.len() < CHUNK_FRAMES { Ok(()) } else { self.hand_over(true) }
    }

    /// Waits until all that was taken is resolved and stored.
    pub fn settle(&mut self) -> Result<()> {
        self.hand_over(false)?;
        while self.reported.lines < self.pushed {
            self.receive()?;
        }
        Ok(())
    }

    /// The events of the epochs that have closed. It does not wait.
    pub fn take_events(&mut self) -> Result<Vec<Event>> {
        while !self.reports.is_empty() {
            self.receive()?;
        }
        Ok(take(&mut self.reported.events))
    }

    /// The warnings of the epochs whose events have been taken.
    pub fn take_warnings(&mut self) -> Vec<String> {
        take(&mut self.reported.warnings)
    }

    /// Visits the table of the last closed epoch, by document id.
    pub fn visit_table(&self, mut visit: impl FnMut(TableRow)) {
        let registry = &lock(&self.recorder).committer.registry;
        let entities = registry.listed().map(|entity| (entity.id, (entity.id.to_string(), entity)));
        let entities: HashMap<_, _> = entities.collect();
        for row in registry.rows() {
            let (id, entity) = &entities[&row.entity];
            visit(TableRow {
                doc: row.doc,
                chain: row.chain.id(),
                entity: id,
                entity_type: row.chain.entity_type.as_str(),
                lang: row.lang.as_str(),
                name: &row.chain.name,
                entity_name: entity.name,
                confidence: share(row.confidence),
                known: entity.known,
                mentions: &row.chain.mentions,
            });
        }
    }

    fn hand_over(&mut self, more_ready: bool) -> Result<()> {
        let is_taken = self.intake.push(take(&mut self.waiting), more_ready).is_some();
        // The intake ends only once the recorder has, whose last report says why.
        while !is_taken || self.failure.is_some() {
            self.receive()?;
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<()> {
        let stopped = |_| anyhow!(self.failure.clone().unwrap_or("the engine has stopped".into()));
        let report = self.reports.recv().map_err(stopped)?;
        let report = report.inspect_err(|error| self.failure = Some(format!("{error:#}")))?;
        self.reported.events.extend(report.events);
        self.reported.warnings.extend(report.warnings);
        self.reported.lines = report.lines;
        Ok(())
    }
}

impl Drop for Session {
    /// Finishes the lines that were handed over, and only then frees the state folder.
    fn drop(&mut self) {
        self.intake.end();
        // A panic of that thread has been reported already.
        let _ = self.recording.take().map(JoinHandle::join);
    }
}

fn lock(recorder: &Mutex<Recorder>) -> MutexGuard<'_, Recorder> {
    recorder.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Recorder {
    committer: Committer,
    with_events: bool,
    warned: HashSet<String>,
    partly_read: WarningCounts,
}

impl Recorder {
    fn record(&mut self, mut closed: Closed, lines: u64) -> Result<Report> {
        let mut report = Report { lines, ..Report::default() };
        closed.diagnostics.sort_by_key(|(sequence, _)| *sequence);
        for (_, diagnostic) in closed.diagnostics {
            self.note(*diagnostic, &mut report)?;
        }
        let with_events = self.with_events;
        let settled =
            self.committer.close_with(closed.changes, closed.advance, lines, &mut |event| {
                report.events.extend(with_events.then(|| Event::of(event)).flatten());
            })?;
        report.warnings.extend(settled.contradictions.iter().map(ToString::to_string));
        Ok(report)
    }

    fn note(&mut self, diagnostic: Diagnostic, report: &mut Report) -> Result<()> {
        let mut once = |warning: String| self.warned.insert(warning.clone()).then_some(warning);
        let warning = match diagnostic {
            Diagnostic::Damaged(cause) | Diagnostic::Untranslated(cause) => bail!(cause),
            Diagnostic::Rejected(rejection) => {
                let (place, is_pushed) = (&rejection.place, *rejection.place.source == *PUSHED);
                let cause =
                    if is_pushed { rejection.to_string() } else { format!("{place}: {rejection}") };
                report.events.push(Event::Rejected { line: place.line, cause });
                None
            }
            Diagnostic::PartlyRead(warning) => self.partly_read.message(&warning),
            Diagnostic::Items(..) => None,
            Diagnostic::Warning(warning) => once(warning),
            Diagnostic::Untagged(lang) => once(format!(
                "no tagger covers the language {lang}: its documents must bring their chains"
            )),
            Diagnostic::Expired => once("documents are dropped as too old to be retained".into()),
        };
        report.warnings.extend(warning);
        Ok(())
    }
}
