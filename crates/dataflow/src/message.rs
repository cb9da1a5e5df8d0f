//! What flows between the steps, and out of them.

use coreflow_cluster::{Cluster, Placement};
use coreflow_core::shared::Shared;
use coreflow_formats::input::Frame;
use coreflow_pipeline::packing::Stored;
use coreflow_pipeline::reader::Diagnostic;
use coreflow_pipeline::record::Update;
use coreflow_pipeline::registry::Changes;
use coreflow_pipeline::retention::Advance;
use differential_dataflow::VecCollection;
use serde::{Deserialize, Serialize};
use timely::dataflow::StreamVec;

pub type Epoch = u64;
pub type Stream<'s, D> = StreamVec<'s, Epoch, D>;
pub type Collection<'s, D> = VecCollection<'s, Epoch, D>;

/// What the workers are given to read, with its position in the input.
pub type Numbered = (u64, Item);

#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Frame(Frame),
    Stored(Stored),
}

/// What the dataflow tells the outside.
#[derive(Clone, Serialize, Deserialize)]
pub enum Note {
    Diagnosed(u64, Box<Diagnostic>),
    Updated(Update),
    Timed(Box<Advance>),
    Placed(Placement),
    /// With its epoch, since differential may send the updates of several in one message.
    Clustered((Shared<Cluster>, Epoch, isize)),
}

#[derive(Default)]
pub struct Closed {
    pub changes: Changes,
    /// With their lines' positions in the input, in no order.
    pub diagnostics: Vec<(u64, Box<Diagnostic>)>,
    pub advance: Advance,
}

pub enum Report {
    Closed(Closed),
    Failed(String),
    /// Another process is gone.
    Lost(String),
    /// Process 0 has ended the run.
    Done,
}
