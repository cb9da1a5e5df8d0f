//! What is kept of a line once it has been read: no text, only what clustering and events need.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::packing::Packed;
use coreflow_cluster::ChainFeatures;
use coreflow_core::correction::Correction;
use coreflow_core::document::{Document, EntityType, Lang};
use coreflow_core::keys::DocKey;
use coreflow_paper::PaperChain;

/// What an id stands for, from its latest line on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Document(Arc<Record>),
    /// A document that is read together with its translations, so its text is kept.
    PairSide(Arc<Document>),
    Correction(Arc<Correction>),
    Absent,
}

/// What one line makes of its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    /// The line's position in the input.
    pub sequence: u64,
    pub key: DocKey,
    pub entry: Entry,
    /// What retention goes by: the document's date, or the stream's time when an undated one came.
    pub time: Option<i64>,
    /// For the store, unless there is none or the document came from it unchanged.
    pub packed: Option<Box<Packed>>,
}

impl Update {
    pub fn new(sequence: u64, key: DocKey, entry: Entry) -> Self {
        Self { sequence, key, entry, time: None, packed: None }
    }

    pub fn last_for_each_id(mut updates: Vec<Self>) -> Vec<Self> {
        // Stable, because the articles of one reply share a position.
        updates.sort_by_key(|update| (update.key, update.sequence));
        updates.reverse();
        updates.dedup_by_key(|update| update.key);
        updates
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: Box<str>,
    pub lang: Lang,
    pub date: Option<i64>,
    /// A hash of the whole document if it is stored, else 0.
    pub version: u64,
    /// The chains that have a name.
    pub chains: Box<[Label]>,
    pub evidence: Evidence,
}

/// A chain as events show it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub id: Box<str>,
    pub entity_type: EntityType,
    pub name: Box<str>,
    /// Code point offsets of the mentions, if they were asked for.
    pub mentions: Box<[[u32; 2]]>,
}

/// The chains as the dataflow's method sees them. A chain without evidence stays alone.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    News(Box<[Arc<ChainFeatures>]>),
    Paper(Box<[Arc<PaperChain>]>),
}

impl Record {
    pub fn chain_features(&self) -> &[Arc<ChainFeatures>] {
        match &self.evidence {
            Evidence::News(all_features) => all_features,
            Evidence::Paper(_) => &[],
        }
    }

    pub fn paper_chains(&self) -> &[Arc<PaperChain>] {
        match &self.evidence {
            Evidence::News(_) => &[],
            Evidence::Paper(chains) => chains,
        }
    }
}

impl Entry {
    pub fn date(&self) -> Option<i64> {
        match self {
            Self::Document(record) => record.date,
            Self::PairSide(document) => document.date,
            Self::Correction(_) | Self::Absent => None,
        }
    }
}
