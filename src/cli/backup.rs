//! `coreflow backup`: a copy of a state folder as of one epoch.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The state folder; a run may be writing to it
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// A new or empty folder, which is a state folder afterwards
    copy: PathBuf,
}

pub fn run(Args { state, copy }: Args) -> Result<Outcome> {
    let epoch = coreflow_store::back_up(&state, &copy)?;
    eprintln!("coreflow: {} holds epoch {epoch}", copy.display());
    Ok(Outcome::Complete)
}
