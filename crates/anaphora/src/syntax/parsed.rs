//! The words of a document, with their tags and dependency tree.

use std::ops::Range;

use super::spelling::WordShape;
use super::tag::{PosTag, Relation};
use crate::language::{WordHash, normalise_into, word_hash};

/// A longer sentence is cut into pieces, so that all work within one is bounded.
pub const LONGEST_SENTENCE: usize = 160;

#[derive(Clone, Default)]
pub struct ParsedWord {
    /// Bytes of the document's text.
    pub span: Range<usize>,
    /// The hash of its normal form.
    pub hash: WordHash,
    pub tag: PosTag,
    /// A place among all the words of the document.
    pub governor: Option<usize>,
    pub relation: Relation,
    pub sentence: usize,
    /// The word with all that depends on it.
    pub subtree: Range<usize>,
    normal: Range<usize>,
    pub(super) spelling: WordShape,
    first_dependent: Option<usize>,
    next_sibling: Option<usize>,
}

/// The words of a document.
#[derive(Default)]
pub struct ParsedText {
    pub words: Vec<ParsedWord>,
    /// Ranges of `words`, none empty.
    pub sentences: Vec<Range<usize>>,
    normal_forms: String,
}

impl ParsedText {
    /// Words that are yet to be analysed.
    pub fn new(text: &str, sentences: &[Vec<Range<usize>>]) -> Self {
        let mut parsed = Self::default();
        parsed.words.reserve(sentences.iter().map(Vec::len).sum());
        for tokens in sentences.iter().flat_map(|tokens| tokens.chunks(LONGEST_SENTENCE)) {
            let first = parsed.words.len();
            for span in tokens {
                let start = parsed.normal_forms.len();
                normalise_into(&text[span.clone()], &mut parsed.normal_forms);
                let normal = &parsed.normal_forms[start..];
                parsed.words.push(ParsedWord {
                    span: span.clone(),
                    hash: word_hash(normal),
                    sentence: parsed.sentences.len(),
                    subtree: parsed.words.len()..parsed.words.len() + 1,
                    normal: start..start + normal.len(),
                    spelling: WordShape::new(&text[span.clone()], normal),
                    ..ParsedWord::default()
                });
            }
            parsed.sentences.push(first..parsed.words.len());
        }
        parsed
    }

    /// Trees are projective, so one pass in each direction finds the ends of all subtrees.
    pub(super) fn index_dependents(&mut self) {
        for index in 0..self.words.len() {
            let start = self.words[index].subtree.start;
            if let Some(governor) = self.words[index].governor {
                self.words[governor].subtree.start = self.words[governor].subtree.start.min(start);
            }
        }
        for index in (0..self.words.len()).rev() {
            if let Some(governor) = self.words[index].governor {
                let end = self.words[index].subtree.end;
                self.words[governor].subtree.end = self.words[governor].subtree.end.max(end);
                self.words[index].next_sibling =
                    self.words[governor].first_dependent.replace(index);
            }
        }
    }

    /// The word in lower case.
    pub fn normal(&self, word: usize) -> &str {
        &self.normal_forms[self.words[word].normal.clone()]
    }

    /// From left to right.
    pub fn dependents(&self, word: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.words[word].first_dependent, |&last| {
            self.words[last].next_sibling
        })
    }

    pub fn dependent(&self, word: usize, relation: Relation) -> Option<usize> {
        self.dependents(word).find(|&dependent| self.words[dependent].relation == relation)
    }

    /// The word's governor, that one's governor, and so on.
    pub fn ancestors(&self, word: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.words[word].governor, |&last| self.words[last].governor)
    }

    /// The words that overlap some bytes of the text.
    pub fn words_in(&self, span: &Range<usize>) -> Range<usize> {
        let first = self.words.partition_point(|word| word.span.end <= span.start);
        first..self.words.partition_point(|word| word.span.start < span.end).max(first)
    }

    /// The bytes that some words cover.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }
}
