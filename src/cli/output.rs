//! The standard streams of a run, watched: a reader that stops reading stops the feed.

use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Little enough that a reader who takes longer over it has as good as stopped.
const PIECE_BYTES: usize = 1 << 16;
/// A write that has waited for so long is stalled.
const STALL: Duration = Duration::from_secs(3);

static STDOUT: Watch = Watch::new("stdout");
static STDERR: Watch = Watch::new("stderr");
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

struct Watch {
    name: &'static str,
    writing_since: Mutex<Option<Instant>>,
}

impl Watch {
    const fn new(name: &'static str) -> Self {
        Self { name, writing_since: Mutex::new(None) }
    }

    fn during<T>(&self, write: impl FnOnce() -> T) -> T {
        *self.lock() = Some(Instant::now());
        let written = write();
        *self.lock() = None;
        written
    }

    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.writing_since.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why the feed stands still, if it is for a reader.
pub fn stall() -> Option<String> {
    [&STDOUT, &STDERR].into_iter().find_map(|watch| {
        let waited = watch.lock().map(|since| since.elapsed()).filter(|waited| *waited >= STALL)?;
        Some(format!("nothing has read {} for {} s", watch.name, waited.as_secs()))
    })
}

/// Whether a [`Stdout`] that outlives its reader has done so.
pub fn is_closed() -> bool {
    IS_CLOSED.load(Ordering::Relaxed)
}

/// In one write, so that lines do not mix. A closed stderr must not stop the feed.
pub fn tell(line: std::fmt::Arguments) {
    let line = format!("{line}\n");
    let _ = STDERR.during(|| io::stderr().write_all(line.as_bytes()));
}

pub fn warn(warning: &str) {
    tell(format_args!("coreflow: {warning}"));
}

#[derive(Clone, Copy)]
pub struct Stdout {
    /// Once the pipe is closed, writes are dropped rather than failed.
    pub outlives_reader: bool,
}

impl Stdout {
    fn watched<T>(self, dropped: T, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        if is_closed() {
            return Ok(dropped);
        }
        match STDOUT.during(write) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.outlives_reader => {
                IS_CLOSED.store(true, Ordering::Relaxed);
                Ok(dropped)
            }
            written => written,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watched(bytes.len(), || io::stdout().write(&bytes[..bytes.len().min(PIECE_BYTES)]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watched((), || io::stdout().flush())
    }
}
