//! `coreflow train paper-names`: the 2011 paper's classifier for names in two scripts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::train_lexicon::reject;
use coreflow_core::files::check_writable;
use coreflow_core::table::Table;
use coreflow_train::paper::train_classifier;

#[derive(clap::Args)]
pub struct Args {
    /// Tables with the columns name and english, and perhaps type
    #[arg(value_name = "TABLE", required = true)]
    tables: Vec<PathBuf>,
    /// Take at most this many pairs of each type from each table, at random
    #[arg(long, value_name = "N", default_value_t = usize::MAX, hide_default_value = true)]
    most_pairs: usize,
    /// The same seed and tables give the same model
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Where to write the model
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<Outcome> {
    check_writable(&args.out)?;
    let mut outcome = Outcome::Complete;
    let mut random = fastrand::Rng::with_seed(args.seed);
    let mut lists = Vec::new();
    for path in &args.tables {
        let table = Table::open(path, &["name", "english"])?;
        let columns = [table.column("name")?, table.column("english")?];
        let type_column = table.optional_column("type");
        let mut by_type = BTreeMap::<String, Vec<_>>::new();
        for row in table.filter_map(|row| row.map_err(|error| reject(&error, &mut outcome)).ok()) {
            let entity_type = type_column.map_or("", |column| row.get(column)).to_uppercase();
            by_type.entry(entity_type).or_default().push(columns.map(|at| row.get(at).to_owned()));
        }
        for mut list in by_type.into_values() {
            random.shuffle(&mut list);
            list.truncate(args.most_pairs);
            lists.push(list);
        }
    }
    train_classifier(&lists, &mut random)?.write(&args.out)?;
    eprintln!("pairs: {}", lists.iter().map(Vec::len).sum::<usize>());
    Ok(outcome)
}
