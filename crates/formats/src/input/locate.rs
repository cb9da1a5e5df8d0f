//! Finding the mentions that came as text alone, so that they too have a context.

use std::cmp::Reverse;

use coreflow_core::document::{Chain, Mention};

/// The bytes that may be searched for one document; mentions left after that keep no place.
/// It suffices for 5,000 names in 200 kB of text, and keeps the cost from growing as their product.
const SEARCH_BYTES: usize = 1 << 30;
/// Looking at one occurrence costs about as much as searching this many bytes.
const OCCURRENCE_BYTES: usize = 256;

/// Gives each mention without a span the first occurrence of its text that is whole words and no
/// other mention's. Longer ones choose first, so that "May" is not found in "Theresa May".
pub fn locate_mentions(chains: &mut [Chain], text: &str) {
    if chains.iter().flat_map(|chain| &chain.mentions).all(|mention| mention.span.is_some()) {
        return;
    }
    let mut taken = vec![false; text.len()];
    let mut lost: Vec<&mut Mention> = Vec::new();
    for mention in chains.iter_mut().flat_map(|chain| &mut chain.mentions) {
        match mention.span.clone() {
            Some(span) => taken[span].fill(true),
            None => lost.push(mention),
        }
    }
    lost.sort_by(|left, right| {
        (Reverse(left.text.len()), &left.text).cmp(&(Reverse(right.text.len()), &right.text))
    });

    let mut searched = 0;
    for alike in lost.chunk_by_mut(|left, right| left.text == right.text) {
        if searched > SEARCH_BYTES {
            return;
        }
        searched += text.len();
        let sought = alike[0].text.clone();
        let mut waiting = alike.iter_mut();
        for start in memchr::memmem::find_iter(text.as_bytes(), sought.as_bytes()) {
            searched += OCCURRENCE_BYTES;
            let span = start..start + sought.len();
            let cuts_word = is_within_word(text, span.start) || is_within_word(text, span.end);
            if !cuts_word && !taken[span.clone()].contains(&true) {
                let Some(mention) = waiting.next() else { break };
                taken[span.clone()].fill(true);
                mention.span = Some(span);
            }
        }
    }
}

/// Only cased scripts are judged: Chinese has no spaces, and Arabic joins clitics to names.
fn is_within_word(text: &str, byte: usize) -> bool {
    let joins = |letter: char| letter.is_lowercase() || letter.is_uppercase();
    text[..byte].ends_with(joins) && text[byte..].starts_with(joins)
}
