//! Which parts of a text are read for context.
//!
//! Reading is the dearest step, and most names have one sense, for whom a rough idea of the story
//! will do. The lead and the other names give that.

use std::ops::Range;

use coreflow_core::document::{Document, EntityType};

/// In bytes, at the least depth and what the greatest adds: how much of the start is read, and how
/// much on each side of a person's mention.
const LEAD: [usize; 2] = [400, 4000];
const MARGIN: [usize; 2] = [40, 160];
const MENTIONS: [usize; 2] = [1, 11];

/// From 0, where no name is likely to have namesakes, to 100.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth(pub i16);

impl Depth {
    fn between(self, [least, more]: [usize; 2]) -> usize {
        least + more * self.0 as usize / 100
    }
}

/// In order and apart. No word is cut, but in text without spaces.
pub fn stretches(document: &Document, depth: Depth) -> Vec<Range<usize>> {
    let text = &*document.text;
    let mut stretches = vec![widen(text, 0..0, depth.between(LEAD))];
    for chain in document.chains.iter().flatten() {
        let depth = if chain.entity_type == EntityType::Person { depth } else { Depth::default() };
        let spans = chain.mentions.iter().filter_map(|mention| mention.span.clone());
        let spans = spans.take(depth.between(MENTIONS));
        stretches.extend(spans.map(|span| widen(text, span, depth.between(MARGIN))));
    }
    stretches.sort_unstable_by_key(|stretch| stretch.start);
    stretches.dedup_by(|next, kept| {
        let touches = next.start <= kept.end + 1;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    stretches
}

fn widen(text: &str, span: Range<usize>, margin: usize) -> Range<usize> {
    let start = text.ceil_char_boundary(span.start.saturating_sub(margin));
    let end = text.floor_char_boundary(span.end + margin);
    let first_space = text[start..span.start].find(' ').filter(|_| start > 0);
    let last_space = text[span.end..end].rfind(' ').filter(|_| end < text.len());
    start + first_space.unwrap_or(0)..last_space.map_or(end, |space| span.end + space)
}
