//! The dataflow, one step a file. The steps' logic is in `reader` and `cluster`; here is only how
//! it is spread over workers and kept up to date.
//!
//! ```text
//! frames -> read -> latest -> senses -> link -> agglomerate -> collect -> registry
//! ```

mod agglomerate;
mod collect;
mod hosts;
mod latest;
mod link;
mod pair;
mod paper;
mod read;
mod senses;
mod stage;
mod workers;

use std::sync::Arc;

use differential_dataflow::VecCollection;
use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::Concat;

pub use self::collect::Closed;
pub use self::hosts::Hosts;
use self::latest::Change;
use self::workers::Report;
pub use self::workers::{Feed, Plan, Workers};
use coreflow_cluster::{Cluster, News, Placement};
use coreflow_core::shared::Shared;
use coreflow_formats::input::Frame;
use coreflow_pipeline::config::Method;
use coreflow_pipeline::packing::Stored;
use coreflow_pipeline::reader::{Diagnostic, Reader};
use coreflow_pipeline::record::Record;
use coreflow_pipeline::record::Update;
use coreflow_pipeline::retention::{Advance, Retention};

pub type Epoch = u64;
type Stream<'s, D> = StreamVec<'s, Epoch, D>;
type Collection<'s, D> = VecCollection<'s, Epoch, D>;

/// What the workers are given to read, with its position in the input.
pub type Numbered = (u64, Item);

#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Frame(Frame),
    Stored(Stored),
}

/// What the dataflow tells the outside.
#[derive(Clone, Serialize, Deserialize)]
enum Note {
    Diagnosed(u64, Box<Diagnostic>),
    Updated(Update),
    Timed(Box<Advance>),
    Placed(Placement),
    /// With its epoch, since differential may send the updates of several in one message.
    Clustered((Shared<Cluster>, Epoch, isize)),
}

fn build<'s>(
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
    let (records, updates) = stage::fork(changes, |change| match change {
        Change::Record(record, diff) => Ok((record, diff)),
        Change::Note(note) => Err(note),
        Change::PairSide(_) => unreachable!("sides go to `pair`"),
    });
    let (clusters, placements) = match &reader.dataflow.method {
        Method::News(news) => {
            let (clusters, placements) = news_method(records, news);
            (clusters, Some(placements))
        }
        Method::Paper(paper) => (paper::paper_method(records, paper), None),
    };
    let clusters = stage::map(clusters.inner, Note::Clustered);
    [diagnostics, updates, clusters].into_iter().chain(placements).collect()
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
