//! The steps, wired together.

use std::sync::Arc;

use coreflow_cluster::{Cluster, News};
use coreflow_core::shared::Shared;
use coreflow_pipeline::config::Method;
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::record::Record;
use coreflow_pipeline::retention::Retention;
use timely::dataflow::operators::Concat;

use crate::latest::Change;
use crate::message::{Collection, Note, Numbered, Stream};
use crate::{agglomerate, latest, link, pair, paper, read, screen, senses, stage};

pub fn build<'s>(
    frames: Stream<'s, Numbered>,
    reader: &Arc<Reader>,
    retention: Option<Retention>,
) -> Vec<Stream<'s, Note>> {
    let (lines, diagnostics) = read::read(frames, reader.clone());
    let mut changes = latest::latest(lines, retention);
    if reader.dataflow.annotator.reads_pairs() {
        let (pair_updates, others) = stage::fork(changes, |change| match change {
            Change::PairSide(pair_update) => Ok(pair_update),
            other => Err(other),
        });
        changes = others.concat(pair::pair(pair_updates, reader.clone()));
    }
    let (revisions, notes) = stage::fork(changes, |change| match change {
        Change::Revision(revision) => Ok(revision),
        Change::Note(note) => Err(note),
        Change::PairSide(_) => unreachable!("sides go to `pair`"),
    });
    let (records, updates) = screen::screen(revisions);
    let (clusters, placements) = match &reader.dataflow.method {
        Method::News(news) => {
            let (clusters, placements) = news_method(records, news);
            (clusters, Some(placements))
        }
        Method::Paper(paper) => (paper::paper_method(records, paper), None),
    };
    let clusters = stage::map(clusters.inner, Note::Clustered);
    [diagnostics, notes, updates, clusters].into_iter().chain(placements).collect()
}

/// `records` carries each document's record when it comes (+1) and when it goes (-1).
fn news_method<'s>(
    records: Stream<'s, (Arc<Record>, isize)>,
    news: &Arc<News>,
) -> (Collection<'s, Shared<Cluster>>, Stream<'s, Note>) {
    let (revisions, placements) = senses::senses(records, news.clone());
    let updates = link::link(revisions, news.clone());
    (agglomerate::agglomerate(updates, &news.settings), placements)
}
