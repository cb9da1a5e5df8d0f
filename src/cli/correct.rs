//! `coreflow correct`: one action on a state folder that no run is writing to.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use coreflow_core::table::terminal_text;
use coreflow_engine::Settings;
use coreflow_store::View;
use coreflow_table::EntityId;
use coreflow_table::actions::Request;
use serde::Serialize;
use serde_json::{Value, json};

use super::Outcome;
use super::naming::Naming;
use crate::embed::Session;

/// So many of the chains that move are listed for a person.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The state folder. While a run is using it, send the action to POST /corrections instead
    #[arg(long, global = true, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Only say what would move
    #[arg(long, global = true)]
    preview: bool,
    /// An action with the key of an earlier one is not carried out again
    #[arg(long, global = true)]
    key: Option<String>,
    /// Refuse it if one of its entities has been corrected after this epoch
    #[arg(long, global = true)]
    epoch: Option<u64>,
    /// Answer in JSON, as the HTTP API does
    #[arg(long, global = true)]
    json: bool,
}

/// It serialises as the body of a request.
#[derive(clap::Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    /// Give an entity its display name; no chain moves
    Rename {
        /// A name, or an id such as e17
        entity: String,
        /// The new name
        name: String,
    },
    /// Make entities one; the first keeps its id
    Join {
        /// Names, or ids such as e17
        #[arg(num_args = 2.., required = true)]
        entities: Vec<String>,
    },
    /// Take chains out of an entity, as someone else
    Part(Selection),
    /// Move chains to another entity
    Move {
        #[command(flatten)]
        #[serde(flatten)]
        selection: Selection,
        /// The entity that they belong to
        #[arg(long, value_name = "ENTITY")]
        to: String,
    },
    /// Raise alerts for an entity or a name; no chain moves
    Watch(Subject),
    /// End an entity's watches, or one watch
    Unwatch {
        /// A name, or an id such as e17
        #[arg(required_unless_present = "watch")]
        entity: Option<String>,
        /// The watch's id
        #[arg(long, value_name = "ID")]
        watch: Option<String>,
    },
    /// Leave out a name, or all names of an entity
    Ignore(Subject),
    /// Take a correction back
    Undo {
        /// The id that its answer gave
        correction: String,
    },
}

#[derive(clap::Args, Serialize)]
struct Selection {
    /// A name, or an id such as e17
    entity: String,
    /// A document's id and the id of a chain in it, for each chain
    #[arg(required = true, value_names = ["DOC", "CHAIN"], num_args = 2..)]
    #[serde(serialize_with = "references")]
    chains: Vec<String>,
    /// Move only these, and let no chain of the same name or context follow
    #[arg(long)]
    only: bool,
}

#[derive(clap::Args, Serialize)]
struct Subject {
    /// A name, or an id such as e17
    #[arg(required_unless_present = "name")]
    entity: Option<String>,
    /// A name as such, whether or not an entity has it
    #[arg(long)]
    name: Option<String>,
    /// The name's type, such as PER or ORG
    #[arg(long = "type", value_name = "TYPE")]
    #[serde(rename = "type")]
    entity_type: Option<String>,
}

impl Action {
    fn entities(&mut self) -> Vec<&mut String> {
        match self {
            Self::Rename { entity, .. } | Self::Part(Selection { entity, .. }) => vec![entity],
            Self::Join { entities } => entities.iter_mut().collect(),
            Self::Move { selection, to } => vec![&mut selection.entity, to],
            Self::Watch(Subject { entity, .. })
            | Self::Ignore(Subject { entity, .. })
            | Self::Unwatch { entity, .. } => entity.iter_mut().collect(),
            Self::Undo { .. } => Vec::new(),
        }
    }
}

fn references<Out: serde::Serializer>(words: &[String], out: Out) -> Result<Out::Ok, Out::Error> {
    let (pairs, []) = words.as_chunks() else {
        return Err(serde::ser::Error::custom(
            "give each chain as a document's id and a chain's id",
        ));
    };
    out.collect_seq(pairs.iter().map(|[doc, chain]| json!({"doc": doc, "chain": chain})))
}

pub fn run(Args { mut action, state, preview, key, epoch, json }: Args) -> Result<Outcome> {
    ensure!(state.is_some(), "name the state folder with --state DIR");
    // A mistyped path must not become a new folder.
    if let Some(view) = state.as_deref().map(View::open).transpose()? {
        let mut naming = Naming::new(&view);
        for entity in action.entities() {
            *entity = naming.entity(entity)?.to_string();
        }
    }
    let mut body = serde_json::to_value(action)?;
    (body["preview"], body["key"], body["epoch"]) =
        (Value::from(preview), key.into(), epoch.into());
    let request = Request::parse(body.to_string().as_bytes())?;
    let mut session = Session::start(Settings { state, ..Settings::default() }, 1, false)?;
    let answer = session.correct(request)?;
    session.take_warnings().iter().for_each(|warning| eprintln!("coreflow: {warning}"));
    let mut out = io::stdout().lock();
    if json {
        writeln!(out, "{}", serde_json::to_string(&answer)?)?;
        return Ok(Outcome::Complete);
    }
    let count = answer.moved.len();
    match &answer.correction {
        _ if preview => writeln!(out, "Chains that would move: {count}")?,
        Some(id) => writeln!(out, "Saved as {}. Chains moved: {count}", terminal_text(id))?,
        None => writeln!(out, "It is so already.")?,
    }
    let place = |entity: Option<EntityId>| entity.map_or("none".into(), |id| id.to_string());
    for moved in answer.moved.iter().take(MOST_LISTED) {
        let chain = format!("{} {}  {}", moved.doc, moved.chain, moved.name);
        writeln!(out, "  {}: {} -> {}", terminal_text(&chain), place(moved.from), place(moved.to))?;
    }
    if count > MOST_LISTED {
        writeln!(out, "  and {} more; --json lists all", count - MOST_LISTED)?;
    }
    Ok(Outcome::Complete)
}
