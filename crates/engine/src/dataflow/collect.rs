//! Hands each epoch's notes to the outside, once the epoch is complete on every worker.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crossbeam_channel::Sender;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Concatenate, Operator};

use super::note::{Epoch, Note, Report, Stream};
use crate::message::Closed;

/// Worker 0 reports every epoch, in order, empty ones too. Each gets to see the first unfinished one.
pub fn collect(notes: Vec<Stream<'_, Note>>, reports: Sender<Report>) -> Rc<Cell<Epoch>> {
    let scope = notes[0].scope();
    let reporting = scope.index() == 0;
    let mut open = BTreeMap::<Epoch, Closed>::new();
    let mut next = 0;
    let unfinished = Rc::new(Cell::new(0));
    let seen = unfinished.clone();
    scope.concatenate(notes).sink(Exchange::new(|_| 0), "Collect", move |(input, frontier)| {
        input.for_each(|stamp, notes| {
            let Some(&sent) = stamp.least() else { return };
            for note in notes.drain(..) {
                let epoch = if let Note::Clustered((_, epoch, _)) = note { epoch } else { sent };
                let Closed { changes, diagnostics, tombstones } = open.entry(epoch).or_default();
                match note {
                    Note::Diagnosed(sequence, diagnostic) => {
                        diagnostics.push((sequence, diagnostic))
                    }
                    Note::Updated(updates) => changes.updates = updates,
                    Note::Timed(window, buried) => {
                        (changes.window, *tombstones) = (Some(window), buried)
                    }
                    Note::Placed(mut placements) => changes.placements.append(&mut placements),
                    Note::Found(mut findings) => changes.findings.append(&mut findings),
                    Note::Clustered((cluster, _, diff)) => changes.clusters.push((cluster, diff)),
                }
            }
        });
        let Some(&earliest) = frontier.frontier().first() else { return };
        seen.set(earliest);
        while reporting && next < earliest {
            // Nobody listens any more if the run is being abandoned.
            let _ = reports.send(Report::Closed(open.remove(&next).unwrap_or_default()));
            next += 1;
        }
    });
    unfinished
}
