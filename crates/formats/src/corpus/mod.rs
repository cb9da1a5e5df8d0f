//! The file formats of coreference corpora.
//!
//! CoNLL-2012, CorefUD, MUC and JSON Lines are read into, and written from, one type: `Annotated`.
//! A reader goes on after a broken document, whose place in the list a `Fault` takes.
//! An ACE corpus is a folder, and has a module of its own.

pub mod ace;
mod columns;
mod conll;
mod corefud;
mod entity_table;
mod fault;
mod jsonl;
mod muc;
mod sgml;
mod spans;
mod tokenise;

use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::input::Chainer;

pub use coreflow_core::annotated::{Annotated, Markable, MarkedChain, Token};
pub use entity_table::EntityTable;
pub use fault::{Fault, file_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// JSON Lines, as `run` reads them
    #[value(alias = "json")]
    Jsonl,
    /// CoNLL-2012
    Conll,
    /// CoNLL-U, with mentions in `Entity=`
    #[value(alias = "conllu")]
    Corefud,
    /// MUC-6 and MUC-7 SGML
    Muc,
}

impl Format {
    fn detect(text: &str) -> Option<Self> {
        let first =
            text.lines().map(str::trim).find(|row| !row.is_empty() && !row.starts_with('#'));
        let has_directive = |words| text.lines().any(|row| conll::directive(row, words).is_some());
        let is_mention =
            |(_, piece)| matches!(piece, sgml::SgmlPiece::Tag(tag) if tag.is(&["DOC", "COREF"]));
        if first.is_some_and(|row| row.starts_with('{') || row == "[" || row.starts_with("[{")) {
            Some(Self::Jsonl)
        } else if has_directive("begin document") {
            Some(Self::Conll)
        } else if first.is_none_or(|row| row.starts_with("1\t") || row.split('\t').count() == 10)
            || has_directive("newdoc")
        {
            Some(Self::Corefud)
        } else {
            sgml::scan(text, sgml::TagSyntax::Sgml).any(is_mention).then_some(Self::Muc)
        }
    }

    pub fn parse(self, text: &str, chainer: Chainer) -> Vec<Result<Annotated, Fault>> {
        match self {
            Self::Jsonl => jsonl::read(text, chainer),
            Self::Conll => conll::read(text),
            Self::Corefud => corefud::read(text),
            Self::Muc => muc::read(text),
        }
    }
}

/// All the documents of a file in any of the formats, or its first fault.
pub fn read(path: &Path, chainer: Chainer) -> Result<Vec<Annotated>> {
    read_each(path, None, chainer)?.into_iter().collect()
}

/// Each document of a file, or of stdin for `-`. Without a `format`, the content tells it.
pub fn read_each(
    path: &Path,
    format: Option<Format>,
    chainer: Chainer,
) -> Result<Vec<Result<Annotated>>> {
    let text = read_text(path)?;
    let format = format.or_else(|| Format::detect(&text)).with_context(|| {
        format!("{}: not CoNLL-2012, CorefUD, MUC or JSON Lines", file_name(path))
    })?;
    let documents = format.parse(&text, chainer).into_iter();
    Ok(documents.map(|document| document.map_err(|fault| fault.in_file(path))).collect())
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
    } else {
        bytes = std::fs::read(path).with_context(|| format!("cannot read {}", file_name(path)))?;
    }
    // A carriage return alone ends a line too. One byte for another keeps ACE's offsets.
    for at in 0..bytes.len() {
        if bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
            bytes[at] = b'\n';
        }
    }
    let mut text = String::from_utf8(bytes).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        Fault::new(line, "not UTF-8 text; save it as UTF-8").in_file(path)
    })?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn line_at(bytes: &[u8], place: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..place.min(bytes.len())]).count()
}

/// Writes the documents of one file.
pub struct Writer {
    format: Format,
    chains: usize,
}

impl Writer {
    pub fn new(format: Format) -> Self {
        Self { format, chains: 0 }
    }

    /// Returns how many mentions were left out because the format cannot hold them.
    pub fn write(&mut self, document: &Annotated, out: &mut dyn Write) -> Result<usize> {
        let earlier_chains = self.chains;
        self.chains += document.chains.len();
        Ok(match self.format {
            Format::Jsonl => jsonl::write(document, out)?,
            Format::Conll => conll::write(document, out)?,
            Format::Corefud => corefud::write(document, earlier_chains, out)?,
            Format::Muc => muc::write(document, out)?,
        })
    }
}
