//! `coreflow search`, `show`, `explain` and `export`: questions to a state folder.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{Outcome, answers};
use coreflow_core::document::ChainRef;
use coreflow_store::View;
use coreflow_store::query::{self, Index, Models, Page};

#[derive(clap::Args)]
struct Asking {
    /// The state folder; a run may be writing to it
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// Answer in JSON, as the HTTP API does
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Paging {
    /// The most items to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// How many items to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u32,
}

#[derive(clap::Args)]
pub struct Search {
    /// A name or its start, in any script [default: list the most mentioned]
    name: Vec<String>,
    /// Only this type, such as PER or ORG
    #[arg(long = "type", value_name = "TYPE")]
    entity_type: Option<String>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Show {
    /// An id such as e17; that of a merged entity leads to its successor
    entity: String,
    /// Only documents in this language, such as ar
    #[arg(long, value_name = "CODE")]
    lang: Option<String>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Explain {
    /// A document's id
    doc: String,
    /// A chain's id in it
    chain: String,
    /// The other document's id
    other_doc: String,
    /// A chain's id in that
    other_chain: String,
    #[command(flatten)]
    asking: Asking,
}

#[derive(clap::Args)]
pub struct Export {
    /// The state folder; a run may be writing to it
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// What to print
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Csv)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One row an entity, safe to open in a spreadsheet
    Csv,
    /// People and organisations as FollowTheMoney JSON Lines
    Ftm,
}

pub fn search(args: Search) -> Result<Outcome> {
    let found = View::open(&args.asking.state)?.read(|database| {
        let models = Models::of_folder(database)?;
        let index = Index::build(database, models.matcher())?;
        let (name, entity_type) = (args.name.join(" "), args.entity_type.as_deref());
        query::search(database, (&index, models.matcher()), &name, entity_type, args.paging.page())
    })?;
    args.asking.print(&found, answers::hits)
}

pub fn show(args: Show) -> Result<Outcome> {
    let asked = query::parse_entity(&args.entity)?;
    let profile = View::open(&args.asking.state)?.read(|database| {
        let entity = query::successor(database, asked)?;
        query::profile(database, entity, args.lang.as_deref(), args.paging.page())
    })?;
    if profile.summary.entity != asked {
        eprintln!("coreflow: {asked} has been merged into {}", profile.summary.entity);
    }
    args.asking.print(&profile, answers::profile)
}

pub fn explain(args: Explain) -> Result<Outcome> {
    let chains = [
        ChainRef { doc: args.doc, chain: args.chain },
        ChainRef { doc: args.other_doc, chain: args.other_chain },
    ];
    let explanation = View::open(&args.asking.state)?
        .read(|database| query::explain(database, &Models::of_folder(database)?, &chains))?;
    args.asking.print(&explanation, answers::explanation)
}

pub fn export(args: Export) -> Result<Outcome> {
    let mut out = BufWriter::new(io::stdout().lock());
    View::open(&args.state)?.read(|database| match args.format {
        Format::Csv => query::write_csv(database, &mut out),
        Format::Ftm => query::write_follow_the_money(database, &mut out),
    })?;
    out.flush()?;
    Ok(Outcome::Complete)
}

impl Paging {
    fn page(&self) -> Page {
        Page { offset: self.offset as usize, limit: self.limit as usize }
    }
}

impl Asking {
    fn print<Answer: Serialize>(
        &self,
        answer: &Answer,
        for_people: fn(&Answer) -> Vec<String>,
    ) -> Result<Outcome> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            writeln!(out, "{}", serde_json::to_string(answer)?)?;
        } else {
            for line in for_people(answer) {
                writeln!(out, "{}", coreflow_core::table::terminal_text(line.trim_end()))?;
            }
        }
        out.flush()?;
        Ok(Outcome::Complete)
    }
}
