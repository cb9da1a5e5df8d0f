//! A document in English, for Model 1: from its `translation` field, or else from the translator.

use std::ops::Range;

use super::translator::{Translator, TranslatorError};
use coreflow_core::document::{Document, Lang};

#[derive(Debug, thiserror::Error)]
pub enum Untranslatable {
    #[error(
        "the text has {text} lines and the translation {translation}, but they must agree line for \
         line (blank lines aside)"
    )]
    LineCounts { text: usize, translation: usize },
    #[error(transparent)]
    Translator(#[from] TranslatorError),
}

impl Untranslatable {
    /// Whether there is no point in trying further documents.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Translator(error) if error.is_fatal())
    }
}

/// The bytes of a line of the text, and that line in English.
pub type EnglishLine = (Range<usize>, String);

/// `None` if the document brings no translation and there is no translator.
pub fn english_lines(
    document: &Document,
    translator: Option<&Translator>,
) -> Result<Option<Vec<EnglishLine>>, Untranslatable> {
    let text = document.text.as_str();
    let is_filled = |line: &Range<usize>| !text[line.clone()].trim().is_empty();
    let filled: Vec<_> = lines(text).filter(is_filled).collect();
    let english: Vec<String> = match (&document.translation, translator) {
        _ if filled.is_empty() => Vec::new(),
        (Some(translation), _) => {
            let given = lines(translation).map(|line| &translation[line]);
            if given.clone().count() == lines(text).count() {
                let pairs = lines(text).zip(given).filter(|(line, _)| is_filled(line));
                pairs.map(|(_, english)| english.to_owned()).collect()
            } else {
                given.filter(|line| !line.trim().is_empty()).map(str::to_owned).collect()
            }
        }
        (None, Some(translator)) => {
            let sources: Vec<_> = filled.iter().map(|line| &text[line.clone()]).collect();
            translator.translate(document.lang.unwrap_or(Lang::UNKNOWN), &sources)?
        }
        (None, None) => return Ok(None),
    };
    if english.len() != filled.len() {
        return Err(Untranslatable::LineCounts { text: filled.len(), translation: english.len() });
    }
    Ok(Some(filled.into_iter().zip(english).collect()))
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    text.trim_end().split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}
