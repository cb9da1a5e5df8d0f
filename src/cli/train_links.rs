//! `coreflow train links`: fits the link model on labelled feeds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use coreflow_annotate::Annotator;
use coreflow_core::document::{Chain, ChainRef, Document, Lang};
use coreflow_engine::config::{self, Dataflow};
use coreflow_engine::method::Method;
use coreflow_formats::corpus::EntityTable;
use coreflow_names::ChainNames;
use coreflow_resolve::examples::Examples;
use coreflow_resolve::record::Header;
use coreflow_resolve::{NamedChain, News};
use coreflow_train::names::links::learn;

use super::Outcome;
use super::gold::read_documents;
use super::model_output::ModelOutput;
use super::name_pairs::NamePairs;

#[derive(clap::Args)]
pub struct Args {
    /// Folders with a docs.jsonl, whose chains are marked, and a gold.tsv
    #[arg(required = true, value_name = "CORPUS")]
    corpora: Vec<PathBuf>,
    /// Also learn from the chains that the tagger finds in this corpus, with their slips; may be repeated
    #[arg(long, value_name = "CORPUS")]
    raw: Vec<PathBuf>,
    /// Also learn from a table of pairs of names, as `names match` reads it, whose column `same` is 1 or 0; may be repeated
    #[arg(long, value_name = "FILE")]
    pairs: Vec<PathBuf>,
    /// The dataflow whose name model, contexts and window propose the pairs
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::DEFAULT)]
    dataflow: String,
    #[command(flatten)]
    output: ModelOutput,
}

pub fn run(args: &Args) -> Result<Outcome> {
    args.output.check()?;
    let Method::News(news) = Dataflow::open(&args.dataflow)?.method else {
        bail!("{} has a [paper] table; fit it with `tune` instead", args.dataflow);
    };
    let marked = args.corpora.iter().map(|folder| Ok((folder, examples(&news, folder, false)?)));
    let raw = args.raw.iter().map(|folder| Ok((folder, examples(&news, folder, true)?)));
    let tables = args.pairs.iter().map(|file| Ok((file, labelled_names(&news, file)?)));
    let corpora = marked.chain(raw).chain(tables).collect::<Result<Vec<_>>>()?;
    args.output.write(&corpora, learn)?;
    eprintln!(
        "trained on {} pairs",
        corpora
            .iter()
            .map(|(_, examples)| examples.pairs.len() + examples.names.len())
            .sum::<usize>()
    );
    Ok(Outcome::Complete)
}

fn labelled_names(news: &News, file: &Path) -> Result<Examples> {
    let mut pairs = NamePairs::open(file)?;
    let (label, mut names) = (pairs.table.column("same")?, Vec::new());
    while let Some((keys, row)) = pairs.next().transpose()? {
        let is_same = match row.get(label) {
            "0" => false,
            "1" => true,
            other => return Err(pairs.table.error(&row, anyhow!("same is {other:?}, not 1 or 0"))),
        };
        let [one, other] = keys.map(|key| news.matcher.analyse(&key));
        // Whose a short name is goes by its context, which a table lacks.
        let features =
            news.matcher.features(&one, &other).filter(|_| one.fullness() == other.fullness());
        names.extend(features.map(|features| (features, is_same)));
    }
    Ok(Examples { names, ..Examples::default() })
}

/// Of the people and organisations.
fn examples(news: &News, folder: &Path, is_raw: bool) -> Result<Examples> {
    let documents = read_documents(&folder.join("docs.jsonl"))?;
    let key = EntityTable::read(&folder.join("gold.tsv"))?;
    let (mut chains, mut entities, mut numbers) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    let annotator = Annotator::new(&Default::default(), Path::new(""))?;
    for marked in documents.values() {
        let mut document = marked.clone();
        document.chains.take_if(|_| is_raw);
        annotator.find_names(&mut document);
        let sources = Vec::from_iter(
            document.chains.iter().flatten().filter(|it| it.names().next().is_some()),
        );
        let record = std::sync::Arc::new(news.read(
            &document,
            Header::new(&document, sources.iter().map(|it| &*it.id), 0),
            &sources,
        ));
        for named in (0..sources.len()).filter_map(|index| NamedChain::of(&record, index)) {
            let chain = sources[named.index];
            if !chain.entity_type.is_person_or_organisation() {
                continue;
            }
            let source = if is_raw { partner(chain, marked) } else { Some(chain) };
            let reference =
                source.map(|it| ChainRef { doc: document.id.clone(), chain: it.id.clone() });
            if let Some(row) = reference.and_then(|reference| key.rows.get(&reference)) {
                let next = numbers.len() as u32;
                entities.insert(named.key(), *numbers.entry(&row.entity).or_insert(next));
            }
            chains.push(named);
        }
    }
    let examples = news.examples(&chains, &entities);
    ensure!(!examples.pairs.is_empty(), "{}: no two names of gold.tsv are alike", folder.display());
    Ok(examples)
}

/// The marked chain that shares the most bytes with a found chain's own name.
fn partner<'a>(found: &Chain, marked: &'a Document) -> Option<&'a Chain> {
    let own = ChainNames::of(found, marked.lang.unwrap_or(Lang::UNKNOWN))?.own;
    let span = found.names().find(|mention| mention.text == own.written())?.span.as_ref()?;
    let shared = |chain: &Chain| {
        let spans = chain.names().filter_map(|mention| mention.span.as_ref());
        spans.map(|it| it.end.min(span.end).saturating_sub(it.start.max(span.start))).sum::<usize>()
    };
    marked.chains.iter().flatten().filter(|it| shared(it) > 0).max_by_key(|it| shared(it))
}
