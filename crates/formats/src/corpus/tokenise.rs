//! Tokens for a document that came without any, so that it can be written a token a line.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::{Annotated, Token};
use coreflow_core::text;

/// The document's own sentences, or else new ones. No mention crosses a sentence's end, and every
/// mention starts and ends at a token's edge.
pub fn sentences_of(document: &Annotated) -> Cow<'_, [Vec<Token>]> {
    if !document.sentences.is_empty() {
        return Cow::Borrowed(&document.sentences);
    }
    let mentions = document.chains.iter().flat_map(|chain| &chain.mentions);
    let mut mentions: Vec<_> =
        mentions.map(|mention| (mention.span.start, mention.span.end)).collect();
    mentions.sort_unstable();
    let edges: BTreeSet<_> = mentions.iter().flat_map(|&(start, end)| [start, end]).collect();
    let sentence_starts: HashSet<_> =
        text::sentences(&document.text).map(|span| span.start).collect();
    let mut mentions = mentions.into_iter().peekable();
    let tokens = text::tokens(&document.text).flat_map(|token| {
        let cuts = edges.range(token.start + 1..token.end).copied();
        std::iter::once(token.start).chain(cuts.clone()).zip(cuts.chain([token.end]))
    });

    let mut sentences: Vec<Vec<Token>> = Vec::new();
    let mut mentioned_until = 0;
    for (start, end) in tokens {
        while let Some((_, end)) = mentions.next_if(|mention| mention.0 < start) {
            mentioned_until = mentioned_until.max(end);
        }
        let token = Token { span: start..end, ..Token::default() };
        let breaks = sentence_starts.contains(&start) && mentioned_until <= start;
        match sentences.last_mut().filter(|_| !breaks) {
            Some(sentence) => sentence.push(token),
            None => sentences.push(vec![token]),
        }
    }
    Cow::Owned(sentences)
}
