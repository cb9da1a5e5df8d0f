//! The partition from scratch, without the dataflow: what the stream must equal after every epoch.

use anyhow::Result;
use coreflow_formats::input::Source;
use coreflow_resolve::lists::Screen;

use crate::dispatch::Dispatch;
use crate::latest::Latest;
use crate::ledger::Epoch;
use crate::message::{Closed, Item, Via};
use crate::pairs::Pairs;
use crate::setup::Setup;
use crate::spool::Spool;

/// All of the input as one epoch. `exact` has the paper's method count its prior on it, as published.
pub fn resolve(
    Setup { reader, mut ledger, .. }: Setup,
    mut source: Source,
    exact: bool,
) -> Result<(Epoch, Spool)> {
    let (mut closed, mut parsed, mut lines) = (Closed::default(), Vec::new(), 0);
    for sequence in 1.. {
        let Some(frame) = source.next_frame()? else { break };
        lines += frame.lines;
        for result in reader.read(sequence, Item::Frame(frame, Via::File)) {
            match result {
                Ok(line) => parsed.push(line),
                Err(diagnostic) => closed.diagnostics.push((sequence, diagnostic)),
            }
        }
    }
    let tables = reader.dataflow.tables()?;
    let mut changed = Latest::new(None).take(parsed, false, &mut closed);
    changed.taken.extend(Pairs::default().update(changed.sides, &reader));
    let dispatched = Dispatch::new(tables).take(changed.taken);
    let changes = &mut closed.changes;
    let (mut screen, found) = (Screen::new(tables.clone()), &mut |it| changes.findings.push(it));
    screen.update(dispatched.notices, found);
    for text in dispatched.texts {
        screen.read(&text.open()?.0, found);
    }
    let chains: Vec<_> = dispatched.chains.into_iter().map(|(chains, _)| chains).collect();
    let (placements, clusters) = reader.dataflow.method.resolve(&chains, exact);
    (changes.updates, changes.placements) = (dispatched.updates, placements);
    changes.clusters = clusters.into_iter().map(|cluster| (cluster, 1)).collect();
    Ok((ledger.close(closed, 0, lines)?, ledger.spool))
}
