//! `coreflow eval chains`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::shared::{entity_type, json_line, score_table};
use coreflow_annotate::chain_names;
use coreflow_core::document::EntityType;
use coreflow_eval::{ChainOptions, ChainScores, ChainTally};
use coreflow_formats::corpus::{self, Annotated};

#[derive(clap::Args)]
pub struct Args {
    /// The right chains: CoNLL-2012, CorefUD, MUC or JSON Lines
    key: PathBuf,
    /// The chains to score, in any of those formats
    response: PathBuf,
    /// Demand whole spans, even where the key gives a MIN string or a head
    #[arg(long)]
    exact: bool,
    /// Leave out chains of one mention, on both sides
    #[arg(long)]
    no_singletons: bool,
    /// Leave out chains that have another type [default: all are scored]
    #[arg(long, value_delimiter = ',', value_parser = entity_type)]
    types: Option<Vec<EntityType>>,
    /// Print one JSON object, with all the digits
    #[arg(long)]
    json: bool,
}

pub fn report(args: &Args) -> Result<String> {
    let (keys, mut responses) = (by_id(&args.key)?, by_id(&args.response)?);
    ensure!(!keys.is_empty(), "{} holds no documents", args.key.display());
    if let Some((key, response)) = keys.keys().next().zip(responses.keys().next().cloned())
        && !keys.keys().any(|id| responses.contains_key(id))
    {
        if keys.len() > 1 || responses.len() > 1 {
            bail!("the files share no document id: the key has {key:?}, the response {response:?}");
        }
        responses = responses.into_values().map(|only| (key.clone(), only)).collect();
    }

    let options = ChainOptions {
        exact: args.exact,
        no_singletons: args.no_singletons,
        types: args.types.clone(),
    };
    let mut tally = ChainTally::default();
    for (id, key) in &keys {
        let response = responses.remove(id).unwrap_or_else(|| {
            eprintln!(
                "warning: the response lacks document {id:?}, whose mentions count as missed"
            );
            Annotated { text: key.text.clone(), ..Annotated::default() }
        });
        tally.add(key, &response, &options).with_context(|| args.response.display().to_string())?;
    }
    for id in responses.keys() {
        eprintln!("warning: the key lacks document {id:?}, which is not scored");
    }
    if args.json { json_line(&tally.scores()) } else { Ok(table(&tally.scores())) }
}

fn by_id(path: &Path) -> Result<BTreeMap<String, Annotated>> {
    let mut documents = BTreeMap::new();
    for document in corpus::read(path, chain_names)? {
        if let Some(earlier) = documents.insert(document.id.clone(), document) {
            bail!("{}: two documents have the id {:?}", path.display(), earlier.id);
        }
    }
    Ok(documents)
}

fn table(scores: &ChainScores) -> String {
    let ChainScores { documents, key_mentions, response_mentions, .. } = scores;
    let table = score_table(&[
        ("mentions", scores.mentions),
        ("MUC", scores.muc),
        ("  nominal", scores.nominal),
        ("  pronominal", scores.pronominal),
        ("B³", scores.b3),
        ("CEAF-m", scores.ceaf_m),
        ("CEAF-e", scores.ceaf_e),
        ("BLANC", scores.blanc),
        ("CoNLL", scores.conll),
    ]);
    format!(
        "documents: {documents}; mentions: {key_mentions} in the key, {response_mentions} in the response\n{table}"
    )
}
