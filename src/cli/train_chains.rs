//! `coreflow train chains` and `train boundaries`: fit a model on documents whose chains are marked.

use std::path::PathBuf;

use anyhow::Result;
use coreflow_core::document::Document;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_names::Weights;

use super::Outcome;
use super::gold::read_documents;

#[derive(clap::Args)]
pub struct Args {
    /// Files of documents whose chains are marked, one for each corpus
    #[arg(required = true, value_name = "FILE")]
    corpora: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: &Args, learn: fn(&[Vec<Document>]) -> Weights) -> Result<Outcome> {
    check_writable(&args.out)?;
    let read = |path: &PathBuf| Ok(read_documents(path)?.into_values().collect());
    let corpora: Vec<Vec<_>> = args.corpora.iter().map(read).collect::<Result<_>>()?;
    let weights = learn(&corpora);
    write_atomically(&args.out, |out| Ok(write!(out, "{weights}")?))?;
    eprintln!("trained on {} documents", corpora.iter().map(Vec::len).sum::<usize>());
    Ok(Outcome::Complete)
}
