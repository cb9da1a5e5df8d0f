//! What stays in memory of a document: no text, only what clustering, events and counts need. It is
//! held once, and every step shares it.

use coreflow_context::WordCounts;
use coreflow_core::correction::Reference;
use coreflow_core::document::{Document, Lang};
use coreflow_core::interned::Interned;
use coreflow_core::keys::DocKey;
use coreflow_core::sketch::Sketch;
use coreflow_names::Spelling;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub key: DocKey,
    pub header: Header,
    /// Of each chain that has a name. A chain's *index* is its place here.
    pub names: Box<[Spelling]>,
    pub evidence: Evidence,
}

/// All of a record that holds whatever the models are. State folders keep it in this layout.
#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    /// The document's id, then those of its chains.
    ids: Box<str>,
    /// Where each of them ends.
    ends: Box<[u32]>,
    pub lang: Lang,
    pub date: Option<i64>,
    pub source: Option<Interned<Box<str>>>,
    /// Hashes of the outlet's name and of the link's host, in any letter case; 0 for none.
    pub outlet: [u32; 2],
    /// A hash of the whole document.
    pub version: u64,
    pub sketch: Sketch,
    /// For each chain, its mentions in code points; empty unless they were asked for.
    pub mentions: Box<[Box<[[u32; 2]]>]>,
}

/// What the dataflow's method has read of the chains.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// Equal for close copies. All names sample their chains by it, so two names that share many
    /// documents also share some of their samples.
    pub story: u64,
    /// The forms of the chains' other names, each after its chain's index, in order.
    pub aliases: Box<[(u32, u64)]>,
    /// Whether the tagger found the chains, and did not get them supplied.
    pub is_tagged: bool,
    pub contexts: WordCounts,
    /// That of any other method than `news`, in a layout of its own.
    pub other: Box<[u8]>,
}

impl Header {
    pub fn new<'a>(
        document: &'a Document,
        chain_ids: impl Iterator<Item = &'a str>,
        version: u64,
    ) -> Self {
        let mut ids = String::new();
        let ends = std::iter::once(&*document.id).chain(chain_ids).map(|id| {
            ids.push_str(id);
            ids.len() as u32
        });
        let ends = ends.collect();
        let host = document.url.as_deref().and_then(|url| url.split_once("//"));
        let host = host.and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
        let host = host.map(|host| host.trim_start_matches("www."));
        Self {
            ids: ids.into(),
            ends,
            lang: document.lang.unwrap_or(Lang::UNKNOWN),
            date: document.date,
            source: document.source.as_deref().map(Interned::from),
            outlet: [document.source.as_deref(), host].map(|name| name.map_or(0, outlet_key)),
            version,
            sketch: Sketch::of(&document.text),
            mentions: Box::default(),
        }
    }
}

/// Never 0.
pub fn outlet_key(name: &str) -> u32 {
    (xxh3_64(name.trim().to_lowercase().as_bytes()) as u32).max(1)
}

impl Record {
    pub fn new(header: Header, names: Box<[Spelling]>, evidence: Evidence) -> Self {
        Self { key: DocKey::of(&header.ids[..header.ends[0] as usize]), header, names, evidence }
    }

    pub fn id(&self) -> &str {
        &self.header.ids[..self.header.ends[0] as usize]
    }

    pub fn chain_id(&self, index: usize) -> &str {
        let Header { ids, ends, .. } = &self.header;
        &ids[ends[index] as usize..ends[index + 1] as usize]
    }

    pub fn mentions(&self, index: usize) -> &[[u32; 2]] {
        self.header.mentions.get(index).map_or(&[], |mentions| mentions)
    }

    /// Each chain's id and name.
    pub fn chains(&self) -> impl Iterator<Item = (&str, &str)> {
        self.names.iter().enumerate().map(|(index, name)| (self.chain_id(index), name.written()))
    }

    /// `None` if the reference, which must be to this document, is stale.
    pub fn index_of(&self, reference: &Reference) -> Option<usize> {
        reference.find(self.chains())
    }

    pub fn reference(&self, index: usize) -> Reference {
        let (chain, name) = (self.chain_id(index).into(), self.names[index].written().into());
        Reference { doc: self.id().into(), chain, name: Some(name), doubt: false }
    }
}
