//! Starting the workers, bringing back what is stored, and handing out each closed epoch.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use coreflow_table::{Entry, Live, Snapshot, Update};

use crate::checkpoint::Checkpoint;
use crate::corrector::Corrector;
use crate::dataflow::{Hosts, Workers};
use crate::intake::{CHUNK_FRAMES, Intake};
use crate::ledger::{Epoch, Ledger};
use crate::locking::lock;
use crate::message::{Diagnostic, Item};
use crate::setup::{Restart, Reuse, Setup};
use crate::spool::Spool;

pub struct Engine {
    intake: Intake,
    workers: Workers,
    ledger: Arc<Mutex<Ledger>>,
    checkpoint: Option<Checkpoint>,
    /// Why the last one could not be written, until the next epoch tells it.
    warning: Option<String>,
    /// Until the stored documents have been sent to the workers.
    restart: Option<Restart>,
    /// The epoch that the workers close next, and whether the one before it has been handed out.
    next: u64,
    is_handed_out: bool,
    /// The line count of the epoch last handed out.
    lines: Option<u64>,
}

impl Engine {
    pub fn start(setup: Setup, hosts: Option<&Hosts>, epoch_lines: usize) -> Result<Self> {
        let Setup { reader, ledger, mut plan, restart, checkpoint, .. } = setup;
        // The shares of a cluster's other processes are out of reach.
        let checkpoint = checkpoint.and_then(|it| it.join().ok()).filter(|_| hosts.is_none());
        plan.shares.extend(checkpoint.iter().flat_map(|it| it.shares.clone()));
        let restart = reader.storing.then_some(restart);
        let workers = Workers::lead(reader, plan, hosts)?;
        let next = u64::from(restart.is_some());
        let intake = Intake::new(workers.feed.clone(), next, epoch_lines);
        let ledger = Arc::new(Mutex::new(ledger));
        let (warning, lines) = (None, None);
        Ok(Self {
            intake,
            workers,
            ledger,
            checkpoint,
            warning,
            restart,
            next,
            is_handed_out: false,
            lines,
        })
    }

    pub fn intake(&self) -> Intake {
        self.intake.clone()
    }

    /// The table as of the last closed epoch.
    pub fn snapshot(&self) -> Snapshot {
        lock(&self.ledger).table.snapshot().clone()
    }

    /// The texts of a run that has ended, unless it has a state folder.
    pub fn take_texts(&mut self) -> Spool {
        std::mem::take(&mut lock(&self.ledger).spool)
    }

    pub fn corrector(&self) -> Corrector {
        Corrector { intake: self.intake(), ledger: Arc::downgrade(&self.ledger) }
    }

    /// Waits for the next epoch, which with a state folder is first that of the stored documents.
    /// The one before then counts as finished. Gives `None` once the intake has ended.
    pub fn next_epoch(&mut self) -> Result<Option<Epoch>> {
        if let Some(restart) = self.restart.take() {
            return self.restore(restart).map(Some);
        }
        loop {
            if std::mem::take(&mut self.is_handed_out) {
                self.intake.finish();
            }
            let has_ended = self.intake.ends_before(self.next);
            self.checkpoint(has_ended);
            if has_ended {
                self.workers.announce_end();
                // Closing it empties its log, and frees the folder.
                lock(&self.ledger).store = None;
                return Ok(None);
            }
            let mut closed = self.workers.next()?.context("the workers stopped")?;
            closed
                .diagnostics
                .extend(self.warning.take().map(|it| (0, Diagnostic::Warning(it).into())));
            let (number, (lines, bookmarks)) = (self.next, self.intake.take_oldest());
            (self.next, self.is_handed_out) = (number + 1, true);
            let mut ledger = lock(&self.ledger);
            ledger.settings.extend(bookmarks);
            // The epoch that ends the run may hold nothing.
            let is_empty = closed.changes.updates.is_empty() && closed.diagnostics.is_empty();
            if self.lines.replace(lines) != Some(lines) || !is_empty || ledger.edit.is_some() {
                let epoch = ledger.close(closed, number, lines);
                let stopped = || format!("stopped after {}", self.intake.finished());
                return Ok(Some(if ledger.store.is_some() {
                    epoch.with_context(stopped)?
                } else {
                    epoch?
                }));
            }
        }
    }

    /// Writes one if it is due and the engine has nothing else to do.
    fn checkpoint(&mut self, has_ended: bool) {
        let Some(checkpoint) = &self.checkpoint else { return };
        let turn = self.intake.hold_if_idle();
        if (has_ended || turn.is_some()) && checkpoint.is_due(has_ended) {
            self.warning = checkpoint.write().err().map(|error| {
                format!("cannot write a checkpoint, so a restart will take longer: {error}")
            });
        }
    }

    fn restore(&mut self, Restart { times, reuse }: Restart) -> Result<Epoch> {
        let mut ledger = lock(&self.ledger);
        let (snapshot, view) = (ledger.table.snapshot(), ledger.store.as_ref().map(|it| it.view()));
        let view = view.context("a restart needs a state folder")?;
        view.read(|database| {
            let documents = snapshot.docs.iter().zip(times).map(|((slot, doc), time)| {
                let (record, ignored) = (doc.record.clone(), Default::default());
                if reuse == Reuse::Records {
                    let (key, time) = (record.key, record.header.date.or(time));
                    let live = Live { record, ignored, body: None, time, follows_delete: false };
                    return Ok(Item::Ready(Update { key, entry: Entry::Document(live) }));
                }
                let body = coreflow_store::body(database, slot)?;
                let body = body.context("it is damaged: a document's text is missing")?;
                Ok(Item::Stored { body, time, retags: reuse == Reuse::Nothing })
            });
            let lines = snapshot.lines.iter().map(|(&key, line)| {
                Ok(Item::Ready(Update { key, entry: Entry::Correction(line.correction.clone()) }))
            });
            let mut items = (1..)
                .zip(documents.chain(lines))
                .map(|(sequence, item): (u64, Result<_>)| Ok((sequence, item?)));
            loop {
                let chunk = items.by_ref().take(CHUNK_FRAMES).collect::<Result<Vec<_>>>()?;
                if chunk.is_empty() {
                    return Ok(());
                }
                self.workers.feed.send(0, chunk);
            }
        })?;
        let folder = format!("state folder {}", view.folder().display());
        self.workers.feed.close(0);
        let closed = self.workers.next()?.context("the workers stopped")?;
        self.intake.release();
        let mut epoch = ledger.close(closed, 0, 0).context(folder)?;
        epoch.diagnostics.clear();
        Ok(epoch)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.intake.abandon();
    }
}
