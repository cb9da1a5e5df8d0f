//! The little of a document's text that an alert quotes. It stays in memory, because a known entity
//! that is added later raises alerts for the documents that are there already.

use std::ops::Range;

use coreflow_core::document::{Chain, Document};
use coreflow_core::text::sentences;
use serde::{Deserialize, Serialize};

/// In bytes. A longer sentence is cut to so much on each side of the name.
const MARGIN: usize = 200;
const LONGEST_FIELD: usize = 2048;
const FIELDS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    text: Box<str>,
    /// Of `text`: the title, link and outlet, then a sentence for each chain.
    parts: Box<[[u32; 2]]>,
}

impl Citation {
    pub fn new<'a>(document: &Document, chains: impl Iterator<Item = &'a Chain>) -> Self {
        let (mut text, mut parts) = (String::new(), Vec::new());
        for field in [&document.title, &document.url, &document.source] {
            let (field, start) = (field.as_deref().unwrap_or_default(), text.len());
            text.push_str(&field[..field.floor_char_boundary(LONGEST_FIELD)]);
            parts.push([start as u32, text.len() as u32]);
        }
        let mut mentions = Vec::new();
        for chain in chains {
            let first =
                chain.names().filter_map(|name| name.span.clone()).min_by_key(|it| it.start);
            mentions.extend(first.map(|span| (span, parts.len())));
            parts.push([0, 0]);
        }
        mentions.sort_unstable_by_key(|(span, part)| (span.start, *part));

        // Overlapping quotes share their bytes: `copied` is the stretch that ends `text`.
        let mut copied = 0..0;
        let mut sentences = sentences(&document.text).peekable();
        for (span, part) in mentions {
            while sentences.next_if(|sentence| sentence.end <= span.start).is_some() {}
            let quote = quote(&document.text, sentences.peek().unwrap_or(&span), &span);
            if !(copied.start..=copied.end).contains(&quote.start) {
                copied = quote.start..quote.start;
            }
            text.push_str(&document.text[copied.end..quote.end.max(copied.end)]);
            copied.end = copied.end.max(quote.end);
            parts[part] =
                [quote.start, quote.end].map(|at| (text.len() - (copied.end - at)) as u32);
        }
        Self { text: text.into(), parts: parts.into() }
    }

    pub fn title(&self) -> Option<&str> {
        self.part(0)
    }

    pub fn url(&self) -> Option<&str> {
        self.part(1)
    }

    pub fn source(&self) -> Option<&str> {
        self.part(2)
    }

    /// That of the first name of the chain at this position.
    pub fn sentence(&self, chain: u32) -> Option<&str> {
        self.part(FIELDS + chain as usize)
    }

    /// For the chains at these positions alone.
    pub fn keep(&self, chains: &[usize]) -> Self {
        let kept = (0..FIELDS).chain(chains.iter().map(|chain| FIELDS + chain));
        let parts = kept.filter_map(|part| self.parts.get(part).copied()).collect();
        Self { text: self.text.clone(), parts }
    }

    fn part(&self, number: usize) -> Option<&str> {
        let &[start, end] = self.parts.get(number)?;
        Some(self.text.get(start as usize..end as usize)?.trim()).filter(|part| !part.is_empty())
    }
}

/// The sentence of a name, within the margin and cut between words.
fn quote(text: &str, sentence: &Range<usize>, name: &Range<usize>) -> Range<usize> {
    let (mut start, mut end) = (sentence.start.min(name.start), sentence.end.max(name.end));
    if start + MARGIN < name.start {
        start = text.ceil_char_boundary(name.start - MARGIN);
        start += text[start..name.start].find(' ').unwrap_or(0);
    }
    if name.end + MARGIN < end {
        end = text.floor_char_boundary(name.end + MARGIN);
        end = text[name.end..end].rfind(' ').map_or(end, |space| name.end + space);
    }
    start..end
}

#[cfg(test)]
mod tests {
    use coreflow_core::document::{EntityType, Mention, MentionKind};

    use super::*;

    fn cite(text: &str, names: &[&str]) -> Citation {
        let chains = Vec::from_iter(names.iter().map(|&name| {
            let span = text.find(name).map(|start| start..start + name.len());
            let mention = Mention { span, text: name.into(), kind: MentionKind::Name };
            Chain::new(name.into(), EntityType::Person, vec![mention])
        }));
        Citation::new(&Document { text: text.into(), ..Document::default() }, chains.iter())
    }

    #[test]
    fn each_chain_has_its_own_sentence_and_the_others_are_not_kept() {
        let citation = cite(
            "Anna met Boris. It rained. Then Céline left.",
            &["Céline", "Boris", "Nobody", "Anna"],
        );
        let met = Some("Anna met Boris.");
        assert_eq!(
            [0, 1, 2, 3].map(|chain| citation.sentence(chain)),
            [Some("Then Céline left."), met, None, met]
        );
        assert!(!citation.text.contains("rained"));
    }

    #[test]
    fn an_endless_sentence_is_cut_between_words() {
        let text = format!("{0}Anna {0}", "слово ".repeat(500));
        let citation = cite(&text, &["Anna"]);
        let quote = citation.sentence(0).unwrap();
        assert!(quote.len() <= 2 * MARGIN + 4 && quote.contains("Anna"));
        assert!(quote.split(' ').all(|word| ["слово", "Anna"].contains(&word)));
    }
}
