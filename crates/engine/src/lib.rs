//! The running dataflow as the outside sees it: frames go in, closed epochs come out.

mod committer;
mod intake;

use std::sync::Arc;

use anyhow::{Context, Result, bail};

pub use self::committer::Committer;
pub use self::intake::{CHUNK_FRAMES, Intake};
use coreflow_dataflow::{Closed, Hosts, Item, Plan, Workers};
use coreflow_pipeline::reader::{Diagnostic, Reader};
use coreflow_store::Store;

pub struct Stream {
    intake: Intake,
    workers: Workers,
    /// The line count of the epoch last handed out, which is finished once the next is asked for.
    handed_out: Option<u64>,
}

impl Stream {
    /// With a store, also gives the epoch that brings back its documents, and readies the registry.
    pub fn start(
        reader: Arc<Reader>,
        plan: Plan,
        hosts: Option<&Hosts>,
        epoch_lines: usize,
        committer: &mut Committer,
    ) -> Result<(Self, Option<Closed>)> {
        let workers = Workers::lead(reader, plan, hosts)?;
        let mut restored = None;
        if let Some(store) = &committer.store {
            send_stored(store, &workers)?;
            committer.registry.remember(store.memory()?);
            let closed = workers.next()?.context("the workers stopped")?;
            closed
                .diagnostics
                .iter()
                .try_for_each(|(_, diagnostic)| check_restored(diagnostic, store))?;
            restored = Some(closed);
        }
        let intake = Intake::new(workers.feed.clone(), restored.is_some().into(), epoch_lines);
        Ok((Self { intake, workers, handed_out: None }, restored))
    }

    pub fn intake(&self) -> Intake {
        self.intake.clone()
    }

    /// Waits for the next epoch, and gives it with the count of lines up to its end.
    pub fn next_epoch(&mut self) -> Result<Option<(Closed, u64)>> {
        while self.handed_out.is_none() || !self.intake.finish_epoch() {
            let closed = self.workers.next()?.context("the workers stopped")?;
            let lines = self.intake.lines_of_next();
            // The epoch that ends the run may hold nothing.
            if self.handed_out.replace(lines) != Some(lines) || !closed.changes.entries.is_empty() {
                return Ok(Some((closed, lines)));
            }
        }
        self.workers.dismiss();
        Ok(None)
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
        Diagnostic::Untagged(_) | Diagnostic::Warning(_) | Diagnostic::Expired => Ok(()),
        Diagnostic::Untranslated(cause) => bail!("state folder {folder}: {cause}"),
        Diagnostic::Damaged(cause) => {
            bail!("state folder {folder}: it is damaged: {cause}")
        }
        Diagnostic::Rejected(cause) => {
            bail!("state folder {folder}: a document is refused: {cause}")
        }
    }
}
