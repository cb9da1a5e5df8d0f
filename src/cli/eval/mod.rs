//! `coreflow eval`: scores against a key, as a table or as JSON.

mod blocking;
mod chains;
mod entities;

use std::io::{self, Write};

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;

use super::Outcome;
use coreflow_core::document::EntityType;
use coreflow_eval::Score;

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

fn entity_type(label: &str) -> Result<EntityType, &'static str> {
    if label.trim().is_empty() {
        Err("a type cannot be blank")
    } else {
        Ok(EntityType::parse(label))
    }
}

fn json_line(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(report)? + "\n")
}

fn score_table(rows: &[(&str, Score)]) -> String {
    let mut table = format!("{:14}{:>10}{:>8}{:>8}\n", "", "precision", "recall", "F1");
    for (name, Score { p: precision, r: recall, f1 }) in rows {
        table += &format!("{name:14}{precision:10.2}{recall:8.2}{f1:8.2}\n");
    }
    table
}
