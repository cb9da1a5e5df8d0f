//! Machine translation for Model 1, by a command that takes a line and gives a line.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use super::settings::TranslatorSettings;
use coreflow_core::document::Lang;

/// After this many documents in a row have failed, the fault is not theirs.
const MAX_FAILURES_IN_A_ROW: u32 = 3;
/// How long a translator is given to exit once its input or output has ended.
const EXIT_GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, thiserror::Error)]
#[error("the translator {program:?} {fault}{}", match .gave_up {
    true => format!("; it has failed on {MAX_FAILURES_IN_A_ROW} documents in a row"),
    false => String::new(),
})]
pub struct TranslatorError {
    program: String,
    fault: ProcessFailure,
    gave_up: bool,
}

impl TranslatorError {
    /// Whether there is no point in trying further documents.
    pub fn is_fatal(&self) -> bool {
        self.gave_up || matches!(self.fault, ProcessFailure::CannotStart(_))
    }
}

#[derive(Clone, Debug, thiserror::Error)]
enum ProcessFailure {
    #[error("cannot be started: {0}")]
    CannotStart(String),
    #[error("stopped ({status}) after answering {answered} of {sent} lines")]
    Died { status: String, answered: usize, sent: usize },
    #[error("timed out: it answered {answered} of {sent} lines, then nothing for {waited:?}")]
    Hung { answered: usize, sent: usize, waited: Duration },
    #[error("dropped a line: it answered {answered} of {sent}")]
    Dropped { answered: usize, sent: usize },
    #[error("printed more than one line for each line it was given")]
    Surplus,
    #[error("printed text that is not UTF-8")]
    NotUtf8,
}

/// Starts the command when it is first needed, and again after a fault.
pub struct Translator {
    settings: TranslatorSettings,
    state: Mutex<TranslatorState>,
}

struct TranslatorState {
    /// By command line, which may name the language.
    running: BTreeMap<Vec<String>, Process>,
    per_document: bool,
    failures_in_a_row: u32,
    /// Once set, it is the answer to every document, so that the run ends without delay.
    fatal: Option<TranslatorError>,
}

impl Translator {
    pub fn new(settings: TranslatorSettings) -> Self {
        let per_document = settings.per_document;
        let state = TranslatorState {
            running: BTreeMap::new(),
            per_document,
            failures_in_a_row: 0,
            fatal: None,
        };
        Self { settings, state: Mutex::new(state) }
    }

    /// Translates one document's lines, none of which may be blank or hold a line feed.
    pub fn translate(&self, lang: Lang, lines: &[&str]) -> Result<Vec<String>, TranslatorError> {
        let with_language = |word: &String| word.replace("{lang}", lang.as_str());
        let command: Vec<String> = self.settings.command.iter().map(with_language).collect();
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = &state.fatal {
            return Err(error.clone());
        }
        let timeout = Duration::from_secs_f64(self.settings.timeout_seconds);
        let outcome = state.ask(&command, lines, timeout);
        state.failures_in_a_row = if outcome.is_ok() { 0 } else { state.failures_in_a_row + 1 };
        let gave_up = state.failures_in_a_row >= MAX_FAILURES_IN_A_ROW;
        let outcome = outcome.map_err(|fault| TranslatorError {
            program: command[0].clone(),
            fault,
            gave_up,
        });
        state.fatal = outcome.as_ref().err().filter(|error| error.is_fatal()).cloned();
        outcome
    }
}

impl TranslatorState {
    /// A process that fails is not kept, so that its late answers never reach another document.
    fn ask(
        &mut self,
        command: &[String],
        lines: &[&str],
        timeout: Duration,
    ) -> Result<Vec<String>, ProcessFailure> {
        let mut process = match self.running.remove(command) {
            Some(process) if process.output.is_empty() => process,
            Some(_) => return Err(ProcessFailure::Surplus),
            None => Process::start(command)
                .map_err(|cause| ProcessFailure::CannotStart(cause.to_string()))?,
        };
        let mut reply = Reply::to(lines);
        process.send(lines);
        if !self.per_document {
            match process.listen(&mut reply, timeout) {
                ProcessOutput::Everything => {
                    let answers = reply.into_lines()?;
                    self.running.insert(command.to_vec(), process);
                    return Ok(answers);
                }
                ProcessOutput::End => return Err(reply.died(process.wait())),
                // Ending its input shows whether it hangs, has dropped a line, or only buffers.
                ProcessOutput::Silence => {}
            }
        }
        process.input = None;
        let (sent, heard) = (lines.len(), process.listen(&mut reply, timeout));
        if heard == ProcessOutput::Silence {
            return Err(ProcessFailure::Hung { answered: reply.answered, sent, waited: timeout });
        }
        while heard == ProcessOutput::Everything && !reply.is_too_long() {
            let Ok(more) = process.output.recv_timeout(EXIT_GRACE) else { break };
            reply.push(&more);
        }
        reply.end_last_line();
        let status = process.wait();
        if status.is_some_and(|status| !status.success()) && !reply.is_too_long() {
            return Err(reply.died(status));
        }
        let answers = reply.into_lines()?;
        if !std::mem::replace(&mut self.per_document, true) {
            eprintln!(
                "coreflow: warning: the translator {:?} answers only when its input ends, so it \
                 is now started for each document; per_document = true saves the wait",
                command[0]
            );
        }
        Ok(answers)
    }
}

/// What the translator has printed for one document so far.
struct Reply {
    bytes: Vec<u8>,
    answered: usize,
    sent: usize,
    /// Far more than any translation needs; it stops a process that prints without end.
    max_bytes: usize,
}

impl Reply {
    fn to(lines: &[&str]) -> Self {
        let max_bytes = (1 << 20) + 32 * lines.iter().map(|line| line.len()).sum::<usize>();
        Self { bytes: Vec::new(), answered: 0, sent: lines.len(), max_bytes }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.answered += memchr::memchr_iter(b'\n', bytes).count();
        self.bytes.extend_from_slice(bytes);
    }

    fn end_last_line(&mut self) {
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.push(b"\n");
        }
    }

    fn is_too_long(&self) -> bool {
        self.answered > self.sent || self.bytes.len() > self.max_bytes
    }

    fn died(&self, status: Option<ExitStatus>) -> ProcessFailure {
        let status = status.map_or("it closed its output".to_owned(), |status| status.to_string());
        ProcessFailure::Died { status, answered: self.answered, sent: self.sent }
    }

    fn into_lines(mut self) -> Result<Vec<String>, ProcessFailure> {
        self.end_last_line();
        if self.is_too_long() {
            return Err(ProcessFailure::Surplus);
        }
        if self.answered < self.sent {
            return Err(ProcessFailure::Dropped { answered: self.answered, sent: self.sent });
        }
        let text = String::from_utf8(self.bytes).map_err(|_| ProcessFailure::NotUtf8)?;
        Ok(text.lines().map(str::to_owned).collect())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ProcessOutput {
    Everything,
    Silence,
    End,
}

/// A thread serves each pipe, so that neither a full pipe nor an empty one can block the caller.
struct Process {
    child: Child,
    input: Option<Sender<String>>,
    output: Receiver<Vec<u8>>,
}

impl Process {
    fn start(command: &[String]) -> io::Result<Self> {
        let mut launch = Command::new(&command[0]);
        launch.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = launch.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, mut stdout) = pipes.expect("both were asked for");
        let (input, to_write) = unbounded::<String>();
        let (was_read, output) = bounded(16);
        // A failed write needs no report: the answers will be missed.
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = stdout.read(&mut buffer)
                && was_read.send(buffer[..length].to_vec()).is_ok()
            {}
        });
        Ok(Self { child, input: Some(input), output })
    }

    fn send(&self, lines: &[&str]) {
        // Many programs also end a line at a carriage return, a form feed or U+2028.
        let breaks =
            |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
        if let Some(input) = &self.input {
            drop(input.send(lines.iter().map(|line| line.replace(breaks, " ") + "\n").collect()));
        }
    }

    /// Reads until every line is answered. Each line may take up to `timeout`.
    fn listen(&self, reply: &mut Reply, timeout: Duration) -> ProcessOutput {
        let mut deadline = Instant::now() + timeout;
        while reply.answered < reply.sent && !reply.is_too_long() {
            let before = reply.answered;
            match self.output.recv_deadline(deadline) {
                Ok(bytes) => reply.push(&bytes),
                Err(RecvTimeoutError::Timeout) => return ProcessOutput::Silence,
                Err(RecvTimeoutError::Disconnected) => return ProcessOutput::End,
            }
            if reply.answered > before {
                deadline = Instant::now() + timeout;
            }
        }
        ProcessOutput::Everything
    }

    /// Ends the input and gives the exit status, if the process leaves in good time.
    fn wait(&mut self) -> Option<ExitStatus> {
        self.input = None;
        let deadline = Instant::now() + EXIT_GRACE;
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.wait().is_none() && self.child.kill().is_ok() {
            drop(self.child.wait());
        }
    }
}
