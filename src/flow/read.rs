//! Parses and annotates lines on whichever worker took them. Text goes no further.

use std::sync::Arc;

use timely::dataflow::operators::vec::Map;

use super::{Note, Numbered, Stream, stage};
use crate::reader::Reader;
use crate::record::Update;

pub fn read<'s>(
    frames: Stream<'s, Numbered>,
    reader: Arc<Reader>,
) -> (Stream<'s, Update>, Stream<'s, Note>) {
    let results = frames.flat_map(move |(sequence, frame)| {
        let results = reader.read(sequence, &frame).into_iter();
        results.map(move |result| result.map_err(|remark| Note::Remarked(sequence, remark)))
    });
    stage::fork(results, |result| result)
}
