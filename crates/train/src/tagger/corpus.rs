//! Labelled text: documents with chains, or CoNLL's columns put back together as running text.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail};
use coreflow_annotate::identify_language;
use coreflow_annotate::network::NameType;
use coreflow_core::document::{Document, EntityType, Lang, MentionKind};

/// A token that stands for a space, in files whose other tokens have none between them.
const SPACE: &str = "▁";
const UNSPACED: [&str; 6] = ["ja", "km", "lo", "my", "th", "zh"];

pub struct Corpus {
    pub(super) passages: Vec<Passage>,
}

/// A sentence or a document. Its ranges are of bytes.
pub(super) struct Passage {
    pub lang: Lang,
    pub text: String,
    pub names: Vec<(Range<usize>, NameType)>,
    /// Names of other types, such as products and papers, which may or may not be taken for a body's.
    pub others: Vec<Range<usize>>,
}

impl Corpus {
    pub fn from_documents(documents: impl Iterator<Item = Document>) -> Self {
        let passage = |Document { lang, text, chains, .. }| {
            let (mut names, mut others) = (Vec::new(), Vec::new());
            for chain in chains? {
                let mentions = chain.mentions.into_iter().filter(|it| it.kind == MentionKind::Name);
                let spans = mentions.filter_map(|mention| mention.span);
                match NameType::of(&chain.entity_type) {
                    Some(name_type) => names.extend(spans.map(|span| (span, name_type))),
                    None => others.extend(spans),
                }
            }
            // Of two nested names, the outer one comes last and so labels their words.
            names.sort_by_key(|(span, _)| span.len());
            let lang = lang.unwrap_or_else(|| identify_language(&text));
            Some(Passage { lang, text, names, others })
        };
        Self { passages: documents.filter_map(passage).collect() }
    }

    /// Reads a token a line, with its BIO tag in the last column, and blank lines between sentences.
    pub fn read_conll(path: &Path) -> Result<Self> {
        let lang = lang_of(path)?;
        let file = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_unspaced = UNSPACED.map(Lang::from_code).contains(&Some(lang))
            || file.lines().any(|line| line.split_ascii_whitespace().next() == Some(SPACE));
        let mut passages: Vec<Passage> = Vec::new();
        let (mut last_token, mut open) = (None, None);
        for (number, line) in (1..).zip(file.trim_start_matches('\u{feff}').lines()) {
            let at = || format!("{}:{number}", path.display());
            let mut fields = line.split_ascii_whitespace();
            let (token, tag) = match (fields.next(), fields.next_back()) {
                (None | Some("-DOCSTART-"), _) => {
                    (last_token, open) = (None, None);
                    continue;
                }
                (Some(token), Some(tag)) => (token, tag),
                (Some(_), None) => bail!("{}: expected a token and its tag", at()),
            };
            let (continues, name_type) = match tag.split_once('-') {
                Some((part @ ("B" | "I" | "b" | "i"), label)) => {
                    (part.eq_ignore_ascii_case("I"), name_type(label))
                }
                None if tag.eq_ignore_ascii_case("O") => (false, None),
                _ => bail!("{}: {tag:?} is not O, B-TYPE or I-TYPE", at()),
            };
            if last_token.is_none() {
                passages.push(Passage {
                    lang,
                    text: String::new(),
                    names: Vec::new(),
                    others: Vec::new(),
                });
            }
            let Some(Passage { text, names, .. }) = passages.last_mut() else { continue };
            if last_token.is_some_and(|last| !is_unspaced && is_spaced(last, token)) {
                text.push(' ');
            }
            let start = text.len();
            text.push_str(&token.replace(SPACE, " "));
            match (name_type, names.last_mut()) {
                (Some(_), Some((name, _))) if continues && open == name_type => {
                    name.end = text.len()
                }
                (Some(name_type), _) => names.push((start..text.len(), name_type)),
                (None, _) => {}
            }
            (last_token, open) = (Some(token), name_type);
        }
        Ok(Self { passages })
    }

    /// A file without any name of a type is taken to leave that type unmarked.
    pub fn marks(&self, name_type: NameType) -> bool {
        self.passages.iter().flat_map(|passage| &passage.names).any(|name| name.1 == name_type)
    }
}

fn read_text(path: &Path) -> std::io::Result<String> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return std::fs::read_to_string(path);
    }
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(std::fs::File::open(path)?).read_to_string(&mut text)?;
    Ok(text)
}

/// The language that a file's name starts with.
fn lang_of(path: &Path) -> Result<Lang> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split(['-', '_', '.']).next().and_then(Lang::from_code).with_context(|| {
        format!(
            "{}: the file's name must start with its language, as en-train.conll does",
            path.display()
        )
    })
}

/// OntoNotes calls states and towns GPE.
fn name_type(label: &str) -> Option<NameType> {
    NameType::of(&EntityType::parse(if label == "GPE" { "LOC" } else { label }))
}

/// Whether a space stood between two tokens before the text was split.
fn is_spaced(last: &str, next: &str) -> bool {
    let is_suffix = next.len() > 1 && next.starts_with(['\'', '’', '-']) || next == "n't";
    let is_prefix = last.len() > 1 && last.ends_with('-');
    !is_suffix && !is_prefix
}
