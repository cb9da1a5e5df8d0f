//! The seam between the engine and a method of clustering: from a document to its record, and from
//! records to a partition. Only this file and `dataflow/wiring.rs` tell the methods apart.

use std::sync::Arc;

use anyhow::Result;
use coreflow_core::document::{Chain, Document};
use coreflow_core::shared::Shared;
use coreflow_names::name_table::spelling;
use coreflow_paper::{Paper, PaperChain, first_name};
use coreflow_resolve::record::{Evidence, Header};
use coreflow_resolve::{Cluster, NamedChain, News, Placement, Record};

use crate::message::Chains;

pub enum Method {
    News(Arc<News>),
    /// That of the 2011 paper.
    Paper(Arc<Paper>),
}

impl Method {
    pub fn news(&self) -> Option<&Arc<News>> {
        if let Self::News(news) = self { Some(news) } else { None }
    }

    pub fn paper(&self) -> Option<&Arc<Paper>> {
        if let Self::Paper(paper) = self { Some(paper) } else { None }
    }

    /// The record of a document, whose header lists these chains.
    pub(crate) fn read(
        &self,
        document: &Document,
        header: Header,
        chains: &[&Chain],
    ) -> Result<Record> {
        let paper = match self {
            Self::News(news) => return Ok(news.read(document, header, chains)),
            Self::Paper(paper) => paper,
        };
        let named: Vec<_> =
            chains.iter().map(|&it| (it, first_name(it).unwrap_or_default())).collect();
        let names =
            named.iter().map(|(chain, name)| spelling(name, &chain.entity_type, header.lang));
        let other = bincode::serialize(&paper.read(document, &named)?)?.into();
        let names = names.collect();
        Ok(Record::new(header, names, Evidence { other, ..Evidence::default() }))
    }

    /// What the user should know of how a document is read.
    pub(crate) fn warning(&self, document: &Document) -> Option<String> {
        self.paper()?.gap(document)
    }

    /// From scratch. `exact` has the paper's method count its prior on these chains, as published.
    pub(crate) fn resolve(
        &self,
        all: &[Chains],
        exact: bool,
    ) -> (Vec<Placement>, Vec<Shared<Cluster>>) {
        match self {
            Self::News(news) => {
                let chains = all
                    .iter()
                    .flat_map(|it| it.indices().filter_map(|at| NamedChain::of(&it.record, at)));
                news.resolve(&Vec::from_iter(chains))
            }
            Self::Paper(paper) => {
                let chains: Vec<_> = all.iter().flat_map(paper_chains).collect();
                (Vec::new(), paper.resolve(&Vec::from_iter(chains.iter().map(|it| &**it)), exact))
            }
        }
    }
}

pub(crate) fn paper_chains(Chains { record, ignored }: &Chains) -> Vec<Arc<PaperChain>> {
    let mut chains: Vec<Arc<PaperChain>> =
        bincode::deserialize(&record.evidence.other).expect("the paper's method made the record");
    chains.retain(|chain| !ignored.contains(&chain.key.index));
    chains
}
