//! The files that training reads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use coreflow_annotate::crf::lexicon::Hint;
use coreflow_annotate::crf::tags::Kind;
use coreflow_core::document::Lang;
use coreflow_core::table::Table;

/// Labelled files rarely mark their documents, so this many sentences stand in for one.
const SENTENCES_A_PASSAGE: usize = 20;

/// Labelled text, a sentence a line.
pub struct Passage {
    pub lang: Lang,
    pub text: String,
    /// Ranges of bytes.
    pub names: Vec<(Range<usize>, Kind)>,
}

/// A row of a dictionary or name list.
pub struct Translation {
    pub lang: Lang,
    pub source: String,
    pub english: String,
    pub kind: Option<Kind>,
}

/// One text in several languages, line for line.
#[derive(Deserialize)]
pub struct Tuple {
    pub texts: BTreeMap<String, String>,
}

pub fn read_text(path: &Path) -> Result<String> {
    let text =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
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

/// Reads a token a line, with its BIO tag in the last column, and blank lines between sentences.
pub fn read_labelled(path: &Path) -> Result<Vec<Passage>> {
    let lang = lang_of(path)?;
    let mut passages: Vec<Passage> = Vec::new();
    let mut sentences = 0;
    let (mut last_token, mut open) = (None, None);
    for (number, line) in (1..).zip(read_text(path)?.lines()) {
        let mut fields = line.split_ascii_whitespace();
        let (token, tag) = match (fields.next(), fields.next_back()) {
            (None | Some("-DOCSTART-"), _) => {
                (last_token, open) = (None, None);
                continue;
            }
            (Some(token), Some(tag)) => (token, tag),
            (Some(_), None) => bail!("{}:{number}: expected a token and its tag", path.display()),
        };
        let (continues, kind) = match tag.split_once('-') {
            Some((part @ ("B" | "I" | "b" | "i"), label)) => {
                (part.eq_ignore_ascii_case("I"), Kind::parse(label))
            }
            None if tag.eq_ignore_ascii_case("O") => (false, None),
            _ => bail!("{}:{number}: {tag:?} is not O, B-TYPE or I-TYPE", path.display()),
        };
        if last_token.is_none() {
            if sentences % SENTENCES_A_PASSAGE == 0 {
                passages.push(Passage { lang, text: String::new(), names: Vec::new() });
            }
            sentences += 1;
        }
        let Some(Passage { text, names, .. }) = passages.last_mut() else { continue };
        text.push_str(last_token.map_or("\n", |last| gap(last, token, lang)));
        let start = text.len();
        text.push_str(token);
        match (kind, names.last_mut()) {
            (Some(_), Some((name, _))) if continues && open == kind => name.end = text.len(),
            (Some(kind), _) => names.push((start..text.len(), kind)),
            (None, _) => {}
        }
        (last_token, open) = (Some(token), kind);
    }
    let has_names = passages.iter().any(|passage| !passage.names.is_empty());
    ensure!(has_names, "{}: no token is tagged PER, ORG or LOC", path.display());
    Ok(passages)
}

/// What stood between two tokens before the text was split, as far as the tagger can tell apart.
fn gap(last: &str, next: &str, lang: Lang) -> &'static str {
    let is_hyphen = |token: &str| token == "-" && lang == Lang::ENGLISH;
    let is_suffix = next.len() > 1 && next.starts_with(['\'', '’', '-']) || next == "n't";
    let is_prefix = last.len() > 1 && last.ends_with('-');
    if is_suffix || is_prefix || is_hyphen(last) || is_hyphen(next) { "" } else { " " }
}

/// Reads a table whose first column, named `source_column`, is in the language of the file's name.
pub fn read_translations(path: &Path, source_column: &str) -> Result<Vec<Translation>> {
    let lang = lang_of(path)?;
    let table = Table::open(path, &[source_column, "english"])?;
    let (source, english) = (table.column(source_column)?, table.column("english")?);
    let kind = table.optional_column("type");
    let read = |row: coreflow_core::table::Row| Translation {
        lang,
        source: row.get(source).to_owned(),
        english: row.get(english).to_owned(),
        kind: kind.and_then(|column| Kind::parse(row.get(column))),
    };
    table.map(|row| row.map(read)).collect()
}

/// Reads a table of words and how much, in tenths, each is like each kind of name.
pub fn read_hints(path: &Path) -> Result<Vec<(String, Hint)>> {
    let mut table = Table::open(path, &["word", "per", "org", "loc"])?;
    let word = table.column("word")?;
    let kinds = [table.column("per")?, table.column("org")?, table.column("loc")?];
    let mut hints = Vec::new();
    while let Some(row) = table.next().transpose()? {
        let mut hint = Hint::default();
        for (level, column) in hint.0.iter_mut().zip(kinds) {
            let tenths = row.get(column).parse::<u8>().ok().filter(|tenths| *tenths <= 9);
            *level = 1 + tenths.ok_or_else(|| table.error(&row, "expected a score from 0 to 9"))?;
        }
        hints.push((row.get(word).to_owned(), hint));
    }
    Ok(hints)
}

pub fn read_tuples(path: &Path) -> Result<Vec<Tuple>> {
    let text = read_text(path)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let parse = |(number, line)| {
        serde_json::from_str(line).with_context(|| format!("{}:{number}", path.display()))
    };
    lines.map(parse).collect()
}
