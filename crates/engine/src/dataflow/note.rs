//! What the dataflow tells the outside.

use coreflow_core::shared::Shared;
use coreflow_resolve::lists::Finding;
use coreflow_resolve::{Cluster, Placement};
use coreflow_store::Tombstone;
use coreflow_table::Update;
use differential_dataflow::VecCollection;
use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;

use crate::message::{Closed, Diagnostic};

pub type Epoch = u64;
pub type Stream<'s, D> = StreamVec<'s, Epoch, D>;
pub type Collection<'s, D> = VecCollection<'s, Epoch, D>;

#[derive(Clone, Serialize, Deserialize)]
pub enum Note {
    Diagnosed(u64, Box<Diagnostic>),
    Updated(Vec<Update>),
    /// The bounds of retention's window, and the undated documents that have expired.
    Timed([i64; 2], Vec<Tombstone>),
    Placed(Vec<Placement>),
    Found(Vec<Finding>),
    /// With its epoch, since differential may send the updates of several in one message.
    Clustered((Shared<Cluster>, Epoch, isize)),
}

pub enum Report {
    Closed(Closed),
    Failed(String),
    /// Another process is gone.
    Lost(String),
    /// Process 0 has ended the run.
    Done,
}
