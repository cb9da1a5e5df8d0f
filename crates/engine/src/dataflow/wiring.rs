//! The steps, wired together.
//!
//! Lines are read by whichever worker took them. Worker 0 then does the little that needs them in
//! order, and sends names to the workers that own them.

use std::sync::{Arc, Mutex};

use coreflow_resolve::lists::{Notice, Screen, Tables};
use coreflow_table::Body;
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::Concat;
use timely::dataflow::operators::vec::Map;
use xxhash_rust::xxh3::xxh3_64;

use super::note::{Note, Stream};
use super::{Share, agglomerate, paper, stage};
use crate::dispatch::{Dispatch, Dispatched};
use crate::latest::{Changed, Latest};
use crate::message::{Chains, Closed, Diagnostic, Numbered, Parsed, Taken};
use crate::method::Method;
use crate::pairs::{PairUpdate, Pairs};
use crate::reader::Reader;
use crate::retention::Retention;

/// What worker 0 sends on.
#[derive(Clone)]
enum Routed {
    Note(Note),
    Chains((Chains, isize)),
    /// To the worker with that index.
    Screened((u64, Screened)),
}

#[derive(Clone, Serialize, Deserialize)]
enum Screened {
    Notice(Notice),
    Text(Body),
}

pub fn build<'s>(
    items: Stream<'s, Numbered>,
    (reader, tables): (&Arc<Reader>, &Arc<Tables>),
    retention: Option<Retention>,
    share: Option<Arc<Mutex<Share>>>,
) -> Vec<Stream<'s, Note>> {
    let (lines, diagnostics) = read(items, reader.clone());
    let routed = order(lines, (reader, tables), retention);
    let (chains, rest) = stage::fork(routed, |routed| match routed {
        Routed::Chains(chains) => Ok(chains),
        Routed::Screened(screened) => Err(Ok(screened)),
        Routed::Note(note) => Err(Err(note)),
    });
    let (screened, notes) = stage::fork(rest, |rest| rest);
    let (clusters, placements) = match &reader.dataflow.method {
        Method::News(news) => {
            let new = || Arc::new(Mutex::new(Share::new(news, chains.scope().peers())));
            let state = (news.clone(), share.unwrap_or_else(new));
            let (revisions, placements) = super::news::senses(chains, state.clone());
            let links = super::news::link(revisions, state);
            (agglomerate::agglomerate(links, &news.settings), Some(placements))
        }
        Method::Paper(paper) => (paper::paper_method(chains, paper), None),
    };
    let (clusters, findings) =
        (clusters.inner.map(Note::Clustered), screen(screened, tables.clone()));
    [diagnostics, notes, findings, clusters].into_iter().chain(placements).collect()
}

fn read<'s>(
    items: Stream<'s, Numbered>,
    reader: Arc<Reader>,
) -> (Stream<'s, Parsed>, Stream<'s, Note>) {
    let results = items.flat_map(move |(sequence, item)| {
        let results = reader.read(sequence, item).into_iter();
        results
            .map(move |result| result.map_err(|diagnostic| Note::Diagnosed(sequence, diagnostic)))
    });
    stage::fork(results, |result| result)
}

/// [`Latest`] and then [`Dispatch`], with [`Pairs`] between them if the dataflow reads those.
fn order<'s>(
    lines: Stream<'s, Parsed>,
    (reader, tables): (&Arc<Reader>, &Arc<Tables>),
    retention: Option<Retention>,
) -> Stream<'s, Routed> {
    let workers = lines.scope().peers() as u64;
    let (mut latest, storing) = (Latest::new(retention), reader.storing);
    let mut take = move |epoch, lines, out: &mut Vec<Routed>| {
        let mut closed = Closed::default();
        let changed = latest.take(lines, storing && epoch == 0, &mut closed);
        let diagnostics = closed.diagnostics.into_iter().map(|(at, it)| Note::Diagnosed(at, it));
        let timed = closed.changes.window.map(|window| Note::Timed(window, closed.tombstones));
        out.extend(diagnostics.chain(timed).map(Routed::Note));
        changed
    };
    let mut dispatch = Dispatch::new(tables);
    if !reader.dataflow.annotator.reads_pairs() {
        return stage::per_epoch(
            lines,
            "Order",
            |_| 0,
            move |epoch, lines, out| {
                let taken = take(epoch, lines, out).taken;
                route(dispatch.take(taken), workers, out);
            },
        );
    }
    let changed = stage::per_epoch(
        lines,
        "Latest",
        |_| 0,
        move |epoch, lines, out| {
            let mut notes = Vec::new();
            let Changed { taken, sides } = take(epoch, lines, &mut notes);
            out.extend(
                taken
                    .into_iter()
                    .map(|it| Ok(Ok(it)))
                    .chain(sides.into_iter().map(|it| Ok(Err(it)))),
            );
            out.extend(notes.into_iter().map(Err));
        },
    );
    let (changed, notes) = stage::fork(changed, |changed| changed);
    let (taken, sides) = stage::fork(changed, |changed| changed);
    let taken = taken.concat(pair(sides, reader.clone()));
    let routed = stage::per_epoch(
        taken,
        "Dispatch",
        |_| 0,
        move |_, mut taken: Vec<Taken>, out| {
            taken.sort_by_key(|it| (it.sequence, it.replaces.is_none(), it.update.key));
            route(dispatch.take(taken), workers, out);
        },
    );
    routed.concat(notes)
}

fn route(
    Dispatched { updates, chains, notices, texts }: Dispatched,
    workers: u64,
    out: &mut Vec<Routed>,
) {
    out.push(Routed::Note(Note::Updated(updates)));
    out.extend(chains.into_iter().map(Routed::Chains));
    for notice in notices {
        let audience = match &notice {
            Notice::InFeed(name, _) => {
                name.spelling_id() % workers..name.spelling_id() % workers + 1
            }
            Notice::Listed(..) => 0..workers,
        };
        out.extend(
            audience.map(|worker| Routed::Screened((worker, Screened::Notice(notice.clone())))),
        );
    }
    out.extend((0..).zip(texts.into_iter().map(Screened::Text)).map(Routed::Screened));
}

/// Brings the documents of a pair to one worker.
fn pair<'s>(sides: Stream<'s, PairUpdate>, reader: Arc<Reader>) -> Stream<'s, Taken> {
    let (mut pairs, route) =
        (Pairs::default(), |side: &PairUpdate| xxh3_64(side.pair().as_bytes()));
    stage::per_epoch(sides, "Pair", route, move |_, sides, taken| {
        taken.extend(pairs.update(sides, &reader))
    })
}

/// Each worker holds all listed names against its share of the spellings and of the texts.
fn screen<'s>(input: Stream<'s, (u64, Screened)>, tables: Arc<Tables>) -> Stream<'s, Note> {
    let mut screen = Screen::new(tables);
    stage::per_epoch(
        input,
        "Screen",
        |(worker, _)| *worker,
        move |_, input, notes| {
            let (mut notices, mut texts, mut findings) = (Vec::new(), Vec::new(), Vec::new());
            input.into_iter().for_each(|(_, screened)| match screened {
                Screened::Notice(notice) => notices.push(notice),
                Screened::Text(text) => texts.push(text),
            });
            screen.update(notices, &mut |finding| findings.push(finding));
            for text in texts {
                match text.open() {
                    Ok((document, _)) => {
                        screen.read(&document, &mut |finding| findings.push(finding))
                    }
                    Err(error) => {
                        notes.push(Note::Diagnosed(0, Diagnostic::Fatal(error.to_string()).into()))
                    }
                }
            }
            notes.push(Note::Found(findings));
        },
    )
}
