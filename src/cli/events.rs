//! `coreflow events`: what a consumer has missed.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use coreflow_store::View;

#[derive(clap::Args)]
pub struct Args {
    /// The state folder; a run may be writing to it
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// The last epoch that the consumer has [default: print a snapshot]
    #[arg(long, value_name = "EPOCH")]
    since: Option<u64>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut out = BufWriter::new(io::stdout().lock());
    View::open(&args.state)?.catch_up(args.since, &mut out)?;
    out.flush()?;
    Ok(Outcome::Complete)
}
