//! What CoNLL-2012 and CorefUD share: a token a line, and mentions as brackets around tokens.

use std::collections::HashMap;
use std::ops::Range;

use super::spans::{self, MAX_NESTING};
use super::{Annotated, Fault, Markable, MarkedChain, Token};

/// One bracket of `(1(2)`. The label is the chain's id, and in CorefUD more fields after it.
#[derive(Debug, PartialEq)]
pub struct Bracket<'a> {
    pub label: &'a str,
    pub opens: bool,
    pub closes: bool,
}

pub fn brackets(field: &str) -> Result<Vec<Bracket<'_>>, String> {
    let mut found = Vec::new();
    for mut rest in field.split('|') {
        while !rest.is_empty() {
            let opens = rest.starts_with('(');
            rest = &rest[usize::from(opens)..];
            let (label, after) = rest.split_at(rest.find(['(', ')']).unwrap_or(rest.len()));
            let closes = after.starts_with(')');
            if label.is_empty() || !(opens || closes) {
                return Err(format!("{field:?} is not mention brackets, such as (1, 1) or (1)"));
            }
            found.push(Bracket { label, opens, closes });
            rest = &after[usize::from(closes)..];
        }
    }
    Ok(found)
}

/// A column's value, unless it is a placeholder.
pub fn filled(field: &str) -> Option<String> {
    (!matches!(field, "" | "_" | "-")).then(|| field.to_owned())
}

/// A document that is being read. Its text gets a line for each sentence.
#[derive(Default)]
pub struct DocumentBuilder {
    document: Annotated,
    sentence: Vec<Token>,
    token_spans: Vec<Range<usize>>,
    separator: &'static str,
    chain_numbers: HashMap<String, usize>,
    open: Vec<Opening>,
}

pub struct Opening {
    pub chain: usize,
    pub line: usize,
    pub first_token: usize,
    /// Counts the mention's tokens from 1.
    pub head: Option<usize>,
    pub mention: Markable,
}

impl DocumentBuilder {
    pub fn new(id: String) -> Self {
        Self { document: Annotated { id, ..Annotated::default() }, ..Self::default() }
    }

    pub fn token_count(&self) -> usize {
        self.token_spans.len()
    }

    pub fn sentence_length(&self) -> usize {
        self.sentence.len()
    }

    pub fn push(&mut self, form: &str, tags: Token, space_after: bool) {
        let text = &mut self.document.text;
        text.push_str(self.separator);
        let span = text.len()..text.len() + form.len();
        text.push_str(form);
        self.separator = if space_after { " " } else { "" };
        self.token_spans.push(span.clone());
        self.sentence.push(Token { span, ..tags });
    }

    pub fn end_sentence(&mut self) {
        if !self.sentence.is_empty() {
            self.document.sentences.push(std::mem::take(&mut self.sentence));
            self.separator = "\n";
        }
    }

    pub fn chain(&mut self, number: usize) -> &mut MarkedChain {
        &mut self.document.chains[number]
    }

    /// Starts a mention at the token with that number, which may be yet to come.
    pub fn open(
        &mut self,
        id: &str,
        first_token: usize,
        line: usize,
    ) -> Result<&mut Opening, String> {
        if self.open.len() == MAX_NESTING {
            return Err(format!("more than {MAX_NESTING} mentions are open at once"));
        }
        let chains = &mut self.document.chains;
        let chain = *self.chain_numbers.entry(id.to_owned()).or_insert_with(|| {
            chains.push(MarkedChain { id: id.to_owned(), ..MarkedChain::default() });
            chains.len() - 1
        });
        let mention = Markable::default();
        Ok(self.open.push_mut(Opening { chain, line, first_token, head: None, mention }))
    }

    /// Ends the chain's innermost mention at the latest token. One without tokens is left out.
    pub fn close(&mut self, id: &str) -> Result<(), String> {
        let chain = self.chain_numbers.get(id);
        let innermost = self.open.iter().rposition(|opening| Some(&opening.chain) == chain);
        let innermost =
            innermost.ok_or_else(|| format!("chain {id:?} closes here but is not open"))?;
        let Opening { chain, first_token, head, mut mention, .. } = self.open.remove(innermost);
        let tokens = &self.token_spans[first_token..];
        if let Some((first, last)) = tokens.first().zip(tokens.last()) {
            mention.span = first.start..last.end;
            mention.minimal.extend(head.and_then(|head| tokens.get(head.checked_sub(1)?).cloned()));
            self.document.chains[chain].mentions.push(mention);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Annotated, Fault> {
        if let Some(opening) = self.open.first() {
            let id = &self.document.chains[opening.chain].id;
            return Err(Fault::new(
                opening.line,
                format!("chain {id:?} opens here and never closes"),
            ));
        }
        self.end_sentence();
        self.document.chains.retain(|chain| !chain.mentions.is_empty());
        for chain in &mut self.document.chains {
            chain.mentions.sort_by_key(|mention| (mention.span.start, mention.span.end));
        }
        Ok(self.document)
    }
}

/// A bracket to be written.
pub struct WrittenBracket<'a> {
    pub chain: usize,
    pub mention: &'a Markable,
    /// Counts the mention's tokens from 1.
    pub head: Option<usize>,
    pub opens: bool,
    pub closes: bool,
}

/// Each token's brackets in writing order, and how many mentions brackets cannot express: those
/// without a token, and those that cross another of their own chain.
pub fn marks<'a>(
    document: &'a Annotated,
    sentences: &[Vec<Token>],
) -> (Vec<Vec<WrittenBracket<'a>>>, usize) {
    let tokens: Vec<_> = sentences.iter().flatten().map(|token| &token.span).collect();
    let covered = |span: &Range<usize>| {
        let first = tokens.partition_point(|token| token.end <= span.start);
        first..tokens.partition_point(|token| token.start < span.end)
    };
    let (mut placed, mut left_out) = (Vec::new(), 0);
    for (number, chain) in document.chains.iter().enumerate() {
        let spans =
            chain.mentions.iter().map(|mention| (covered(&mention.span), (number, mention)));
        let nested = spans::nested(spans.collect());
        left_out += chain.mentions.len() - nested.len();
        placed.extend(nested);
    }
    placed.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));

    let mut marks: Vec<Vec<WrittenBracket>> = tokens.iter().map(|_| Vec::new()).collect();
    for (span, (chain, mention)) in placed {
        let head =
            mention.minimal.first().map(|minimal| covered(minimal).end.saturating_sub(span.start));
        marks[span.start].push(WrittenBracket {
            chain,
            mention,
            head,
            opens: true,
            closes: span.len() == 1,
        });
        if span.len() > 1 {
            // Closing brackets go first, or `(1` and `2)` would read as `(12)`.
            marks[span.end - 1]
                .insert(0, WrittenBracket { chain, mention, head, opens: false, closes: true });
        }
    }
    (marks, left_out)
}
