//! What is kept of a line once it has been read: no text, only what clustering and events need.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::citation::Citation;
pub use crate::label::Label;
use crate::packed::Packed;
use coreflow_cluster::{ChainFeatures, DocumentFeatures};
use coreflow_core::correction::{Correction, Reference};
use coreflow_core::document::{Document, Lang};
use coreflow_core::keys::{ChainKey, DocKey};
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
    /// The document is as it was, but other chains of it are ignored now.
    pub is_rescreened: bool,
}

impl Update {
    pub fn new(sequence: u64, key: DocKey, entry: Entry) -> Self {
        Self { sequence, key, entry, time: None, packed: None, is_rescreened: false }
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
    pub citation: Citation,
}

/// The chains as the dataflow's method sees them. A chain without evidence stays alone.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Evidence {
    News(Arc<DocumentFeatures>),
    Paper(Box<[Arc<PaperChain>]>),
}

impl Record {
    /// `None` if the reference, which must be to this document, is stale.
    pub fn position_of(&self, reference: &Reference) -> Option<usize> {
        reference.find(self.chains.iter().map(|label| (label.id(), &*label.name)))
    }

    /// The record of only the chains at these positions, which are sorted.
    pub fn keep(&self, positions: &[usize]) -> Self {
        let renumbered = |chain: ChainKey| {
            let index = positions.binary_search(&(chain.index as usize)).ok()? as u32;
            Some(ChainKey { index, ..chain })
        };
        let evidence = match &self.evidence {
            Evidence::News(all) => {
                let kept = |old: ChainFeatures| {
                    Some(ChainFeatures { chain: renumbered(old.chain)?, ..old })
                };
                let kept: Vec<_> = all.unpack_all().filter_map(kept).collect();
                Evidence::News(DocumentFeatures::pack(&kept))
            }
            Evidence::Paper(all) => Evidence::Paper(Box::from_iter(all.iter().filter_map(|old| {
                Some(Arc::new(PaperChain { key: renumbered(old.key)?, ..(**old).clone() }))
            }))),
        };
        let chains = positions.iter().map(|&position| self.chains[position].clone()).collect();
        Self {
            id: self.id.clone(),
            chains,
            evidence,
            citation: self.citation.keep(positions),
            ..*self
        }
    }

    pub fn features(&self) -> Option<&Arc<DocumentFeatures>> {
        if let Evidence::News(features) = &self.evidence { Some(features) } else { None }
    }

    /// Of the chain at this position, unless its name says nothing.
    pub fn chain_features(&self, position: u32) -> Option<ChainFeatures> {
        let features = self.features()?;
        Some(features.unpack(features.row_of(position)?))
    }

    pub fn paper_chains(&self) -> &[Arc<PaperChain>] {
        match &self.evidence {
            Evidence::News(_) => &[],
            Evidence::Paper(chains) => chains,
        }
    }
}

impl Entry {
    pub fn correction(&self) -> Option<&Correction> {
        if let Self::Correction(correction) = self { Some(correction) } else { None }
    }

    pub fn date(&self) -> Option<i64> {
        match self {
            Self::Document(record) => record.date,
            Self::PairSide(document) => document.date,
            Self::Correction(_) | Self::Absent => None,
        }
    }
}
