//! `coreflow events`: what a consumer has missed.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use coreflow_store::{View, catch_up};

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
    let mut out = io::stdout().lock();
    View::open(&args.state)?
        .read_into(&mut out, |database, out| catch_up(database, args.since, out))?;
    out.flush()?;
    Ok(Outcome::Complete)
}
