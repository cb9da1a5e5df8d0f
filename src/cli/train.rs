//! `coreflow train`: one subcommand a model.

use clap::Subcommand;

use super::Outcome;

#[derive(Subcommand)]
pub enum Model {}

pub fn run(model: Model) -> anyhow::Result<Outcome> {
    match model {}
}
