//! Context mapping (§3.2): the sentences that hold a chain's mentions, as words that mean the
//! same in every language.

use std::path::Path;

use anyhow::Result;
use hashbrown::HashMap;

use super::settings::{ContextMapping, Settings, UnknownWords};
use super::translation::{self, EnglishLine, Untranslatable};
use super::translator::Translator;
use crate::topics::TopicModel;
use coreflow_core::document::{Chain, Document, Lang};
use coreflow_core::text;
use coreflow_lexicon::{Lexicon, Term, stem_of};

/// Of a longer sentence, only this many words around the mention are its context.
const MOST_WORDS: usize = 200;

/// A lexicon's term, or a topic's number.
pub type WordKey = u32;

/// Each word with its count, sorted.
pub type Context = Box<[(WordKey, u32)]>;

pub enum ContextMapper {
    None,
    Words,
    Translation(Option<Translator>),
    Lexicon(Lexicon),
    Topics(TopicModel),
}

impl ContextMapper {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(match settings.context {
            ContextMapping::None => Self::None,
            ContextMapping::Words => Self::Words,
            ContextMapping::Lexicon => {
                Self::Lexicon(Lexicon::open(&settings.lexicon, Path::new(""))?)
            }
            ContextMapping::Translation => {
                Self::Translation(settings.translator.clone().map(Translator::new))
            }
            ContextMapping::Topics => {
                let own = settings.topics.as_deref().map(TopicModel::read).transpose()?;
                Self::Topics(own.unwrap_or_else(TopicModel::shipped))
            }
        })
    }

    pub fn gap(&self, document: &Document) -> Option<String> {
        let lang = document.lang.unwrap_or(Lang::UNKNOWN);
        match self {
            Self::Translation(None) if lang != Lang::ENGLISH && document.translation.is_none() => {
                Some(format!(
                    "a document in {lang} has no translation, and the dataflow names no translator: \
                     such documents keep their own words"
                ))
            }
            Self::Topics(model) if !model.languages().any(|known| known == lang) => Some(format!(
                "the topic model does not cover the language {lang}: its documents have no context"
            )),
            _ => None,
        }
    }

    pub fn map(
        &self,
        document: &Document,
        unknown: UnknownWords,
    ) -> Result<Option<MappedText>, Untranslatable> {
        let (text, lang) = (document.text.as_str(), document.lang.unwrap_or(Lang::UNKNOWN));
        let own_words = || MappedText::by_sentence(text, stems(text, lang));
        Ok(Some(match self {
            Self::None => return Ok(None),
            Self::Words => own_words(),
            Self::Translation(_) if lang == Lang::ENGLISH => own_words(),
            Self::Translation(translator) => {
                match translation::english_lines(document, translator.as_ref())? {
                    Some(lines) => MappedText::translated(text, &lines),
                    None => own_words(),
                }
            }
            Self::Lexicon(lexicon) => {
                let mut words = Vec::new();
                lexicon.map(text, lang, |word| {
                    if word.is_listed || unknown == UnknownWords::Sound || lang == Lang::ENGLISH {
                        words.push((word.span.start, word.term.0));
                    }
                });
                MappedText::by_sentence(text, words.into_iter())
            }
            Self::Topics(model) => {
                let words = model.best_topics(text, lang).into_iter().filter_map(|word| {
                    let sound =
                        || (unknown == UnknownWords::Sound).then(|| Term::of_sound(&word.stem).0);
                    Some((word.start, word.topic.map(WordKey::from).or_else(sound)?))
                });
                MappedText::by_sentence(text, words)
            }
        }))
    }
}

/// Each word's byte offset and stem (§A.2).
fn stems(text: &str, lang: Lang) -> impl Iterator<Item = (usize, WordKey)> {
    text::words(text).map(move |word| (word.start, Term::of_stem(&stem_of(word.text, lang)).0))
}

/// A document's mapped words, each at a byte offset of the original text.
#[derive(Default)]
pub struct MappedText {
    words: Vec<(usize, WordKey)>,
    sentence_starts: Vec<usize>,
}

impl MappedText {
    fn by_sentence(text: &str, words: impl Iterator<Item = (usize, WordKey)>) -> Self {
        let sentence_starts = text::sentences(text).map(|sentence| sentence.start).collect();
        Self { words: words.collect(), sentence_starts }
    }

    /// Where a line and its translation have as many sentences they pair off; elsewhere the line
    /// counts as one sentence.
    fn translated(text: &str, english: &[EnglishLine]) -> Self {
        let mut mapped = Self::default();
        for (line, translation) in english {
            let mut sources: Vec<_> = text::sentences(&text[line.clone()]).collect();
            let mut targets: Vec<_> = text::sentences(translation).collect();
            if sources.len() != targets.len() {
                sources.splice(.., std::iter::once(0..line.len()));
                targets.splice(.., std::iter::once(0..translation.len()));
            }
            for (source, target) in sources.into_iter().zip(targets) {
                let start = line.start + source.start;
                mapped.sentence_starts.push(start);
                let words = stems(&translation[target.clone()], Lang::ENGLISH);
                let in_source = |offset: usize| start + offset * source.len() / target.len();
                mapped.words.extend(words.map(|(offset, word)| (in_source(offset), word)));
            }
        }
        mapped
    }

    /// The sentence of each mention, so that one with two mentions counts twice (§3.3).
    pub fn context_of(&self, chain: &Chain) -> Context {
        let mut counts = HashMap::<WordKey, u32>::new();
        for span in chain.mentions.iter().filter_map(|mention| mention.span.as_ref()) {
            for (_, word) in self.sentence_around(span.start) {
                *counts.entry(*word).or_default() += 1;
            }
        }
        let mut context: Context = counts.into_iter().collect();
        context.sort_unstable();
        context
    }

    fn sentence_around(&self, offset: usize) -> &[(usize, WordKey)] {
        let word_at = |offset: usize| self.words.partition_point(|(start, _)| *start < offset);
        let next = self.sentence_starts.partition_point(|&start| start <= offset);
        let first = next.checked_sub(1).map_or(0, |own| word_at(self.sentence_starts[own]));
        let end = self.sentence_starts.get(next).map_or(self.words.len(), |&start| word_at(start));
        let latest = end.saturating_sub(MOST_WORDS);
        let first = word_at(offset).saturating_sub(MOST_WORDS / 2).min(latest).max(first);
        &self.words[first..end.min(first + MOST_WORDS)]
    }
}
