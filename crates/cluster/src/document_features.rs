//! The features of a document's chains as they are held: in columns, with each name kept once.

use std::sync::Arc;

use coreflow_context::{Bag, PackedBags};
use coreflow_core::interned::Interned;
use coreflow_core::keys::{ChainKey, DocKey};
use coreflow_names::NameKey;
use serde::{Deserialize, Serialize};

use crate::features::{ChainFeatures, SamplePriority};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentFeatures {
    doc: DocKey,
    story: u64,
    year: Option<i16>,
    /// In the order of the chains.
    rows: Box<[Row]>,
    /// Each after the position of its row, in order.
    aliases: Box<[(u32, u64)]>,
    bags: PackedBags,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    name: Interned<NameKey>,
    index: u32,
    bag_fingerprint: u32,
}

/// One chain, still packed. Only its own features are sent to another process.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "ChainFeatures", into = "ChainFeatures")]
pub struct PackedChain {
    pub document: Arc<DocumentFeatures>,
    pub row: u32,
}

impl DocumentFeatures {
    /// The chains are of one document, and in order.
    pub fn pack(chains: &[ChainFeatures]) -> Arc<Self> {
        let of_document = |chain: &ChainFeatures| (chain.chain.doc, chain.story, chain.year);
        let (doc, story, year) = chains.first().map(of_document).unwrap_or_default();
        let row = |chain: &ChainFeatures| Row {
            name: chain.name.clone(),
            index: chain.chain.index,
            bag_fingerprint: chain.bag.fingerprint(),
        };
        let aliases = (0..)
            .zip(chains)
            .flat_map(|(row, chain)| chain.aliases.iter().map(move |&alias| (row, alias)));
        let bags = PackedBags::new(&chains.iter().map(|chain| &chain.bag).collect::<Vec<_>>());
        let (rows, aliases) = (chains.iter().map(row).collect(), aliases.collect());
        Arc::new(Self { doc, story, year, rows, aliases, bags })
    }

    pub fn chains(self: Arc<Self>) -> impl Iterator<Item = PackedChain> {
        (0..self.rows.len() as u32).map(move |row| PackedChain { document: self.clone(), row })
    }

    pub fn unpack_all(&self) -> impl Iterator<Item = ChainFeatures> {
        (0..self.rows.len() as u32).map(|row| self.unpack(row))
    }

    /// By a chain's position among the document's named ones. One whose name says nothing has no row.
    pub fn row_of(&self, index: u32) -> Option<u32> {
        Some(self.rows.binary_search_by_key(&index, |row| row.index).ok()? as u32)
    }

    pub fn unpack(&self, row: u32) -> ChainFeatures {
        let first = self.aliases.partition_point(|alias| alias.0 < row);
        let aliases = self.aliases[first..].iter().take_while(|alias| alias.0 == row);
        ChainFeatures {
            chain: self.chain(row),
            story: self.story,
            name: self.rows[row as usize].name.clone(),
            aliases: aliases.map(|alias| alias.1).collect(),
            bag: self.bag(row),
            year: self.year,
        }
    }

    pub fn chain(&self, row: u32) -> ChainKey {
        ChainKey { doc: self.doc, index: self.rows[row as usize].index }
    }

    pub fn name(&self, row: u32) -> &NameKey {
        &self.rows[row as usize].name
    }

    pub fn bag(&self, row: u32) -> Bag {
        self.bags.get(row as usize)
    }

    pub fn priority(&self, row: u32) -> SamplePriority {
        SamplePriority { story: self.story, bag: self.rows[row as usize].bag_fingerprint }
    }
}

impl From<ChainFeatures> for PackedChain {
    fn from(features: ChainFeatures) -> Self {
        Self { document: DocumentFeatures::pack(&[features]), row: 0 }
    }
}

impl From<PackedChain> for ChainFeatures {
    fn from(chain: PackedChain) -> Self {
        chain.document.unpack(chain.row)
    }
}
