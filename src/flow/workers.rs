//! Starts the worker threads, and feeds them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::Thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use timely::communication::WorkerGuards;
use timely::dataflow::InputHandleVec;
use timely::worker::Worker;
use timely::{CommunicationConfig, Config, WorkerConfig};

use super::{Closed, Epoch, Numbered, collect};
use crate::reader::Reader;

/// An epoch passes between the workers dozens of times, and waking a thread costs more than most
/// steps do.
const IDLE_SPIN: Duration = Duration::from_micros(100);

pub enum Report {
    Closed(Closed),
    Failed(String),
}

/// The running dataflow, which stops when this is dropped.
pub struct Workers {
    pub feed: Feed,
    pub reports: Receiver<Report>,
    _threads: WorkerGuards<()>,
}

/// The way in. Whichever worker is free takes the next frames, which balances the reading.
#[derive(Clone)]
pub struct Feed {
    queue: Sender<(Epoch, Vec<Numbered>)>,
    signals: Arc<Signals>,
    threads: Arc<[Thread]>,
}

#[derive(Default)]
struct Signals {
    /// All frames of earlier epochs are in the queue, or have left it.
    open: AtomicU64,
    stop: AtomicBool,
}

impl Workers {
    pub fn start(reader: Arc<Reader>, count: usize) -> Result<Self> {
        let (queue, frames) = crossbeam_channel::unbounded();
        let (report, reports) = crossbeam_channel::unbounded();
        let signals = Arc::new(Signals::default());
        let shift = Shift { reader, frames, report, signals: signals.clone() };
        let communication = if count == 1 {
            CommunicationConfig::Thread
        } else {
            CommunicationConfig::Process(count)
        };
        // With more workers than cores, one that spins keeps another from working.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let spin = if (2..=cores).contains(&count) { IDLE_SPIN } else { Duration::ZERO };
        let config = Config { communication, worker: WorkerConfig::default().idle_spin(spin) };
        let guards = timely::execute(config, move |worker| shift.run(worker))
            .map_err(|cause| anyhow!("cannot start the workers: {cause}"))?;
        let threads = guards.guards().iter().map(|guard| guard.thread().clone()).collect();
        Ok(Self { feed: Feed { queue, signals, threads }, reports, _threads: guards })
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.feed.signals.stop.store(true, Ordering::Release);
        self.feed.wake();
    }
}

impl Feed {
    /// Epochs must not go back.
    pub fn send(&self, epoch: Epoch, frames: Vec<Numbered>) {
        // The workers are only gone after a failure, which they have reported.
        let _ = self.queue.send((epoch, frames));
        self.wake();
    }

    pub fn close(&self, epoch: Epoch) {
        self.signals.open.store(epoch + 1, Ordering::Release);
        self.wake();
    }

    fn wake(&self) {
        self.threads.iter().for_each(Thread::unpark);
    }
}

/// What every worker thread needs.
struct Shift {
    reader: Arc<Reader>,
    frames: Receiver<(Epoch, Vec<Numbered>)>,
    report: Sender<Report>,
    signals: Arc<Signals>,
}

impl Shift {
    fn run(&self, worker: &mut Worker) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.work(worker))) {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
            let _ = self.report.send(Report::Failed(format!("a worker failed: {cause}")));
        }
        for dataflow in worker.installed_dataflows() {
            worker.drop_dataflow(dataflow);
        }
    }

    fn work(&self, worker: &mut Worker) {
        let mut input = InputHandleVec::<Epoch, Numbered>::new();
        worker.dataflow(|scope| {
            let notes = super::build(input.to_stream(scope), &self.reader);
            collect::collect(notes, self.report.clone());
        });
        while !self.signals.stop.load(Ordering::Acquire) {
            // Read before the queue is found empty, or frames of a closed epoch might yet come.
            let open = self.signals.open.load(Ordering::Acquire);
            if let Ok((epoch, mut frames)) = self.frames.try_recv() {
                input.advance_to(epoch);
                input.send_batch(&mut frames);
                worker.step();
            } else {
                if *input.time() < open {
                    input.advance_to(open);
                }
                worker.step_or_park(None);
            }
        }
    }
}
