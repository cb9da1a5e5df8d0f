//! Running blocking work for requests, a little at a time.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use tokio::sync::{Semaphore, oneshot};

use coreflow_store::View;

/// On a core that a worker keeps busy, a thread this nice gets about a third, or a seventh.
pub const PROMPT: i32 = 3;
pub const PATIENT: i32 = 8;

/// Each lane has threads of its own, so that a long answer holds up no search.
#[derive(Clone, Copy)]
pub enum Lane {
    Search,
    /// Lists that count over all documents.
    Listing,
    /// One entity or document.
    Reading,
    /// Answers that may take a second.
    Scanning,
    Exporting,
    Events,
    /// Waits for room in the intake.
    Writing,
    Correcting,
}

pub struct Pool {
    folder: PathBuf,
    idle: Mutex<Vec<View>>,
    lanes: [Arc<Semaphore>; 8],
}

impl Pool {
    pub fn new(folder: &Path) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(4);
        let lanes = std::array::from_fn(|_| Arc::new(Semaphore::new(threads)));
        Self { folder: folder.to_owned(), idle: Mutex::default(), lanes }
    }

    pub fn with_view<T>(&self, work: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let view = found.map_or_else(|| View::open(&self.folder), Ok)?;
        let answer = work(&view);
        idle().push(view);
        answer
    }

    /// Work that has begun keeps its place in the lane, even if its client goes.
    pub async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.lanes[lane as usize].clone().acquire_owned().await?;
        let work = move || {
            let _place = place;
            work()
        };
        if !matches!(lane, Lane::Search | Lane::Listing | Lane::Reading) {
            return tokio::task::spawn_blocking(work).await?;
        }
        // A new thread is as prompt as this one, where the runtime's have become patient for good.
        let (answer, answered) = oneshot::channel();
        std::thread::Builder::new().spawn(move || drop(answer.send(work())))?;
        answered.await?
    }
}

/// Only on Linux is niceness a thread's own; elsewhere it would slow the workers too.
pub fn yield_to_workers(niceness: i32) {
    if cfg!(target_os = "linux") {
        // It is refused if the process is nicer than that already.
        let _ = rustix::process::setpriority_process(None, niceness);
    }
}
