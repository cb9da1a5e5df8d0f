//! Tokens for a document that came without any, so that it can be written a token a line.

use std::borrow::Cow;
use std::collections::HashSet;

use super::{Annotated, Token};
use coreflow_core::text;

/// The document's own sentences, or else ones that no mention crosses, of tokens that none cuts.
pub fn sentences_of(document: &Annotated) -> Cow<'_, [Vec<Token>]> {
    if !document.sentences.is_empty() {
        return Cow::Borrowed(&document.sentences);
    }
    let mentions = document.chains.iter().flat_map(|chain| &chain.mentions);
    let mut mentions: Vec<_> =
        mentions.map(|mention| (mention.span.start, mention.span.end)).collect();
    mentions.sort_unstable();
    let edges: HashSet<_> = mentions.iter().flat_map(|&(start, end)| [start, end]).collect();
    let sentence_starts: HashSet<_> =
        text::sentences(&document.text).map(|span| span.start).collect();
    let mut words = text::words(&document.text).map(|word| word.span()).peekable();
    let mut mentions = mentions.into_iter().peekable();

    let mut sentences: Vec<Vec<Token>> = Vec::new();
    let mut mentioned_until = 0;
    for (start, letter) in
        document.text.char_indices().filter(|(_, letter)| !letter.is_whitespace())
    {
        while words.next_if(|word| word.end <= start).is_some() {}
        while let Some((_, end)) = mentions.next_if(|mention| mention.0 < start) {
            mentioned_until = mentioned_until.max(end);
        }
        let token = Token { span: start..start + letter.len_utf8(), ..Token::default() };
        let breaks = sentence_starts.contains(&start) && mentioned_until <= start;
        let Some(sentence) = sentences.last_mut().filter(|_| !breaks) else {
            sentences.push(vec![token]);
            continue;
        };
        let is_within_word =
            words.peek().is_some_and(|word| word.start < start) && !edges.contains(&start);
        match sentence.last_mut().filter(|last| is_within_word && last.span.end == start) {
            Some(last) => last.span.end = token.span.end,
            None => sentence.push(token),
        }
    }
    Cow::Owned(sentences)
}
