//! `coreflow train tagger`: adapts the built-in name tagger to labelled text.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use coreflow_annotate::network::{FORMAT, NameType};
use coreflow_core::files::check_writable;
use coreflow_train::tagger::{Corpus, train};

use super::Outcome;
use super::gold::read_documents;

#[derive(clap::Args)]
pub struct Args {
    /// Text to adapt the network to. A .jsonl file has documents with chains. Any other has a token
    /// and its BIO tag a line, and its name starts with its language, as he-train.conll does
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "held_out")]
    labelled: Vec<PathBuf>,
    /// Other such text, with some thousands of names, on which to fit the scores of names anew
    #[arg(long, value_name = "FILE", num_args = 1..)]
    held_out: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<Outcome> {
    check_writable(&args.out)?;
    let model = train(&read_all(args.labelled)?, &read_all(args.held_out)?)?;
    FORMAT.write(&model, &args.out)?;
    Ok(Outcome::Complete)
}

fn read_all(mut paths: Vec<PathBuf>) -> Result<Vec<Corpus>> {
    // So that the shell's order of files does not change the model.
    paths.sort();
    let read = |path: &PathBuf| {
        let corpus = if path.file_name().unwrap_or_default().to_string_lossy().contains(".json") {
            Corpus::from_documents(read_documents(path)?.into_values())
        } else {
            Corpus::read_conll(path)?
        };
        let has_names = NameType::ALL.into_iter().any(|name_type| corpus.marks(name_type));
        ensure!(has_names, "{}: no name is marked PER, ORG or LOC", path.display());
        Ok(corpus)
    };
    paths.iter().map(read).collect()
}
