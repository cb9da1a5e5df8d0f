//! Passes on the documents' records without their ignored chains.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_pipeline::record::{Record, Update};
use coreflow_pipeline::screen::{Screen, Screened};
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::vec::Map;

use crate::message::{Note, Stream};
use crate::stage;

/// What an id's latest line changed.
#[derive(Clone, Serialize, Deserialize)]
pub enum Revision {
    Update(Update),
    /// One that bears on ignoring comes (+1) or goes (-1).
    Correction(Arc<Correction>, isize),
}

/// Gives each record when it comes (+1) and when it goes (-1), and a note of each update.
pub fn screen<'s>(
    revisions: Stream<'s, Revision>,
) -> (Stream<'s, (Arc<Record>, isize)>, Stream<'s, Note>) {
    // An update stays on its worker, and every worker hears of a correction.
    let workers = revisions.scope().peers() as u64;
    let addressed = revisions.flat_map(move |revision| {
        let (first, others) = match &revision {
            Revision::Update(update) => (update.key.short(), 0..0),
            Revision::Correction(..) => (0, 1..workers),
        };
        let copies: Vec<_> = others.map(|worker| (worker, revision.clone())).collect();
        copies.into_iter().chain([(first, revision)])
    });
    let mut screen = Screen::default();
    let route = |(worker, _): &(u64, Revision)| *worker;
    let screened = stage::per_epoch(addressed, "Screen", route, move |_, revisions, out| {
        let (mut updates, mut corrections) = (Vec::with_capacity(revisions.len()), Vec::new());
        for (_, revision) in revisions {
            match revision {
                Revision::Update(update) => updates.push(update),
                Revision::Correction(correction, diff) => corrections.push((correction, diff)),
            }
        }
        screen.update(updates, corrections, &mut |screened| {
            out.push(match screened {
                Screened::Record(record, diff) => Ok((record, diff)),
                Screened::Update(update) => Err(Note::Updated(update)),
            });
        });
    });
    stage::fork(screened, |screened| screened)
}
