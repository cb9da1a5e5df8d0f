//! Which parts of a text are read for context.
//!
//! Reading is the dearest step, and most names have one bearer, for whom a rough idea of the story
//! will do. The lead and the other names give that.

use std::ops::Range;

use crate::document::Document;

/// In bytes: how much of the start is skimmed, and how much on each side of a first mention.
const LEAD: usize = 400;
const MARGIN: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Skim,
    Whole,
}

/// In order and apart. No word is cut, but in text without spaces.
pub fn stretches(document: &Document, depth: Depth) -> Vec<Range<usize>> {
    let text = &*document.text;
    if depth == Depth::Whole {
        return std::iter::once(0..text.len()).collect();
    }
    let chains = document.chains.iter().flatten();
    let firsts = chains.filter_map(|chain| chain.names().find_map(|name| name.span.clone()));
    let margin = knob!("MARGIN", MARGIN as f32) as usize;
    let mut stretches: Vec<_> = firsts.map(|span| widen(text, span, margin)).collect();
    stretches.push(widen(text, 0..0, knob!("LEAD", LEAD as f32) as usize));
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
