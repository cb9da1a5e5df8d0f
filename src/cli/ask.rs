//! `coreflow search`, `show`, `document`, `explain`, `rulings`, `alerts` and `export`: questions to a
//! state folder.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use coreflow_core::document::{ChainRef, EntityType};
use coreflow_core::table::terminal_text;
use coreflow_query::{self as query, Catalog, Filter, Models, Page, RulingsQuery};
use coreflow_store::{Connection, Extent, View};
use coreflow_table::EntityId;
use serde::Serialize;

use super::naming::Naming;
use super::{Outcome, answers};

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
struct Filtering {
    /// Only documents of this date or later, such as 2026-03-01, or of the last 7d
    #[arg(long, value_name = "DATE", value_parser = query::parse_since)]
    since: Option<i64>,
    /// Only documents of this date or earlier
    #[arg(long, value_name = "DATE", value_parser = query::parse_until)]
    until: Option<i64>,
    /// Only documents from this outlet
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only documents in this language, such as ar
    #[arg(long, value_name = "CODE")]
    lang: Option<String>,
    /// Only entities of this type, such as PER or ORG; in show, of those seen with it
    #[arg(long = "type", value_name = "TYPE")]
    entity_type: Option<String>,
    /// Only entities whose earliest document is no older than this date
    #[arg(long, alias = "new_since", value_name = "DATE", value_parser = query::parse_since)]
    new_since: Option<i64>,
    /// Only documents that also name this entity, by its id or name
    #[arg(long, value_name = "ENTITY")]
    with: Option<String>,
    /// Only documents that have all these words, in any inflection
    #[arg(long, value_name = "WORDS")]
    text: Option<String>,
}

#[derive(clap::Args)]
pub struct Search {
    /// A name or its start, in any script, or a known entity's id [default: list the people and
    /// organisations with the most articles]
    name: Vec<String>,
    /// List those that the latest articles name unusually often
    #[arg(long, conflicts_with = "name")]
    rising: bool,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Show {
    /// A name, or an id such as e17; that of a merged entity leads to its successor
    #[arg(required = true)]
    entity: Vec<String>,
    /// List each story once, with its copies
    #[arg(long)]
    fold: bool,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Document {
    /// A document's id
    id: String,
    #[command(flatten)]
    asking: Asking,
}

#[derive(clap::Args)]
#[command(override_usage = "coreflow explain [OPTIONS] --state <DIR> <ENTITY> <ENTITY>\n       \
    coreflow explain [OPTIONS] --state <DIR> <DOC> <CHAIN> <DOC> <CHAIN>")]
pub struct Explain {
    /// Two entities, by id or name; or two chains, each as a document's id and a chain's id in it
    #[arg(required = true, num_args = 2..=4)]
    sides: Vec<String>,
    #[command(flatten)]
    asking: Asking,
}

#[derive(clap::Args)]
pub struct Rulings {
    /// Only those with this in a name or id
    text: Vec<String>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Alerts {
    /// Only those for this watched id
    #[arg(long, value_name = "ID")]
    watch: Option<String>,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    paging: Paging,
}

#[derive(clap::Args)]
pub struct Export {
    /// The state folder; a run may be writing to it
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    /// What to print
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Csv)]
    format: Format,
    /// Only this entity, by its id or name
    #[arg(long, value_name = "ENTITY")]
    entity: Option<String>,
    #[command(flatten)]
    filtering: Filtering,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One row an entity, safe to open in a spreadsheet
    Csv,
    /// People and organisations as FollowTheMoney JSON Lines
    Ftm,
    /// CSV with one row a mention, and its document's date, link and outlet
    Mentions,
    /// A graph of who appears with whom, for Gephi or networkx
    Gexf,
}

pub fn search(args: Search, out: &mut dyn Write) -> Result<Outcome> {
    let (name, view, page) = (args.name.join(" "), args.asking.view()?, args.paging.page());
    let mut naming = Naming::new(&view);
    let mut filter = args.filtering.filter(&mut naming)?;
    filter.people_and_organisations = name.trim().is_empty();
    let models = (!name.trim().is_empty()).then(|| Models::of_folder(&view)).transpose()?;
    view.read_into(out, |database, out| {
        let catalog = naming.catalog(database)?;
        let (folder, asking) = ((database, &catalog), &args.asking);
        let printed = match &models {
            None if args.rising => {
                asking.print(&query::rising(folder, &filter, page)?, answers::risers, out)
            }
            None => {
                asking.print(&query::most_mentioned(folder, &filter, page)?, answers::hits, out)
            }
            Some(models) => asking.print(
                &query::search(folder, (None, models), &name, &filter, page)?,
                answers::hits,
                out,
            ),
        };
        // The process may well be about to end, which frees a large table faster.
        std::thread::spawn(|| drop(catalog));
        printed
    })
}

pub fn show(args: Show, out: &mut dyn Write) -> Result<Outcome> {
    let view = args.asking.view()?;
    let mut naming = Naming::new(&view);
    let (asked, filter) =
        (naming.entity(&args.entity.join(" "))?, args.filtering.filter(&mut naming)?);
    let details = view.read(|database| {
        let (catalog, entity) = around(database, asked)?;
        query::details(database, &catalog, entity, &filter, (args.paging.page(), args.fold))
    })?;
    if details.summary.heading.entity != asked {
        eprintln!("coreflow: {asked} has been merged into {}", details.summary.heading.entity);
    }
    args.asking.print(&details, answers::details, out)
}

pub fn document(args: Document, out: &mut dyn Write) -> Result<Outcome> {
    let view = args.asking.view()?;
    let article = view.read(|database| {
        query::article(database, &Catalog::load(database, Extent::Whole)?, &args.id)
    })?;
    args.asking.print(&article, answers::article, out)
}

pub fn explain(args: Explain, out: &mut dyn Write) -> Result<Outcome> {
    if args.sides.len() == 3 {
        bail!(
            "give two entities, or two chains as DOC CHAIN DOC CHAIN; quote a name of several words"
        );
    }
    let view = args.asking.view()?;
    let models = Models::of_folder(&view)?;
    let extent = if models.is_current { Extent::Evidence } else { Extent::Whole };
    let mut naming = Naming::reading(&view, extent);
    let entities = args.sides.iter().filter(|_| args.sides.len() == 2).map(|it| naming.entity(it));
    let entities = entities.collect::<Result<Vec<_>>>()?;
    let explanation = view.read(|database| {
        let catalog = naming.catalog(database)?;
        let chain = |side: usize| match entities.get(side) {
            Some(&entity) => query::typical_chain(database, &catalog, entity),
            None => Ok(ChainRef {
                doc: args.sides[2 * side].clone(),
                chain: args.sides[2 * side + 1].clone(),
            }),
        };
        query::explain(database, (&catalog, &models), &[chain(0)?, chain(1)?])
    })?;
    args.asking.print(&explanation, answers::explanation, out)
}

pub fn rulings(args: Rulings, out: &mut dyn Write) -> Result<Outcome> {
    let asked = RulingsQuery { text: args.text.join(" "), ..RulingsQuery::default() };
    let view = args.asking.view()?;
    let rulings = query::rulings(
        &view.read(|database| coreflow_store::load(database, Extent::Whole))?,
        &asked,
        args.paging.page(),
    );
    args.asking.print(&rulings, answers::rulings, out)
}

pub fn alerts(args: Alerts, out: &mut dyn Write) -> Result<Outcome> {
    let (view, watch) = (args.asking.view()?, args.watch.as_deref());
    // Only the names of listed watches need them.
    let models = Models::of_folder(&view).ok();
    let alerts = view.read(|database| {
        // Only the descriptions of those who were found need the table.
        let is_needed = query::count_alerts(database, watch, 0)? > 0;
        let catalog = is_needed.then(|| Catalog::load(database, Extent::Whole));
        let catalog = catalog.transpose()?.unwrap_or_default();
        query::alerts((database, &catalog, models.as_ref()), watch, 0, args.paging.page())
    })?;
    args.asking.print(&alerts, answers::alerts, out)
}

pub fn export(args: Export, out: &mut dyn Write) -> Result<Outcome> {
    let format = match args.format {
        Format::Csv => query::Format::Csv,
        Format::Ftm => query::Format::Ftm,
        Format::Mentions => query::Format::Mentions,
        Format::Gexf => query::Format::Gexf,
    };
    let view = View::open(&args.state)?;
    let mut naming = Naming::new(&view);
    let only = args.entity.as_deref().map(|it| naming.entity(it)).transpose()?;
    let filter = args.filtering.filter(&mut naming)?;
    view.read_into(out, |database, out| {
        let (catalog, only) = match only {
            Some(asked) => {
                around(database, asked).map(|(catalog, entity)| (catalog, Some(entity)))?
            }
            None => (naming.catalog(database)?, None),
        };
        query::export((database, &catalog), format, (&filter, only), out)
    })?;
    out.flush()?;
    Ok(Outcome::Complete)
}

/// The entity that an id leads to, with enough of the catalog for questions about it.
fn around(database: &Connection, asked: EntityId) -> Result<(Catalog, EntityId)> {
    let mut catalog = Catalog::load(database, Extent::Around(asked))?;
    if catalog.table.entity(asked).is_none() {
        catalog = Catalog::load(database, Extent::Whole)?;
    }
    let entity = query::successor(database, &catalog.table, asked)?;
    Ok((catalog, entity))
}

impl Paging {
    fn page(&self) -> Page {
        Page { offset: self.offset as usize, limit: self.limit as usize }
    }
}

impl Filtering {
    fn filter(&self, naming: &mut Naming) -> Result<Filter> {
        Ok(Filter {
            since: self.since,
            until: self.until,
            new_since: self.new_since,
            source: self.source.clone(),
            lang: self.lang.as_deref().map(query::parse_lang),
            entity_type: self.entity_type.as_deref().map(EntityType::parse),
            with: self.with.as_deref().map(|it| naming.entity(it)).transpose()?,
            text: self.text.clone().filter(|words| !words.trim().is_empty()),
            ..Filter::default()
        })
    }
}

impl Asking {
    fn view(&self) -> Result<View> {
        View::open(&self.state)
    }

    fn print<Answer: Serialize>(
        &self,
        answer: &Answer,
        for_people: fn(&Answer) -> Vec<String>,
        out: &mut dyn Write,
    ) -> Result<Outcome> {
        let mut out = BufWriter::new(out);
        if self.json {
            writeln!(out, "{}", serde_json::to_string(answer)?)?;
        } else {
            for line in for_people(answer) {
                writeln!(out, "{}", terminal_text(line.trim_end()))?;
            }
        }
        out.flush()?;
        Ok(Outcome::Complete)
    }
}
