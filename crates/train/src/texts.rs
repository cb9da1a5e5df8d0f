//! Training text: JSON Lines of parallel tuples or of feed documents.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use serde::Deserialize;

use coreflow_core::document::Lang;
use coreflow_core::language_tag::parse_language;

#[derive(Deserialize)]
struct TextsLine {
    texts: Option<BTreeMap<String, String>>,
    lang: Option<String>,
    text: Option<String>,
}

/// Gives `take` the texts of each line by language: `{"texts": {LANG: TEXT}}` or `{"lang", "text"}`.
/// `reject` is given each line that is bad, or that `take` refuses.
pub fn read_texts(
    path: &Path,
    take: &mut dyn FnMut(&BTreeMap<Lang, String>) -> Result<()>,
    reject: &mut dyn FnMut(Error),
) -> Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let lines = BufReader::new(File::open(path).with_context(unreadable)?).split(b'\n');
    for (line, number) in lines.zip(1..) {
        let line = line.with_context(unreadable)?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if !line.is_empty()
            && let Err(cause) = parse(line).and_then(|texts| take(&texts))
        {
            reject(cause.context(format!("{}:{number}", path.display())));
        }
    }
    Ok(())
}

fn parse(line: &[u8]) -> Result<BTreeMap<Lang, String>> {
    let texts = match serde_json::from_slice(line)? {
        TextsLine { texts: Some(texts), .. } => texts,
        TextsLine { lang: Some(lang), text: Some(text), .. } => [(lang, text)].into(),
        _ => bail!("neither \"texts\", nor \"lang\" with \"text\""),
    };
    texts.into_iter().map(|(code, text)| Ok((language(&code)?, text))).collect()
}

fn language(code: &str) -> Result<Lang> {
    parse_language(code).with_context(|| format!("{code:?} is not a language code"))
}
