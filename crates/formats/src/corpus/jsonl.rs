//! The feed's own JSON Lines, as a corpus.

use std::io::{self, Write};

use super::{Annotated, Fault};
use crate::input::{self, Assembler, Chainer, Options, Rejection};
use coreflow_core::document::Line;

/// Rulings and deletes are passed over.
pub fn read(text: &str, chainer: Chainer) -> Vec<Result<Annotated, Fault>> {
    let mut assembler = Assembler::new("", "");
    for (number, line) in (1..).zip(text.lines()) {
        assembler.push(number, line.as_bytes().to_vec());
    }
    assembler.finish();
    let document = |line: Result<Line, Rejection>| match line {
        Ok(Line::Document(document)) => Some(Ok(Annotated::from(&document))),
        Ok(Line::Correction(_) | Line::Delete { .. }) => None,
        Err(bad) => Some(Err(Fault::new(bad.place.line as usize, bad.to_string()))),
    };
    let options = Options::default();
    let lines = assembler.take_frames().flat_map(|frame| input::parse(&frame, &options, chainer));
    lines.filter_map(document).collect()
}

/// The format holds every mention, though not its minimal span.
pub fn write(document: &Annotated, out: &mut dyn Write) -> io::Result<usize> {
    writeln!(out, "{}", input::to_json(&document.to_document()))?;
    Ok(0)
}
