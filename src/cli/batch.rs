//! `coreflow batch`: the partition from scratch.

use anyhow::{Result, ensure};
use coreflow_engine::Setup;

use super::Outcome;
use super::input::InputArgs;
use super::resolve::{Publisher, ResolveArgs};
use coreflow_pipeline::config::{self, Method};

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
    let mut source = args.input.source()?;
    let Setup { reader, committer, .. } = Setup::new(args.resolve.settings(args.input.options()))?;
    ensure!(
        !args.exact || matches!(reader.dataflow.method, Method::Paper(_)),
        "--exact runs the 2011 paper's method, but {name} has no [paper] table"
    );
    let mut publisher = Publisher::new(&args.resolve, committer, args.input.rejects()?)?;
    let (mut updates, mut lines) = (Vec::new(), 0);
    let mut sequence = 0;
    while let Some(frame) = source.next_frame()? {
        sequence += 1;
        lines += frame.lines;
        for result in reader.read(sequence, &frame) {
            match result {
                Ok(update) => updates.push(update),
                Err(diagnostic) => publisher.diagnostic(&diagnostic)?,
            }
        }
    }
    publisher.epoch(
        coreflow_pipeline::batch::resolve(updates, &reader, args.exact),
        Default::default(),
        lines,
    )?;
    Ok(publisher.finish()?.0)
}
