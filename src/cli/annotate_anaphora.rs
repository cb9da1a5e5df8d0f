//! The options of `coreflow annotate` for pronouns and noun phrases, and its way with corpora.

use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Outcome;
use coreflow_anaphora::{self as anaphora, Discourse, Extent, Heuristics, Reason, Resolver};
use coreflow_annotate::Annotator;
use coreflow_annotate::chain_names;
use coreflow_core::document::{Document, Lang};
use coreflow_formats::corpus::{self, Annotated, Format, Writer};
use coreflow_formats::input::{self, OffsetUnit, Ruler};

const HEADING: &str = "Pronouns and noun phrases (English and Romanian)";

#[derive(clap::Args)]
pub struct AnaphoraArgs {
    /// Leave them out
    #[arg(long, help_heading = HEADING, conflicts_with_all = ["parallel", "links", "phrases", "heuristics", "corpus", "extend"])]
    names_only: bool,
    /// Resolve the documents of each `pair` together; from the first of them on, output waits for the end of the input
    #[arg(long, help_heading = HEADING)]
    pub parallel: bool,
    /// Add them to supplied chains too
    #[arg(long, help_heading = HEADING)]
    pub extend: bool,
    /// Add a `links` field that names the heuristic behind each link
    #[arg(long, help_heading = HEADING)]
    pub links: bool,
    /// Mark whole noun phrases, not their heads, and leave out chains of one mention
    #[arg(long, help_heading = HEADING)]
    phrases: bool,
    /// Heuristics in place of the dataflow's, as `train heuristics` writes them
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    heuristics: Option<PathBuf>,
    /// Take the files as a corpus, keep its tokens, and print it with new chains of whole phrases
    #[arg(long, help_heading = HEADING, value_enum, ignore_case = true, value_name = "FORMAT", conflicts_with_all = ["parallel", "links", "extend"])]
    pub corpus: Option<Format>,
}

impl AnaphoraArgs {
    pub fn resolver(&self, annotator: &Annotator) -> Result<Option<Resolver>> {
        let extent =
            if self.phrases || self.corpus.is_some() { Extent::Phrases } else { Extent::Heads };
        let heuristics = || {
            self.heuristics.as_deref().map_or_else(|| Ok(annotator.heuristics()), Heuristics::read)
        };
        (!self.names_only).then(|| Ok(Resolver::new(heuristics()?, extent))).transpose()
    }
}

/// A document's line, with a last field `links`.
pub fn json_with_links(document: &Document, reasons: &[Reason]) -> String {
    let ruler = Ruler::new(&document.text, OffsetUnit::CodePoints);
    let mention = |span: &Range<usize>| json!({"start": ruler.offset(span.start), "end": ruler.offset(span.end), "text": document.text[span.clone()]});
    let link = |reason: &Reason| json!({"anaphor": mention(&reason.anaphor), "antecedent": mention(&reason.antecedent), "heuristic": reason.heuristic});
    let mut line = input::to_json(document);
    line.pop();
    format!("{line},\"links\":{}}}", reasons.iter().map(link).collect::<serde_json::Value>())
}

/// A corpus's document with our own names and tags in place of its chains.
pub fn read_afresh(
    annotator: &Annotator,
    marked: &Annotated,
    lang: Option<Lang>,
) -> (Document, Option<Discourse>) {
    let mut document = Document {
        id: marked.id.clone(),
        lang: marked.lang.or(lang),
        text: marked.text.clone(),
        ..Document::default()
    };
    annotator.find_names(&mut document);
    let discourse = anaphora::read_tokens(&document, marked);
    (document, discourse)
}

pub fn annotate_corpus(
    files: &[PathBuf],
    format: Format,
    lang: Option<Lang>,
    annotator: &Annotator,
    resolver: &Resolver,
) -> Result<Outcome> {
    let (mut out, mut writer) = (BufWriter::new(io::stdout().lock()), Writer::new(format));
    let mut outcome = Outcome::Complete;
    let stdin = [PathBuf::from("-")];
    for path in if files.is_empty() { &stdin } else { files } {
        for marked in corpus::read_each(path, None, chain_names)? {
            let Ok(marked) = marked.inspect_err(|fault| eprintln!("{fault:#}")) else {
                outcome = Outcome::Rejected;
                continue;
            };
            let (mut document, discourse) = read_afresh(annotator, &marked, lang);
            match discourse {
                Some(discourse) => drop(resolver.resolve(&mut document, &discourse)),
                None => eprintln!(
                    "warning: {:?} is in neither English nor Romanian, so it has names only",
                    marked.id
                ),
            }
            writer.write(
                &Annotated { chains: Annotated::from(&document).chains, ..marked },
                &mut out,
            )?;
        }
    }
    out.flush()?;
    Ok(outcome)
}
