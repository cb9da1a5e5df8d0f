//! Starts the worker threads, and feeds them.

use std::any::Any;
use std::net::TcpStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::Thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use coreflow_resolve::lists::Tables;
use crossbeam_channel::{Receiver, Sender};
use differential_dataflow::trace::ExertionLogic;
use serde::{Deserialize, Serialize};
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::communication::{Hooks, WorkerGuards};
use timely::dataflow::InputHandleVec;
use timely::dataflow::operators::Exchange;
use timely::worker::Worker;
use timely::{CommunicationConfig, WorkerConfig};

use super::hosts::{Control, Hosts, Mesh};
use super::note::{Epoch, Report};
use super::{Share, collect};
use crate::config::Dataflow;
use crate::message::{Closed, Item, Numbered};
use crate::reader::Reader;
use crate::retention::Retention;
use coreflow_formats::input::Options;

/// In chunks, for each worker. A short queue lets the memory of lines that have been read be reused.
const QUEUE: usize = 8;
/// A peer's death may make a worker fail before its control connection does, but is the better explanation.
const PEER_REPORT_WAIT: Duration = Duration::from_secs(1);
/// An epoch passes between the workers dozens of times, and waking a thread costs more than most
/// steps do. So they stay awake for this long after it closes, unless it is finished.
const SPIN_TIME: Duration = Duration::from_millis(10);

const EXERTION: &str = "differential/default_exert_logic";
/// In updates: the least merge that is hurried, and how much of it is done between other steps.
const MERGE_EFFORT: usize = 1 << 14;

/// How a run is to go. In a cluster, process 0 decides it for all.
pub struct Plan {
    /// In each process.
    pub workers: usize,
    pub retention: Option<Retention>,
    /// One for each worker, if they are checkpointed.
    pub shares: Vec<Arc<Mutex<Share>>>,
}

impl Plan {
    /// Without a number of workers, there is one for each core.
    pub fn new(workers: Option<usize>, retention: Option<Retention>) -> Self {
        Self { workers: workers.unwrap_or_else(cores), retention, shares: Vec::new() }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// What process 0 tells the others.
#[derive(Serialize, Deserialize)]
struct RunSettings {
    workers: usize,
    input: Options,
    mentions: bool,
    storing: bool,
}

/// The running dataflow, which stops when this is dropped.
pub struct Workers {
    pub(crate) feed: Feed,
    reports: Receiver<Report>,
    controls: Vec<Control>,
    threads: Option<WorkerGuards<()>>,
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
    /// Starts a lone process, or process 0 of a cluster.
    pub(crate) fn lead(reader: Arc<Reader>, plan: Plan, hosts: Option<&Hosts>) -> Result<Self> {
        let mesh = hosts.map(|hosts| hosts.connect(&reader.dataflow.fingerprint)).transpose()?;
        let Reader { mentions, storing, .. } = *reader;
        let settings =
            RunSettings { input: reader.input.clone(), mentions, storing, workers: plan.workers };
        mesh.iter()
            .flat_map(|mesh| &mesh.controls)
            .try_for_each(|control| control.send(&settings))?;
        Self::start(reader, plan, mesh)
    }

    /// Works for process 0 until it ends the run.
    pub fn assist(dataflow: Dataflow, hosts: &Hosts) -> Result<()> {
        let mesh = hosts.connect(&dataflow.fingerprint)?;
        let RunSettings { workers, input, mentions, storing } = mesh.controls[0].receive()?;
        let reader = Arc::new(Reader { dataflow, input, mentions, storing });
        let workers = Self::start(reader, Plan::new(Some(workers), None), Some(mesh))?;
        workers.feed.close(Epoch::MAX - 1);
        workers.next().map(drop)
    }

    /// Waits for the next closed epoch; in a process that assists, for the end of the run.
    pub(crate) fn next(&self) -> Result<Option<Closed>> {
        let mut report = self.reports.recv()?;
        if matches!(report, Report::Failed(_)) && !self.controls.is_empty() {
            let mut later = std::iter::from_fn(|| self.reports.recv_timeout(PEER_REPORT_WAIT).ok());
            report =
                later.find(|it| matches!(it, Report::Lost(_) | Report::Done)).unwrap_or(report);
        }
        match report {
            Report::Closed(closed) => Ok(Some(closed)),
            Report::Done => Ok(None),
            Report::Failed(cause) | Report::Lost(cause) => bail!(cause),
        }
    }

    /// Tells the other processes that the run has ended well.
    pub fn announce_end(&self) {
        std::thread::scope(|scope| {
            for control in &self.controls {
                scope.spawn(|| control.announce_end());
            }
        });
    }

    fn start(reader: Arc<Reader>, plan: Plan, mesh: Option<Mesh>) -> Result<Self> {
        let (queue, frames) = crossbeam_channel::bounded(QUEUE * plan.workers);
        let (report, reports) = crossbeam_channel::unbounded();
        let Mesh { sockets, controls } =
            mesh.unwrap_or(Mesh { sockets: Vec::new(), controls: Vec::new() });
        controls.iter().try_for_each(|control| control.watch(report.clone()))?;

        // With more workers than cores, one that stays awake keeps another from working.
        let spins = controls.is_empty() && (2..=cores()).contains(&plan.workers);
        let spin = if spins { SPIN_TIME } else { Duration::ZERO };
        let mut config = WorkerConfig::default().idle_spin(Duration::ZERO);
        config.set::<ExertionLogic>(EXERTION.into(), Arc::new(finish_large_merges));
        let (channels, guard) = channels(plan.workers, sockets)?;
        let signals = Arc::new(Signals::default());
        let tables = reader.dataflow.tables()?.clone();
        let context =
            WorkerContext { reader, tables, plan, spin, frames, report, signals: signals.clone() };
        let guards =
            timely::execute::execute_from(channels, guard, config, move |it| context.run(it))
                .map_err(|cause| anyhow!("cannot start the workers: {cause}"))?;
        let threads = guards.guards().iter().map(|guard| guard.thread().clone()).collect();
        Ok(Self {
            feed: Feed { queue, signals, threads },
            reports,
            controls,
            threads: Some(guards),
        })
    }
}

/// A merge holds its batches twice until it ends, which left to itself takes as many epochs as they
/// did. `layers` has each one's index, its number of batches and its number of updates.
fn finish_large_merges(layers: &[(usize, usize, usize)]) -> Option<usize> {
    let is_large_merge = |&(_, batches, updates): &_| batches > 1 && updates >= MERGE_EFFORT;
    layers.iter().any(is_large_merge).then_some(MERGE_EFFORT)
}

/// `sockets` has one to each other process, or is empty.
fn channels(
    workers: usize,
    sockets: Vec<Option<TcpStream>>,
) -> Result<(Vec<AllocatorBuilder>, Box<dyn Any + Send>)> {
    let Some(process) = sockets.iter().position(Option::is_none) else {
        let config = if workers == 1 {
            CommunicationConfig::Thread
        } else {
            CommunicationConfig::Process(workers)
        };
        return config.try_build().map_err(|cause| anyhow!(cause));
    };
    // Timely's threads panic when a peer goes; the control connection says it better.
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !std::thread::current().name().is_some_and(|name| name.starts_with("timely:")) {
            print(panic);
        }
    }));
    let hooks = Hooks::default();
    let local =
        ProcessBuilder::new_typed_vector(workers, hooks.refill.clone(), hooks.spill.clone());
    let (channels, guard) =
        initialize_networking_from_sockets(local, sockets, process, workers, hooks)?;
    Ok((channels.into_iter().map(AllocatorBuilder::Tcp).collect(), Box::new(guard)))
}

impl Drop for Workers {
    fn drop(&mut self) {
        if self.controls.is_empty() {
            self.feed.signals.stop.store(true, Ordering::Release);
            self.feed.wake();
        } else {
            // Joining would wait for the other processes. This one is about to end.
            std::mem::forget(self.threads.take());
        }
    }
}

impl Feed {
    /// Returns once [`Self::send`] is unlikely to wait.
    pub fn wait_for_room(&self) {
        let mut select = crossbeam_channel::Select::new();
        select.send(&self.queue);
        select.ready();
    }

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
struct WorkerContext {
    reader: Arc<Reader>,
    tables: Arc<Tables>,
    plan: Plan,
    spin: Duration,
    frames: Receiver<(Epoch, Vec<Numbered>)>,
    report: Sender<Report>,
    signals: Arc<Signals>,
}

impl WorkerContext {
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
        let unfinished = worker.dataflow(|scope| {
            let mut items = input.to_stream(scope);
            if scope.peers() > self.plan.workers {
                // What needs no reading stays in the process that has it.
                items = items.exchange(
                    |(sequence, item)| if let Item::Ready(_) = item { 0 } else { *sequence },
                );
            }
            let notes = super::wiring::build(
                items,
                (&self.reader, &self.tables),
                self.plan.retention.clone(),
                self.plan.shares.get(scope.index()).cloned(),
            );
            collect::collect(notes, self.report.clone())
        });
        let mut closed_at = Instant::now();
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
                    closed_at = Instant::now();
                }
                if unfinished.get() < open && closed_at.elapsed() < self.spin {
                    worker.step();
                    // The thread that is waited for may be on this core.
                    std::thread::yield_now();
                } else {
                    worker.step_or_park(None);
                }
            }
        }
    }
}
