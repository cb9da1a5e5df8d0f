//! The network, or a user's stored CRF, behind one interface.

use std::path::Path;

use anyhow::{Context, Result};
use coreflow_core::document::Lang;

use crate::found::FoundName;
use crate::letters::{self, Class};
use crate::{crf, network};

/// A longer text is tagged in passages of about this many bytes, which bounds the memory.
const PASSAGE_BYTES: usize = 1 << 16;

pub enum Tagger {
    Network(Box<network::Tagger>),
    Crf(Box<crf::Tagger<'static>>),
}

impl Tagger {
    pub fn built_in() -> Self {
        let tagger = network::Tagger::new(&network::Model::built_in());
        Self::Network(tagger.expect("the built-in model is sound").into())
    }

    /// The model's bytes stay for the life of the process.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let bytes: &[u8] = std::fs::read(path)?.leak();
            Ok(if crf::FORMAT.is_that_of(bytes) {
                Self::Crf(crf::FORMAT.decode(bytes)?)
            } else {
                Self::Network(network::Tagger::new(&network::Model::decode(bytes)?)?.into())
            })
        };
        read().with_context(|| path.display().to_string())
    }

    /// The names in a text, or `None` if this tagger cannot read it.
    pub fn tag(&self, text: &str, lang: Lang, min_score: u8) -> Option<Vec<FoundName>> {
        let classes = || text.chars().map(|letter| letters::classify(letter).class);
        let has = |wanted: &[Class]| classes().any(|class| wanted.contains(&class));
        if !has(&[Class::Upper, Class::Uncased]) && has(&[Class::Lower]) {
            return None;
        }
        let lang = match self {
            // A text may be too short to tell its language by, and still needs its script's rules.
            Self::Network(_) if lang == Lang::UNKNOWN => {
                coreflow_names::vocabulary::main_language(text)
            }
            Self::Network(_) => lang,
            Self::Crf(_) => crf::language_to_read(text, lang)?,
        };
        let (mut names, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let passage = first_passage(&text[start..]);
            let found = match self {
                Self::Network(tagger) => tagger.tag(passage, lang, min_score),
                Self::Crf(tagger) => {
                    tagger.tag(passage, lang).into_iter().map(FoundName::from).collect()
                }
            };
            let shift = |name: FoundName| FoundName {
                span: start + name.span.start..start + name.span.end,
                ..name
            };
            names.extend(found.into_iter().map(shift));
            start += passage.len();
        }
        Some(names)
    }
}

/// It ends after a line, a sentence or a word, whichever is first found in its second half.
fn first_passage(text: &str) -> &str {
    if text.len() <= PASSAGE_BYTES {
        return text;
    }
    let longest = &text[..text.floor_char_boundary(PASSAGE_BYTES)];
    let mut ends =
        ["\n", ". ", "。", " "].into_iter().filter_map(|end| Some(longest.rfind(end)? + end.len()));
    ends.find(|&end| end > PASSAGE_BYTES / 2).map_or(longest, |end| &text[..end])
}
