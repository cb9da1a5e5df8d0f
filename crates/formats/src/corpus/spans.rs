//! Fitting mentions to formats that mark them by brackets or tags.

use std::cmp::Reverse;
use std::ops::Range;

/// The most mentions that may be open at one place, which keeps all work linear in the text.
pub const MAX_NESTING: usize = 256;

/// The spans in the order in which they open, less those that are empty or cross an earlier one.
pub fn nested<Item>(mut spans: Vec<(Range<usize>, Item)>) -> Vec<(Range<usize>, Item)> {
    spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let mut open_ends = Vec::new();
    spans.retain(|(span, _)| {
        while open_ends.pop_if(|end| *end <= span.start).is_some() {}
        let fits = !span.is_empty() && open_ends.last().is_none_or(|end| span.end <= *end);
        open_ends.extend(fits.then_some(span.end));
        fits
    });
    spans
}

/// The span without the white space at its ends.
pub fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[span].trim().len()
}
