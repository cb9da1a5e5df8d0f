//! `coreflow names match` and `coreflow train names`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::Outcome;
use super::name_pairs::NamePairs;
use coreflow_core::files::check_writable;
use coreflow_core::table::tsv_field;
use coreflow_engine::config::{self, Dataflow};
use coreflow_engine::method::Method;
use coreflow_names::NameKey;
use coreflow_paper as paper;
use coreflow_train::names::{gazetteer, read_lists, train};

#[derive(Subcommand)]
pub enum Command {
    /// Add `score` and `match` columns to a table of pairs of names
    Match(MatchArgs),
}

#[derive(clap::Args)]
pub struct MatchArgs {
    /// A table with a header: two names, and anywhere optionally `type` (PER if absent), `lang1`, `lang2`
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The preset or dataflow file whose matcher to use
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::DEFAULT)]
    dataflow: String,
    /// Also add a `words` column: how the words of the names were paired, as JSON
    #[arg(long)]
    explain: bool,
}

#[derive(clap::Args)]
pub struct TrainArgs {
    /// A folder of `xx-en.tsv` lists, at any depth, with the columns name, english and type
    #[arg(long, value_name = "DIR")]
    names: PathBuf,
    /// A folder of `xx-en.tsv` lexicons, at any depth, with the columns source and english
    #[arg(long, value_name = "DIR")]
    lexicons: Option<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct GazetteerArgs {
    #[command(flatten)]
    lists: TrainArgs,
    /// A folder of places and readings, as models/gazetteer_lists.py writes it
    #[arg(long, value_name = "DIR")]
    places: PathBuf,
}

pub fn train_gazetteer(GazetteerArgs { lists, places }: &GazetteerArgs) -> Result<Outcome> {
    check_writable(&lists.out)?;
    let names = read_lists(&lists.names, "name")?;
    let lexicon = lists.lexicons.as_ref().map(|folder| read_lists(folder, "source")).transpose()?;
    gazetteer::train(&names, &lexicon.unwrap_or_default(), places, &lists.out)?;
    Ok(Outcome::Complete)
}

pub fn run(Command::Match(args): Command) -> Result<Outcome> {
    let Dataflow { method, matcher, .. } = Dataflow::open(&args.dataflow)?;
    let pairs = NamePairs::open(&args.file)?;
    let width = pairs.table.header().len();
    let mut out = BufWriter::new(std::io::stdout().lock());
    for column in pairs.table.header() {
        write!(out, "{}\t", tsv_field(column))?;
    }
    writeln!(out, "score\tmatch{}", if args.explain { "\twords" } else { "" })?;

    let mut outcome = Outcome::Complete;
    for pair in pairs {
        match pair {
            Ok((keys, row)) => {
                for column in 0..width {
                    write!(out, "{}\t", tsv_field(row.get(column)))?;
                }
                let (score, matches) = judge(&method, &keys);
                write!(out, "{score:.3}\t{}", u8::from(matches))?;
                if args.explain {
                    write!(out, "\t{}", serde_json::to_string(&matcher.explain(keys.each_ref()))?)?;
                }
                writeln!(out)?;
            }
            Err(error) => {
                eprintln!("{error:#}");
                outcome = Outcome::Rejected;
            }
        }
    }
    out.flush()?;
    Ok(outcome)
}

/// The score from 0 to 1, and whether it is a match.
fn judge(method: &Method, keys: &[NameKey; 2]) -> (f64, bool) {
    match method {
        Method::News(news) => {
            let score = news.matcher.likelihood(keys.each_ref());
            (score.into(), score >= 0.5)
        }
        Method::Paper(paper) => {
            let names = keys.each_ref().map(|key| paper::Name::new(key.text(), key.entity_type()));
            let [Some(one), Some(other)] = names else { return (0.0, false) };
            let likeness = paper.matcher.compare(&one, &other);
            (likeness.score(), likeness.matches(&paper.settings))
        }
    }
}

pub fn run_training(args: TrainArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let names = read_lists(&args.names, "name")?;
    let lexicon = args.lexicons.map(|folder| read_lists(&folder, "source")).transpose()?;
    train(&names, &lexicon.unwrap_or_default(), &args.out, |step| eprintln!("{step}"))?;
    eprintln!("trained on {} pairs of names", names.len());
    Ok(Outcome::Complete)
}
