//! The thread that feeds a run.

use std::time::Duration;

use anyhow::Result;
use coreflow_engine::{CHUNK_FRAMES, Intake, Via};
use coreflow_formats::input::{Frame, Source};
use crossbeam_channel::{Receiver, RecvTimeoutError};

/// How long a run that has ended waits to hear that its input has ended too.
const LAST_WORD: Duration = Duration::from_millis(200);
const CHUNK_BYTES: usize = 1 << 20;

/// How much of its input the run took.
pub enum Fed {
    All,
    Part,
}

pub struct Producer(Receiver<Result<Fed>>);

struct EndOnDrop(Intake);

impl Producer {
    /// The run ends with `produce`, unless that succeeds and the run `stays_up`.
    pub fn start(
        intake: Intake,
        stays_up: bool,
        produce: impl FnOnce(&Intake) -> Result<Fed> + Send + 'static,
    ) -> Self {
        let (report, outcome) = crossbeam_channel::bounded(1);
        let intake = EndOnDrop(intake);
        std::thread::spawn(move || {
            let fed = produce(&intake.0);
            let goes_on = stays_up && fed.is_ok();
            // The run may have ended already.
            let _ = report.send(fed);
            if goes_on { std::mem::forget(intake) } else { drop(intake) }
        });
        Self(outcome)
    }

    /// To be asked once the run has ended.
    pub fn outcome(self) -> Result<Fed> {
        match self.0.recv_timeout(LAST_WORD) {
            Ok(fed) => fed,
            // It is still waiting for input.
            Err(RecvTimeoutError::Timeout) => Ok(Fed::Part),
            Err(RecvTimeoutError::Disconnected) => anyhow::bail!("reading the input has failed"),
        }
    }
}

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// Pushes the source's frames, up to its end or to one that `is_last`.
pub fn feed(mut source: Source, is_last: impl Fn(&Frame) -> bool, intake: &Intake) -> Result<Fed> {
    let mut frames = Vec::new();
    let mut bytes = 0;
    let read = loop {
        let frame = match source.next_frame() {
            Ok(Some(frame)) => frame,
            ended => break ended.map(drop),
        };
        let stop = is_last(&frame);
        bytes += frame.size();
        frames.push(frame);
        if stop {
            break Ok(());
        }
        let more_ready = source.has_ready();
        if !more_ready || frames.len() == CHUNK_FRAMES || bytes > CHUNK_BYTES {
            bytes = 0;
            if intake.push(std::mem::take(&mut frames), Via::File, more_ready).is_none() {
                return Ok(Fed::Part);
            }
        }
    };
    let fed = intake.push(frames, Via::File, false).map_or(Fed::Part, |_| Fed::All);
    read.map(|()| fed)
}
