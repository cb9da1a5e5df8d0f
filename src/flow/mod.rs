//! The dataflow, one step a file. The steps' logic is in `reader` and `cluster`; here is only how
//! it is spread over workers and kept up to date.
//!
//! ```text
//! frames -> read -> latest -> senses -> link -> agglomerate -> collect -> ledger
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
use crate::cluster::{Cluster, News, Placement};
use crate::dataflow::Method;
use crate::input::Frame;
use crate::reader::{Reader, Remark};
use crate::record::Record;
use crate::record::Update;
use crate::retention::{Clock, Retention};
use crate::shared::Shared;
use crate::store::Stored;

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
    Remarked(u64, Box<Remark>),
    Updated(Update),
    Timed(Clock),
    Placed(Placement),
    /// With its epoch, since differential may send the updates of several in one message.
    Clustered((Shared<Cluster>, Epoch, isize)),
}

fn build<'s>(
    frames: Stream<'s, Numbered>,
    reader: &Arc<Reader>,
    retention: Option<Retention>,
) -> Vec<Stream<'s, Note>> {
    let (lines, remarks) = read::read(frames, reader.clone());
    let mut changes = latest::latest(lines, retention);
    if reader.dataflow.annotator.reads_pairs() {
        let (turns, others) = stage::fork(changes, |change| match change {
            Change::Half(turn) => Ok(turn),
            other => Err(other),
        });
        changes = others.concat(pair::pair(turns, reader.clone()));
    }
    let (records, updates) = stage::fork(changes, |change| match change {
        Change::Record(record, diff) => Ok((record, diff)),
        Change::Note(note) => Err(note),
        Change::Half(_) => unreachable!("halves go to `pair`"),
    });
    let (clusters, placements) = match &reader.dataflow.method {
        Method::News(news) => {
            let (clusters, placements) = news_method(records, news);
            (clusters, Some(placements))
        }
        Method::Paper(paper) => (paper::paper_method(records, paper), None),
    };
    let clusters = stage::map(clusters.inner, Note::Clustered);
    [remarks, updates, clusters].into_iter().chain(placements).collect()
}

/// `records` carries each document's record when it comes (+1) and when it goes (-1).
fn news_method<'s>(
    records: Stream<'s, (Arc<Record>, isize)>,
    news: &Arc<News>,
) -> (Collection<'s, Shared<Cluster>>, Stream<'s, Note>) {
    let (revisions, placements) = senses::senses(records, news.clone());
    let facts = link::link(revisions, news.clone());
    (agglomerate::agglomerate(facts, &news.settings), placements)
}
