//! Starting the workers, bringing back what is stored, and handing out each closed epoch.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use coreflow_dataflow::{Closed, Epoch, Hosts, Item, Plan, Workers};
use coreflow_pipeline::reader::{Diagnostic, Reader};
use coreflow_store::Store;

use crate::committer::Committer;
use crate::intake::{CHUNK_FRAMES, Intake, Ticket};

pub struct Stream {
    intake: Intake,
    workers: Workers,
    next: Epoch,
    /// The line count of the epoch last handed out.
    lines: Option<u64>,
    /// Of that epoch, unless the caller has taken it.
    ticket: Option<Ticket>,
}

impl Stream {
    /// [`open`](Self::open) and [`restore`](Self::restore) in one.
    pub fn start(
        reader: Arc<Reader>,
        plan: Plan,
        hosts: Option<&Hosts>,
        epoch_lines: usize,
        committer: &mut Committer,
    ) -> Result<(Self, Option<Closed>)> {
        let mut stream = Self::open(reader, plan, hosts, epoch_lines)?;
        let restored = stream.restore(committer)?;
        Ok((stream, restored))
    }

    /// Starts the workers. With a store, `restore` must come before any epoch.
    pub fn open(
        reader: Arc<Reader>,
        plan: Plan,
        hosts: Option<&Hosts>,
        epoch_lines: usize,
    ) -> Result<Self> {
        let has_store = reader.storing;
        let workers = Workers::lead(reader, plan, hosts)?;
        // The workers, the registry and the store can each be at an epoch of their own.
        let (next, stages) = (has_store.into(), 2 + usize::from(has_store));
        let intake = Intake::new(workers.feed.clone(), next, epoch_lines, stages);
        Ok(Self { intake, workers, next, lines: None, ticket: None })
    }

    /// With a store, gives the epoch that brings back its documents, and readies the registry.
    pub fn restore(&mut self, committer: &mut Committer) -> Result<Option<Closed>> {
        let Some(store) = &committer.store else { return Ok(None) };
        send_stored(store, &self.workers)?;
        self.intake.release();
        let mut memory = store.memory()?;
        let closed = self.workers.next()?.context("the workers stopped")?;
        closed.diagnostics.iter().try_for_each(|(_, it)| check_restored(it, store))?;
        store.recall_labels(&mut memory, &closed.changes.entries)?;
        committer.registry.remember(memory);
        Ok(Some(closed))
    }

    pub fn intake(&self) -> Intake {
        self.intake.clone()
    }

    /// Waits for the next epoch, and gives it with the count of lines up to its end. The one before
    /// counts as finished, unless its ticket was taken.
    pub fn next_epoch(&mut self) -> Result<Option<(Closed, u64)>> {
        loop {
            self.ticket.take().into_iter().for_each(Ticket::finish);
            if self.intake.ends_before(self.next) {
                self.workers.announce_end();
                return Ok(None);
            }
            let closed = self.workers.next()?.context("the workers stopped")?;
            let ticket = self.ticket.insert(self.intake.ticket(self.next));
            self.next += 1;
            // The epoch that ends the run may hold nothing.
            let is_empty = closed.changes.entries.is_empty() && closed.diagnostics.is_empty();
            if self.lines.replace(ticket.lines) != Some(ticket.lines) || !is_empty {
                return Ok(Some((closed, ticket.lines)));
            }
        }
    }

    /// Leaves it to the caller to say when the epoch last handed out is finished.
    pub fn take_ticket(&mut self) -> Option<Ticket> {
        self.ticket.take()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Releases producers that wait for room.
        self.intake.end();
    }
}

fn send_stored(store: &Store, workers: &Workers) -> Result<()> {
    let (mut chunk, mut sequence) = (Vec::new(), 0);
    store.replay(&mut |stored| {
        sequence += 1;
        chunk.push((sequence, Item::Stored(stored)));
        if chunk.len() == CHUNK_FRAMES {
            workers.feed.send(0, std::mem::take(&mut chunk));
        }
    })?;
    workers.feed.send(0, chunk);
    workers.feed.close(0);
    Ok(())
}

/// Going on without one of the stored documents would lose it.
fn check_restored(diagnostic: &Diagnostic, store: &Store) -> Result<()> {
    let folder = store.view().folder().display();
    match diagnostic {
        Diagnostic::PartlyRead(_)
        | Diagnostic::Items(..)
        | Diagnostic::Untagged(_)
        | Diagnostic::Warning(_)
        | Diagnostic::Expired => Ok(()),
        Diagnostic::Untranslated(cause) => bail!("state folder {folder}: {cause}"),
        Diagnostic::Damaged(cause) => {
            bail!("state folder {folder}: it is damaged: {cause}")
        }
        Diagnostic::Rejected(cause) => {
            bail!("state folder {folder}: a document is refused: {cause}")
        }
    }
}
