//! Tokens, their tags with gender and number, and an approximate dependency tree.

mod linear;
mod parser;
mod tag;
mod tagger;
mod tokens;
mod train;

use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use self::linear::{Features, Linear};
use self::parser::State;
pub use self::tag::{Mark, Pos, Relation, Tag};
use self::tagger::Spelling;
pub use self::tokens::split;
pub use self::train::{accuracy, train};
use super::language::{Key, Language, key, normalise_into};
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "pos", version: 1 };

/// A longer sentence is cut into pieces, so that all work within one is bounded.
const LONGEST_SENTENCE: usize = 160;

#[derive(Serialize, Deserialize)]
pub struct Model<'a> {
    tags: Vec<Tag>,
    #[serde(borrow)]
    tagger: Linear<'a>,
    parser: Linear<'a>,
    labeller: Linear<'a>,
}

impl Model<'_> {
    pub fn built_in(language: Language) -> &'static Model<'static> {
        static ENGLISH: LazyLock<Model> =
            LazyLock::new(|| FORMAT.embedded(include_bytes!("../../../../models/pos-en.bin")));
        static ROMANIAN: LazyLock<Model> =
            LazyLock::new(|| FORMAT.embedded(include_bytes!("../../../../models/pos-ro.bin")));
        match language {
            Language::English => &ENGLISH,
            Language::Romanian => &ROMANIAN,
        }
    }

    /// Tags and parses. The words for which `ends_name` holds are known to be proper nouns.
    pub fn analyse(&self, text: &mut Parsed, ends_name: impl Fn(usize) -> bool) {
        let mut features = Features::default();
        for sentence in &text.sentences {
            let words = &mut text.words[sentence.clone()];
            for index in 0..words.len() {
                tagger::describe(words, index, &mut features);
                let is_name = ends_name(sentence.start + index);
                let allowed = |class: usize| !is_name || self.tags[class].pos == Pos::Proper;
                words[index].tag = self.tags[self.tagger.best(&features, allowed)];
            }
            let mut state = State::new(words);
            while !state.is_done() {
                state.describe(&mut features);
                state.apply(self.parser.best(&features, |step| state.allows(step)));
            }
            for (index, word) in words.iter_mut().enumerate() {
                state.describe_arc(index, &mut features);
                word.relation = Relation::ALL[self.labeller.best(&features, |_| true)].0;
                let governor = sentence.start + state.governors[index];
                word.governor = (governor < sentence.end).then_some(governor);
            }
        }
        text.index_dependents();
    }
}

#[derive(Clone, Default)]
pub struct Word {
    /// Bytes of the document's text.
    pub span: Range<usize>,
    /// Of the normal form.
    pub key: Key,
    pub tag: Tag,
    /// A place among all the words of the document.
    pub governor: Option<usize>,
    pub relation: Relation,
    pub sentence: usize,
    /// The word with all that depends on it.
    pub subtree: Range<usize>,
    normal: Range<usize>,
    spelling: Spelling,
    first_dependent: Option<usize>,
    next_sibling: Option<usize>,
}

/// The words of a document.
#[derive(Default)]
pub struct Parsed {
    pub words: Vec<Word>,
    /// Ranges of `words`, none empty.
    pub sentences: Vec<Range<usize>>,
    normal_forms: String,
}

impl Parsed {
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
                parsed.words.push(Word {
                    span: span.clone(),
                    key: key(normal),
                    sentence: parsed.sentences.len(),
                    subtree: parsed.words.len()..parsed.words.len() + 1,
                    normal: start..start + normal.len(),
                    spelling: Spelling::new(&text[span.clone()], normal),
                    ..Word::default()
                });
            }
            parsed.sentences.push(first..parsed.words.len());
        }
        parsed
    }

    /// Trees are projective, so one pass in each direction finds the ends of all subtrees.
    fn index_dependents(&mut self) {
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
