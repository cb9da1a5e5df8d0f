//! What the steps hand to each other.

use std::sync::Arc;

use coreflow_core::correction::Correction;
use coreflow_core::document::{Document, Lang};
use coreflow_formats::input::{Frame, Place, Rejection, Warning};
use coreflow_resolve::Record;
use coreflow_store::Tombstone;
use coreflow_table::{Body, Changes, Update};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

/// What the workers are given to read, with its position in the input.
pub type Numbered = (u64, Item);

#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Frame(Frame, Via),
    /// From a feed that was fetched, and parsed to see whether it had changed.
    Fetched(Place, Box<Document>),
    /// What was wrong with such a feed.
    Told(Box<Diagnostic>),
    /// A stored document that must be read again, and whether it must be tagged again too.
    Stored {
        body: Body,
        time: Option<i64>,
        retags: bool,
    },
    /// From the store or from an action, or a fetched feed's delete.
    Ready(Update),
}

/// The way by which a line came.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Via {
    /// A file or pipe. Two of them may use one id for different articles.
    File,
    /// A feed's address. Its ids are its own.
    Fetch,
    /// A request or a call.
    Caller,
    /// A request to a server that has nowhere to keep corrections.
    Visitor,
}

/// What one line makes of its id.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parsed {
    /// The line's position in the input.
    pub sequence: u64,
    pub update: Update,
    /// Unless it came from the store or from an action.
    pub origin: Option<(Place, Via)>,
    /// A document that is to be read together with its translations.
    pub side: Option<Arc<Document>>,
}

/// A change to what an id stands for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Taken {
    pub sequence: u64,
    pub update: Update,
    /// The correction that it replaces. This is only ever read in the process that set it.
    #[serde(skip)]
    pub replaces: Option<Arc<Correction>>,
}

/// The chains of a document that take part in clustering.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chains {
    pub record: Arc<Record>,
    /// The indices of the others, in order.
    pub ignored: ThinVec<u32>,
}

/// Something about a line that the user must be told.
#[derive(Clone, Serialize, Deserialize)]
pub enum Diagnostic {
    Rejected(Rejection),
    /// The line was taken, but not all of it could be read.
    PartlyRead(Warning),
    /// The line is a list or a reply of this many items, which whoever sent it may want to count.
    Items(Place, usize),
    Untagged(Lang),
    /// Older than the retention window when it came.
    Expired,
    /// To be said once, however many lines give cause.
    Warning(String),
    /// A good line can be neither taken nor kept, so the run must stop before it counts as dealt with.
    Fatal(String),
}

/// A complete epoch, on its way to the table.
#[derive(Default)]
pub struct Closed {
    pub changes: Changes,
    /// With their lines' positions in the input, in no order.
    pub diagnostics: Vec<(u64, Box<Diagnostic>)>,
    pub tombstones: Vec<Tombstone>,
}

impl Chains {
    pub fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.record.names.len()).filter(|&it| self.ignored.binary_search(&(it as u32)).is_err())
    }
}
