//! What the fuzz targets of the input run. Each takes any bytes, and panics only if coreflow is wrong.

use coreflow_core::document::{Chain, Line, Mention, MentionKind};

use super::frame::Frame;
use super::html::plain_text;
use super::options::Options;
use super::parse::parse;
use super::source::Source;
use super::spans::Chainer;
use super::write::to_json;

/// A feed in any format. Each document that is read can be written, and reads back the same.
pub fn feed(bytes: &[u8]) {
    let chainer: Chainer = |text, _, names| {
        let chain = |(number, (span, entity_type)): (usize, (std::ops::Range<usize>, _))| {
            let (text, kind) = (text[span.clone()].into(), MentionKind::Name);
            Chain::new(
                number.to_string(),
                entity_type,
                vec![Mention { span: Some(span), text, kind }],
            )
        };
        names.into_iter().enumerate().map(chain).collect()
    };
    let read = |frame: &Frame| parse(frame, &Options::default(), chainer);
    let Ok(source) = Source::of_bytes("fuzzed", bytes.to_vec()) else { return };
    let mut source = source.at_most(1 << 20);
    while let Ok(Some(frame)) = source.next_frame() {
        for line in read(&frame).into_iter().flatten() {
            let Line::Document(document) = line else { continue };
            match &read(&Frame::of_line("written", 1, to_json(&document).into()))[..] {
                [Ok(Line::Document(copy))] if copy.text == document.text => {}
                copy => panic!("{document:?} reads back as {copy:?}"),
            }
        }
    }
}

/// A body that may be HTML.
pub fn html(bytes: &[u8]) {
    let html = String::from_utf8_lossy(bytes).into_owned();
    let most = 3 * html.len();
    assert!(plain_text(html).len() <= most);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_samples_of_every_format_are_read_or_refused() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/feeds");
        let mut random = fastrand::Rng::with_seed(1);
        for path in crate::input::files_of(folder.as_ref()).unwrap() {
            let sample = std::fs::read(path).unwrap();
            for _ in 0..100 {
                let mut bytes = sample.clone();
                for _ in 0..random.usize(1..4) {
                    let start = random.usize(..=bytes.len());
                    let end = bytes.len().min(start + random.usize(..20));
                    bytes.splice(start..end, random.choice(*b"<>/\"&,:{}[]\\\n\r\xff"));
                }
                feed(&bytes);
                html(&bytes);
            }
        }
    }
}
