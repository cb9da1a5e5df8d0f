//! A running engine within another program. A thread of its own closes the epochs, so that the
//! caller can prepare lines meanwhile.

use std::collections::HashSet;
use std::mem::take;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
use coreflow_engine::Diagnostic;
use coreflow_engine::{
    Answer, CHUNK_FRAMES, Corrector, Engine, Epoch, Intake, Settings, Setup, Via,
};
use coreflow_formats::input::{Frame, WarningCounts};
use coreflow_table::actions::Request;
use coreflow_table::{Confidence, EntityId};
use crossbeam_channel::{Receiver, unbounded};

use super::event::{Event, share};

/// The source that pushed lines are said to come from.
const PUSHED: &str = "line";

/// What [`Engine`](crate::Engine) and the Python module are made of.
pub struct Session {
    intake: Intake,
    corrector: Corrector,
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
    pub entity: EntityId,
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
        let mut setup = Setup::new(settings)?;
        let (notices, is_stored) = (take(&mut setup.notices), setup.view().is_some());
        let mut engine = Engine::start(setup, None, epoch_lines)?;
        let mut recorder = Recorder { with_events, ..Recorder::default() };
        let restored = is_stored.then(|| engine.next_epoch()).transpose()?.flatten();
        let mut reported = restored.map(|epoch| recorder.record(epoch)).unwrap_or_default();
        reported.warnings.extend(notices);

        let (intake, corrector, (sender, reports)) =
            (engine.intake(), engine.corrector(), unbounded());
        let recording = thread::Builder::new().name("record".into()).spawn(move || {
            while let Some(epoch) = engine.next_epoch().transpose() {
                let has_failed = epoch.is_err();
                if sender.send(epoch.map(|epoch| recorder.record(epoch))).is_err() || has_failed {
                    break;
                }
            }
        })?;
        let (recording, failure, waiting) = (Some(recording), None, Vec::new());
        Ok(Self { intake, corrector, recording, reports, failure, waiting, pushed: 0, reported })
    }

    /// Carries out an action, after all that was taken before it.
    pub fn correct(&mut self, request: Request) -> Result<Answer> {
        self.settle()?;
        let answer = self.corrector.correct(request);
        // If the engine has stopped, its last report says why.
        while !self.reports.is_empty() {
            self.receive()?;
        }
        answer
    }

    /// Takes a line of JSON, or the cause for which the caller could not make one.
    pub fn push(&mut self, line: Result<Vec<u8>, String>, id_prefix: &Arc<str>) -> Result<()> {
        let fault = line.as_ref().err().cloned();
        let frame = Frame::of_line(PUSHED, self.pushed + 1, line.unwrap_or_default());
        self.push_frame(Frame { fault, id_prefix: id_prefix.clone(), ..frame })
    }

    /// Waits while the engine is some epochs behind.
    pub fn push_frame(&mut self, frame: Frame) -> Result<()> {
        if self.waiting.last().is_some_and(|last| last.place.source != frame.place.source) {
            self.hand_over(true)?;
        }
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
        let table = self.corrector.snapshot().unwrap_or_default();
        for (doc, index, entity) in table.rows_by_id() {
            let (record, name) = (&doc.record, &doc.record.names[index]);
            let Some(heading) = table.entity(entity).map(|entity| &entity.heading) else {
                continue;
            };
            visit(TableRow {
                doc: record.id(),
                chain: record.chain_id(index),
                entity,
                entity_type: name.entity_type().as_str(),
                lang: record.header.lang.as_str(),
                name: name.written(),
                entity_name: &heading.name,
                confidence: share(Confidence(doc.rows[index].confidence)),
                known: heading.known.as_deref(),
                mentions: record.mentions(index),
            });
        }
    }

    fn hand_over(&mut self, more_ready: bool) -> Result<()> {
        let is_file = self.waiting.first().is_some_and(|frame| *frame.place.source != *PUSHED);
        let via = if is_file { Via::File } else { Via::Caller };
        let is_taken = self.intake.push(take(&mut self.waiting), via, more_ready).is_some();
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

#[derive(Default)]
struct Recorder {
    with_events: bool,
    warned: HashSet<String>,
    partly_read: WarningCounts,
}

impl Recorder {
    fn record(&mut self, mut epoch: Epoch) -> Report {
        let mut report = Report { lines: epoch.lines, ..Report::default() };
        take(&mut epoch.diagnostics)
            .into_iter()
            .for_each(|diagnostic| self.note(diagnostic, &mut report));
        if self.with_events {
            report.events.extend(epoch.events().filter_map(|event| Event::of(&event)));
        }
        report.warnings.extend(epoch.delta.contradictions.iter().map(ToString::to_string));
        report
    }

    fn note(&mut self, diagnostic: Diagnostic, report: &mut Report) {
        let mut once = |warning: String| self.warned.insert(warning.clone()).then_some(warning);
        let warning = match diagnostic {
            Diagnostic::Rejected(rejection) => {
                let (place, is_pushed) = (&rejection.place, *rejection.place.source == *PUSHED);
                let cause =
                    if is_pushed { rejection.to_string() } else { format!("{place}: {rejection}") };
                report.events.push(Event::Rejected { line: place.line, cause });
                None
            }
            Diagnostic::PartlyRead(warning) => self.partly_read.message(&warning),
            Diagnostic::Items(..) => None,
            Diagnostic::Warning(warning) | Diagnostic::Fatal(warning) => once(warning),
            Diagnostic::Untagged(lang) => once(format!(
                "no tagger covers the language {lang}: its documents must bring their chains"
            )),
            Diagnostic::Expired => once("documents are dropped as too old to be retained".into()),
        };
        report.warnings.extend(warning);
    }
}
