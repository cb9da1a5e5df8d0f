//! `coreflow eval blocking`: how many true pairs of names a dataflow gets to compare.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::cli::gold::read_documents;
use coreflow_core::document::{ChainRef, Lang};
use coreflow_engine::config::{self, Dataflow};
use coreflow_engine::method::Method;
use coreflow_formats::corpus::EntityTable;
use coreflow_names::ChainNames;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a docs.jsonl and a gold.tsv
    corpus: PathBuf,
    /// The dataflow whose matcher and window are measured
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::DEFAULT)]
    dataflow: String,
}

pub fn report(args: &Args) -> Result<String> {
    let Method::News(news) = Dataflow::open(&args.dataflow)?.method else {
        bail!("{} has a [paper] table; compare it with `batch --exact` instead", args.dataflow);
    };
    let documents = read_documents(&args.corpus.join("docs.jsonl"))?;
    let key = EntityTable::read(&args.corpus.join("gold.tsv"))?;
    let mut names = Vec::new();
    for document in documents.values() {
        for chain in document.chains.iter().flatten() {
            let reference = ChainRef { doc: document.id.clone(), chain: chain.id.clone() };
            let entity = key.rows.get(&reference).map(|row| row.entity.as_str());
            let named = ChainNames::of(chain, document.lang.unwrap_or(Lang::UNKNOWN));
            names.extend(named.map(|named| (entity, named.own)));
        }
    }
    names.sort_by(|one, other| (one.0, one.1.key()).cmp(&(other.0, other.1.key())));
    names.dedup_by(|one, other| (one.0, one.1.key()) == (other.0, other.1.key()));
    super::shared::json_line(&news.coverage(&names))
}
