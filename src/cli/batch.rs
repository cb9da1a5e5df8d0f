//! `coreflow batch`: the partition from scratch.

use anyhow::Result;

use super::Outcome;
use super::input::InputArgs;
use super::resolve::{Publisher, ResolveArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    resolve: ResolveArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut source = args.input.source()?;
    let reader = args.resolve.reader(args.input.options())?;
    let mut publisher = Publisher::new(&args.resolve, &reader, None, args.input.rejects()?)?;
    let (mut updates, mut lines) = (Vec::new(), 0);
    let mut sequence = 0;
    while let Some(frame) = source.next_frame()? {
        sequence += 1;
        lines += frame.lines;
        for result in reader.read(sequence, &frame) {
            match result {
                Ok(update) => updates.push(update),
                Err(remark) => publisher.remark(&remark)?,
            }
        }
    }
    publisher.epoch(crate::batch::resolve(updates, &reader.dataflow.method), None, lines)?;
    Ok(publisher.finish()?.0)
}
