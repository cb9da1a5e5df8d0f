//! `coreflow train lexicon` and `coreflow train background`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use clap::Args;

use super::Outcome;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_lexicon::{self as lexicon, Lexicon, Votes};
use coreflow_train::background::TermCounts;
use coreflow_train::lexicon::Bitexts;
use coreflow_train::texts::read_texts;

#[derive(Args)]
pub struct LexiconArgs {
    /// Tables with the columns source and english, and either a column lang or a name like de-en.tsv
    #[arg(value_name = "TABLE", required_unless_present = "parallel")]
    tables: Vec<PathBuf>,
    /// Also induce translations from JSON Lines of {"texts": {LANG: TEXT}}, aligned with "en" by line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    parallel: Vec<PathBuf>,
    /// Keep only the most used entries of each language
    #[arg(long, value_name = "N")]
    max_entries: Option<u32>,
    /// Also write the chosen translations as a table, to read or to correct
    #[arg(long, value_name = "FILE")]
    tsv: Option<PathBuf>,
    /// Where to write the model
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Args)]
pub struct BackgroundArgs {
    /// JSON Lines of documents with "lang" and "text", or of {"texts": {LANG: TEXT}}
    #[arg(value_name = "FILE", required = true)]
    corpora: Vec<PathBuf>,
    /// A lexicon or table that the dataflow will use before the built-in one
    #[arg(long, value_name = "FILE")]
    lexicon: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

pub fn lexicon(args: &LexiconArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let mut outcome = Outcome::Complete;
    let mut votes = Votes::default();
    for path in &args.tables {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        votes.read_table(path, bytes, &mut |error| {
            reject(&error, &mut outcome);
            Ok(())
        })?;
    }
    let mut bitexts = Bitexts::default();
    for path in &args.parallel {
        read_texts(path, &mut |texts| bitexts.add(texts), &mut |error| {
            reject(&error, &mut outcome)
        })?;
    }
    bitexts.vote(&mut votes);

    let elected = votes.elect(args.max_entries);
    elected.write(&args.out)?;
    if let Some(path) = &args.tsv {
        write_atomically(path, |out| elected.write_tsv(out))?;
    }
    let sizes: Vec<_> = elected.sizes().map(|(lang, size)| format!("{lang} {size}")).collect();
    eprintln!("entries: {}", sizes.join(", "));
    Ok(outcome)
}

pub fn background(args: BackgroundArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let settings = lexicon::Settings { files: args.lexicon, ..Default::default() };
    let lexicon = Lexicon::open(&settings, Path::new(""))?;
    let mut outcome = Outcome::Complete;
    let mut counts = TermCounts::default();
    for path in &args.corpora {
        read_texts(
            path,
            &mut |texts| {
                texts.iter().for_each(|(&lang, text)| counts.add(text, lang, &lexicon));
                Ok(())
            },
            &mut |error| reject(&error, &mut outcome),
        )?;
    }
    counts.write(&args.out)?;
    eprintln!("words: {}", counts.words());
    Ok(outcome)
}

pub fn reject(error: &Error, outcome: &mut Outcome) {
    eprintln!("coreflow: {error:#}");
    *outcome = Outcome::Rejected;
}
