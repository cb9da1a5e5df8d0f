//! Publishing a stream's epochs, each as soon as it is closed.

use std::io::Write;

use anyhow::{Context, Result};
use coreflow_dataflow::Closed;
use coreflow_engine::{Stream, Ticket};
use coreflow_pipeline::reader::Diagnostic;
use coreflow_server::Server;
use coreflow_store::{Draft, Store};

use super::output::{self, Stdout};
use super::resolve::Publisher;

/// An epoch that the registry is done with.
struct Job {
    draft: Draft,
    diagnostics: Vec<(u64, Box<Diagnostic>)>,
    ticket: Ticket,
}

/// Brings back what is stored, and publishes whatever that changes.
pub fn restore(
    stream: &mut Stream,
    publisher: &mut Publisher,
    server: Option<&Server>,
) -> Result<()> {
    let Some(closed) = stream.restore(&mut publisher.committer)? else { return Ok(()) };
    let (draft, out) =
        (publisher.draft(closed.changes, closed.advance, 0)?, publisher.event_stream());
    write(&draft, publisher.committer.store.as_mut().context("the store is gone")?, out)?;
    server.into_iter().for_each(|server| server.publish(0, &draft, &[]));
    Ok(())
}

/// Returns once the stream has ended and its last epoch is printed.
pub fn publish(
    stream: &mut Stream,
    publisher: &mut Publisher,
    server: Option<&Server>,
) -> Result<()> {
    let Some(mut store) = publisher.committer.store.take() else {
        return each_epoch(stream, publisher, |stream, publisher, closed, lines| {
            publisher.epoch(closed.changes, closed.advance, lines)?;
            if output::is_closed() {
                stream.intake().end();
            }
            Ok(())
        });
    };
    let (intake, out) = (stream.intake(), publisher.event_stream());
    let (jobs, waiting) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        let writer =
            std::thread::Builder::new().name("store".into()).spawn_scoped(scope, move || {
                let written = waiting.iter().try_for_each(|Job { draft, diagnostics, ticket }| {
                    write(&draft, &mut store, out)?;
                    server
                        .into_iter()
                        .for_each(|server| server.publish(ticket.epoch, &draft, &diagnostics));
                    ticket.finish();
                    if output::is_closed() {
                        intake.end();
                    }
                    anyhow::Ok(())
                });
                // Wakes the registry's thread, should it be waiting for input.
                drop(waiting);
                intake.end();
                written.with_context(|| format!("stopped after {}", intake.finished()))
            })?;
        // The intake lets only a few epochs be unfinished, which bounds the queue.
        let drafted = each_epoch(stream, publisher, move |stream, publisher, closed, lines| {
            let draft = publisher.draft(closed.changes, closed.advance, lines)?;
            let ticket = stream.take_ticket().context("an epoch has no ticket")?;
            let job = Job { draft, diagnostics: closed.diagnostics, ticket };
            jobs.send(job).ok().context("the store has stopped")
        });
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(drafted)
    })
}

fn each_epoch(
    stream: &mut Stream,
    publisher: &mut Publisher,
    mut close: impl FnMut(&mut Stream, &mut Publisher, Closed, u64) -> Result<()>,
) -> Result<()> {
    while let Some((mut closed, lines)) = stream.next_epoch()? {
        closed.diagnostics.sort_by_key(|(sequence, _)| *sequence);
        let diagnostics = || closed.diagnostics.iter().map(|(_, diagnostic)| &**diagnostic);
        // An epoch's lines count as dealt with only once its bad ones are kept; but the good ones
        // before the line at which `--strict` stops are published too.
        let reported = diagnostics().try_for_each(|diagnostic| publisher.diagnostic(diagnostic));
        if reported.is_err() && diagnostics().any(Diagnostic::voids_epoch) {
            return reported;
        }
        close(stream, publisher, closed, lines)?;
        reported?;
    }
    Ok(())
}

fn write(draft: &Draft, store: &mut Store, out: Option<Stdout>) -> Result<()> {
    store.commit(draft)?;
    let print = |mut out: Stdout| out.write_all(&draft.events).and_then(|()| out.flush());
    out.map_or(Ok(()), print).context("cannot write the events")
}
