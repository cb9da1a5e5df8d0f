//! `coreflow batch`: the partition from scratch.

use anyhow::{Result, ensure};
use coreflow_engine::{Setup, batch, config};

use super::Outcome;
use super::input::InputArgs;
use super::resolve::{Publisher, ResolveArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The 2011 algorithm as published, with its prior counted on the input; for news, as in model2
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    resolve: ResolveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(mut args: Args) -> Result<Outcome> {
    let name = args.resolve.dataflow.get_or_insert_with(|| config::DEFAULT.to_owned());
    if args.exact && name.eq_ignore_ascii_case(config::DEFAULT) {
        *name = config::PAPER_DEFAULT.to_owned();
    }
    let name = name.clone();
    let source = args.input.source()?;
    let setup = Setup::new(args.resolve.settings(args.input.options()))?;
    ensure!(
        !args.exact || setup.reader.dataflow.method.paper().is_some(),
        "--exact runs the 2011 paper's method, but {name} has no [paper] table"
    );
    let mut publisher = Publisher::new(&args.resolve, &setup, args.input.rejects()?)?;
    let (epoch, texts) = batch::resolve(setup, source, args.exact)?;
    publisher.report(&epoch)?;
    publisher.print(&epoch)?;
    publisher.finish(&epoch.snapshot, &texts)
}
