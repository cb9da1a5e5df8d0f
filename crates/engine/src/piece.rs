//! What a producer hands to the intake.

use std::sync::Arc;

use coreflow_core::document::Document;
use coreflow_core::keys::DocKey;
use coreflow_formats::input::{Frame, Place};
use coreflow_table::{Entry, Update};

use crate::message::{Diagnostic, Item, Via};

pub struct Piece {
    pub(crate) item: Item,
    pub(crate) place: Place,
    /// How many lines of input it counts as.
    pub(crate) lines: u64,
    pub(crate) bytes: usize,
    pub bookmark: Option<Bookmark>,
}

/// How far a source has been read once a piece is dealt with. It is stored in that piece's epoch, so
/// no stop can come between the two.
pub struct Bookmark {
    /// Starts with [`Self::PREFIX`].
    pub key: Arc<str>,
    pub value: String,
}

impl Bookmark {
    pub const PREFIX: &str = "source ";
}

impl Piece {
    pub fn frame(frame: Frame, via: Via) -> Self {
        let (place, lines, bytes) = (frame.place.clone(), frame.lines, frame.size());
        Self { item: Item::Frame(frame, via), place, lines, bytes, bookmark: None }
    }

    pub fn fetched(place: Place, document: Document) -> Self {
        let bytes = document.text.len();
        Self { bytes, ..Self::line(place.clone(), Item::Fetched(place, document.into())) }
    }

    pub fn delete(place: Place, id: &str) -> Self {
        Self::line(place, Item::Ready(Update { key: DocKey::of(id), entry: Entry::Absent }))
    }

    pub fn told(place: Place, diagnostic: Diagnostic) -> Self {
        let lines = matches!(diagnostic, Diagnostic::Rejected(_)).into();
        Self { lines, ..Self::line(place, Item::Told(diagnostic.into())) }
    }

    fn line(place: Place, item: Item) -> Self {
        Self { item, place, lines: 1, bytes: 0, bookmark: None }
    }
}
