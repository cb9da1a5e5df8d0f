//! A gold corpus as `tune` reads it: a folder with `docs.jsonl` and `gold.tsv`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use coreflow_annotate::chain_names;
use coreflow_annotate::{self as annotate, Annotator};
use coreflow_core::document::{Chain, ChainRef, Document, EntityType, Lang, Line};
use coreflow_core::table::tsv_field;
use coreflow_eval::{Labelled, Labels};
use coreflow_formats::corpus::EntityTable;
use coreflow_formats::input::{self, Options, Source};
use coreflow_paper::{self as paper, Paper};
use coreflow_train::paper::{DevelopmentSet, development_entities};

pub struct GoldCorpus {
    documents: BTreeMap<String, Document>,
    key: EntityTable,
    types: Vec<EntityType>,
    development: BTreeSet<String>,
}

impl GoldCorpus {
    pub fn read(folder: &Path, types: &[EntityType]) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "{} is not a folder with docs.jsonl and gold.tsv",
            folder.display()
        );
        let mut corpus = Self {
            documents: read_documents(&folder.join("docs.jsonl"))?,
            key: EntityTable::read(&folder.join("gold.tsv"))?,
            types: types.to_vec(),
            development: BTreeSet::new(),
        };
        let chains = corpus.documents.values().flat_map(|document| {
            let lang = document.lang.unwrap_or(Lang::UNKNOWN);
            corpus.keyed_chains(document).map(move |(_, entity)| (entity, lang))
        });
        let development = development_entities(chains);
        ensure!(
            !development.is_empty(),
            "{}: too few entities of gold.tsv have a chain of these types in docs.jsonl",
            folder.display()
        );
        corpus.development = development.into_iter().map(str::to_owned).collect();
        Ok(corpus)
    }

    /// The document's chains of the chosen types that the key has, each with its entity.
    fn keyed_chains<'a>(
        &'a self,
        document: &'a Document,
    ) -> impl Iterator<Item = (&'a Chain, &'a str)> {
        let chains = document.chains.iter().flatten();
        chains.filter(|chain| self.types.contains(&chain.entity_type)).filter_map(|chain| {
            let reference = ChainRef { doc: document.id.clone(), chain: chain.id.clone() };
            Some((chain, self.key.rows.get(&reference)?.entity.as_str()))
        })
    }

    pub fn development_sample(&self, paper: &Paper, exact: bool) -> Result<DevelopmentSet> {
        let (mut chains, mut entities) = (Vec::new(), Labels::default());
        for document in self.documents.values() {
            let (named, golds): (Vec<_>, Vec<_>) = self
                .keyed_chains(document)
                .filter(|(_, entity)| self.development.contains(*entity))
                .map(|(chain, entity)| {
                    ((chain, paper::first_name(chain).unwrap_or_default()), entity)
                })
                .unzip();
            let read = paper.read(document, &named);
            let read = read.with_context(|| format!("document {:?}", document.id))?;
            let mut read = read.into_iter().peekable();
            for (entity, index) in golds.into_iter().zip(0..) {
                let gold =
                    Labelled { gold: entities.number(entity), found: 0, lang: document.lang };
                chains.push((read.next_if(|chain| chain.key.index == index), gold));
            }
        }
        Ok(DevelopmentSet::new(chains, paper, exact))
    }

    pub fn write_splits(corpora: &[Self], out: &mut dyn Write) -> Result<()> {
        writeln!(out, "doc\tchain\tentity\tpart")?;
        for corpus in corpora {
            for document in corpus.documents.values() {
                for (chain, entity) in corpus.keyed_chains(document) {
                    let part = if corpus.development.contains(entity) { "dev" } else { "test" };
                    let [doc, chain, entity] = [&document.id, &chain.id, entity].map(tsv_field);
                    writeln!(out, "{doc}\t{chain}\t{entity}\t{part}")?;
                }
            }
        }
        Ok(())
    }
}

/// Stops at a bad line, since settings fitted on the rest would mislead.
pub fn read_documents(path: &Path) -> Result<BTreeMap<String, Document>> {
    let options = Options::default();
    let mut source = Source::open(&[path.to_owned()], &options)?;
    let annotator = Annotator::new(&annotate::Settings::default(), Path::new(""))?;
    let mut documents = BTreeMap::new();
    while let Some(frame) = source.next_frame()? {
        for line in input::parse(&frame, &options, chain_names) {
            match line {
                Ok(Line::Document(mut document)) => {
                    // As in a run, or a document without `lang` would have no mapped context.
                    annotator.find_names(&mut document);
                    documents.insert(document.id.clone(), document);
                }
                Ok(Line::Delete { id }) => drop(documents.remove(&id)),
                Ok(Line::Correction(_)) => {
                    bail!("{}: a gold corpus may hold no ruling or known entity", frame.place)
                }
                Err(rejection) => bail!("{}: {rejection}", rejection.place),
            }
        }
    }
    Ok(documents)
}
