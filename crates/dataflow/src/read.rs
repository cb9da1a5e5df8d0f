//! Parses and annotates lines on whichever worker took them. Text goes no further.

use std::sync::Arc;

use timely::dataflow::operators::vec::Map;

use crate::message::{Item, Note, Numbered, Stream};
use crate::stage;
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::record::Update;

pub fn read<'s>(
    frames: Stream<'s, Numbered>,
    reader: Arc<Reader>,
) -> (Stream<'s, Update>, Stream<'s, Note>) {
    let results = frames.flat_map(move |(sequence, item)| {
        let results = match item {
            Item::Frame(frame) => reader.read(sequence, &frame),
            Item::Stored(stored) => reader.restore(sequence, stored),
        }
        .into_iter();
        results
            .map(move |result| result.map_err(|diagnostic| Note::Diagnosed(sequence, diagnostic)))
    });
    stage::fork(results, |result| result)
}
