//! `coreflow eval`: scores against a key, as a table or as JSON.

mod blocking;
mod chains;
mod entities;
mod shared;

use std::io::{self, Write};

use anyhow::Result;
use clap::Subcommand;

use super::Outcome;

#[derive(Subcommand)]
pub enum Subject {
    /// Score a clustering of chains across documents
    Entities(entities::Args),
    /// Score the chains within each document
    Chains(chains::Args),
    /// Count, as JSON, the true pairs of matching names and those that blocking keeps
    Blocking(blocking::Args),
}

pub fn run(subject: Subject) -> Result<Outcome> {
    let report = match subject {
        Subject::Entities(args) => entities::report(&args)?,
        Subject::Chains(args) => chains::report(&args)?,
        Subject::Blocking(args) => blocking::report(&args)?,
    };
    io::stdout().write_all(report.as_bytes())?;
    Ok(Outcome::Complete)
}
