//! `coreflow convert`: a corpus with its chains, from one format to another.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use coreflow_annotate::chain_names;
use coreflow_formats::corpus::{self, Format, Writer};

#[derive(clap::Args)]
pub struct Args {
    /// Files in any of the formats [default: stdin]
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// The format to print
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    to: Format,
    /// The format of the files [default: tell it from their content]
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    from: Option<Format>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut writer = Writer::new(args.to);
    let (mut outcome, mut left_out) = (Outcome::Complete, 0);
    for path in &args.files {
        let documents = corpus::read_each(path, args.from, chain_names)?;
        if documents.is_empty() {
            eprintln!("warning: {} holds no documents", corpus::file_name(path));
        }
        for document in documents {
            match document {
                Ok(document) => left_out += writer.write(&document, &mut out)?,
                Err(fault) => {
                    eprintln!("{fault:#}");
                    outcome = Outcome::Rejected;
                }
            }
        }
    }
    out.flush()?;
    if left_out > 0 {
        eprintln!("warning: mentions left out, since they cross others: {left_out}");
    }
    Ok(outcome)
}
