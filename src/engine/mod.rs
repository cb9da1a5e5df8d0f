//! The running dataflow as the outside sees it: frames go in, closed epochs come out.

#![cfg_attr(feature = "batch-only", allow(unused))]

mod intake;

use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub use self::intake::{CHUNK_FRAMES, Intake};
use crate::flow::{Closed, Report, Workers};
use crate::reader::Reader;

pub struct Stream {
    intake: Intake,
    workers: Workers,
    /// The line count of the epoch last handed out, which is finished once the next is asked for.
    handed_out: Option<u64>,
}

impl Stream {
    pub fn start(reader: Arc<Reader>, workers: usize, epoch_lines: usize) -> Result<Self> {
        #[cfg(not(feature = "batch-only"))]
        let workers = Workers::start(reader, workers)?;
        #[cfg(feature = "batch-only")]
        let workers: Workers = None.context("this build has no dataflow: use batch")?;
        Ok(Self {
            intake: Intake::new(workers.feed.clone(), epoch_lines),
            workers,
            handed_out: None,
        })
    }

    pub fn intake(&self) -> Intake {
        self.intake.clone()
    }

    /// Waits for the next epoch, and gives it with the count of lines up to its end.
    pub fn next_epoch(&mut self) -> Result<Option<(Closed, u64)>> {
        while self.handed_out.is_none() || !self.intake.finish_epoch() {
            let closed = match self.workers.reports.recv().context("the workers stopped")? {
                Report::Closed(closed) => closed,
                Report::Failed(cause) => bail!(cause),
            };
            let lines = self.intake.lines_of_next();
            // The epoch that ends the run may hold nothing.
            if self.handed_out.replace(lines) != Some(lines) || !closed.changes.entries.is_empty() {
                return Ok(Some((closed, lines)));
            }
        }
        Ok(None)
    }

    /// For a process that is about to end: leaves the workers' memory to the system.
    pub fn abandon(self) {
        std::mem::forget(self);
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Releases producers that wait for room.
        self.intake.end();
    }
}
