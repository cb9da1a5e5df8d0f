//! Gathering the stored chains that an explanation rests on, and showing a link between two.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use coreflow_core::correction::KnownEntity;

use anyhow::{Context, Result};
use hashbrown::HashMap;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::passage::{Opened, read_document};
use crate::meta;
use coreflow_cluster::{Bridge, ChainFeatures};
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_formats::input::Options;
use coreflow_names::{self as names, Matcher, NameKey, Verdict};
use coreflow_pipeline::config::Dataflow;
use coreflow_pipeline::packing::unpack_record;
use coreflow_pipeline::reader::Reader;
use coreflow_pipeline::record::Record;
use coreflow_pipeline::registry::Confidence;

use crate::entity_key::EntityKey;

const MOST_WITNESSES: usize = 5;

/// The dataflow that a folder was resolved by.
pub struct Models {
    pub reader: Arc<Reader>,
    /// False if the build, a model or a table has changed since.
    pub is_current: bool,
    /// The places of the table's known entities, in the order of their ids.
    known_by_id: OnceLock<Vec<usize>>,
}

impl Models {
    pub fn new(reader: Arc<Reader>, is_current: bool) -> Self {
        Self { reader, is_current, known_by_id: OnceLock::new() }
    }

    pub fn of_folder(database: &Connection) -> Result<Self> {
        let dataflow = match meta::<String>(database, "dataflow")? {
            Some(origin) => Dataflow::reopen(serde_json::from_str(&origin)?)
                .context("the dataflow that it was resolved by cannot be loaded")?,
            None => Dataflow::open(coreflow_pipeline::config::DEFAULT)?,
        };
        let stored = meta::<String>(database, "fingerprint")?;
        let is_current = stored.is_none_or(|stored| stored.starts_with(&dataflow.fingerprint));
        let reader =
            Reader { dataflow, input: Options::default(), mentions: false, storing: false };
        Ok(Self::new(Arc::new(reader), is_current))
    }

    pub fn matcher(&self) -> &Matcher {
        &self.reader.dataflow.matcher
    }

    /// A known entity from the dataflow's table.
    pub(super) fn listed_known(&self, id: &str) -> Option<&KnownEntity> {
        let table = self.reader.dataflow.knowledge.known();
        let places = self.known_by_id.get_or_init(|| {
            let mut places = Vec::from_iter(0..table.len());
            places.sort_by_key(|&at| &table[at].id);
            places
        });
        let found = places.binary_search_by_key(&id, |&at| &table[at].id).ok()?;
        Some(&table[places[found]])
    }

    fn record(&self, database: &Connection, slot: i64) -> Result<Record> {
        let mut select = database.prepare_cached("SELECT record FROM records WHERE slot = ?")?;
        let cached = select.query_row([slot], |row| row.get::<_, Vec<u8>>(0)).optional()?;
        match cached.filter(|_| self.is_current) {
            Some(sealed) => unpack_record(&sealed),
            None => Ok(self.reader.record(&read_document(database, slot)?)?),
        }
    }
}

/// Two names side by side, and what ties their bearers.
#[derive(Serialize)]
pub struct Step {
    pub names: [String; 2],
    /// What the matcher says of the names alone.
    pub verdict: &'static str,
    pub name_score: Confidence,
    pub aligned: Vec<names::AlignedWords>,
    pub unaligned: [Vec<String>; 2],
    /// Of the link: the names, their aliases and the contexts together.
    pub link_score: Option<Confidence>,
    /// The user's alias table makes them one.
    pub declared: bool,
    pub alias_documents: Vec<String>,
}

impl Step {
    pub(super) fn of_names(matcher: &Matcher, keys: [&NameKey; 2]) -> Self {
        let compared = matcher.explain(keys);
        Self {
            names: keys.map(|key| key.text().to_owned()),
            verdict: match compared.verdict {
                Verdict::Match(_) => "match",
                Verdict::Part(_) => "part",
                Verdict::Unrelated => "unrelated",
                Verdict::Conflict => "conflict",
            },
            name_score: Confidence(compared.verdict.score() as i16),
            aligned: compared.aligned,
            unaligned: compared.unaligned,
            link_score: None,
            declared: false,
            alias_documents: Vec::new(),
        }
    }
}

/// Every chain that bears a name of one of two entities, whichever entity it is in.
#[derive(Default)]
pub(super) struct Gathered {
    pub all_features: Vec<ChainFeatures>,
    pub members: [BTreeSet<ChainKey>; 2],
    /// The two chains asked about. One whose name says nothing has no features.
    pub asked: [Option<ChainFeatures>; 2],
    ids: HashMap<DocKey, Box<str>>,
}

impl Gathered {
    pub fn around(database: &Connection, models: &Models, chains: &[Opened; 2]) -> Result<Self> {
        let entities = chains.each_ref().map(|chain| chain.passage.entity);
        // An index by name would make this quick, and every epoch slow.
        let mut select = database.prepare_cached(
            "SELECT document, position, entity, id FROM chains NOT INDEXED
             WHERE type = ? AND name IN (
                 SELECT value ->> 0 FROM entities, json_each(names) WHERE entities.id IN (?, ?)
             )",
        )?;
        let of = (&chains[0].passage.entity_type, entities[0], entities[1]);
        let rows = select.query_map(of, |row| row.try_into())?;
        let rows: Vec<(i64, u32, EntityKey, String)> = rows.collect::<Result<_, _>>()?;

        let mut gathered = Self::default();
        for rows in rows.chunk_by(|one, other| one.0 == other.0) {
            let record = models.record(database, rows[0].0)?;
            for &(slot, position, entity, ref id) in rows {
                // By id, since the record also holds the chains that an `ignore` line leaves out.
                let index = record.chains.iter().position(|label| label.id() == id);
                let found = index.and_then(|index| record.chain_features(index as u32));
                let Some(features) = found else { continue };
                gathered.all_features.push(features.clone());
                for side in (0..2).filter(|&side| entities[side] == entity) {
                    gathered.members[side].insert(features.chain);
                    if chains[side].place == (slot, position) {
                        gathered.asked[side] = Some(features.clone());
                    }
                }
            }
            gathered.ids.insert(DocKey::of(&record.id), record.id);
        }
        Ok(gathered)
    }

    pub fn step(&self, matcher: &Matcher, bridge: &Bridge) -> Step {
        let witnesses = bridge.witnesses.iter().take(MOST_WITNESSES);
        Step {
            link_score: bridge.score().map(Confidence),
            declared: bridge.is_declared,
            alias_documents: witnesses.map(|doc| self.ids[doc].to_string()).collect(),
            ..Step::of_names(matcher, bridge.ends.map(|end| &*end.name))
        }
    }
}
