//! `coreflow train lists`: fits the list model on labelled feeds and watchlists for them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use coreflow_annotate::Annotator;
use coreflow_core::keys::DocKey;
use coreflow_engine::config::{self, Dataflow};
use coreflow_engine::method::Method;
use coreflow_formats::corpus::EntityTable;
use coreflow_resolve::News;
use coreflow_resolve::lists::Tables;
use coreflow_train::names::screening::{Screening, learn};

use super::Outcome;
use super::gold::read_documents;
use super::model_output::ModelOutput;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with docs.jsonl and gold.tsv, and a watchlist whose ids are entities of gold.tsv or
    /// those of strangers; may be repeated
    #[arg(long, required = true, num_args = 2, value_names = ["CORPUS", "LIST"])]
    screen: Vec<PathBuf>,
    #[command(flatten)]
    output: ModelOutput,
}

pub fn run(args: &Args) -> Result<Outcome> {
    args.output.check()?;
    let Method::News(news) = Dataflow::open(config::DEFAULT)?.method else {
        bail!("the default dataflow has a [paper] table");
    };
    let corpora = args.screen.chunks(2).map(|it| Ok((&it[0], screen(&news, &it[0], &it[1])?)));
    let corpora = corpora.collect::<Result<Vec<_>>>()?;
    args.output.write(&corpora, learn)?;
    Ok(Outcome::Complete)
}

/// With the chains that the tagger finds, and their slips.
fn screen(news: &News, folder: &Path, path: &Path) -> Result<Screening> {
    let list = Tables::load((&Default::default(), folder), Some(path), news.matcher.clone())?;
    let key = EntityTable::read(&folder.join("gold.tsv"))?;
    let mut named_in = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (chain, row) in &key.rows {
        named_in.entry(&row.entity).or_default().insert(&chain.doc);
    }
    let is_of_use = named_in.keys().any(|id| list.entries.contains_key(&DocKey::of(id)));
    ensure!(is_of_use, "{}: no id is an entity of {}", path.display(), folder.display());
    let annotator = Annotator::new(&Default::default(), Path::new(""))?;
    let mut documents = Vec::from_iter(read_documents(&folder.join("docs.jsonl"))?.into_values());
    for document in &mut documents {
        document.chains = None;
        annotator.find_names(document);
    }
    Ok(Screening::of((news, &list), &documents, &named_in))
}
