//! `coreflow eval entities`.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::shared::{entity_type, json_line, score_table};
use coreflow_annotate::chain_names;
use coreflow_core::document::{ChainRef, EntityType, Lang};
use coreflow_core::table::terminal_text;
use coreflow_eval::{EntityScores, Labelled, Labels, score_entities};
use coreflow_formats::corpus::{self, EntityTable};

#[derive(clap::Args)]
pub struct Args {
    /// The key: a table with the columns doc, chain and entity, and perhaps type and lang
    gold: PathBuf,
    /// The clustering to score, with the same columns
    found: PathBuf,
    /// The entity types to score, or "all"
    #[arg(long, value_delimiter = ',', default_value = "PER,ORG", value_parser = entity_type)]
    types: Vec<EntityType>,
    /// What a chain of no cross-lingual entity costs B³target's precision, from 0 to 1
    #[arg(long, default_value_t = 1.0, value_name = "WEIGHT", value_parser = weight)]
    target_weight: f64,
    /// Take types and languages that the key lacks from these documents
    #[arg(long, value_name = "DOCS.jsonl")]
    docs: Option<PathBuf>,
    /// Print one JSON object, with all the digits
    #[arg(long)]
    json: bool,
}

fn weight(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|weight| (0.0..=1.0).contains(weight))
        .ok_or("not a number from 0 to 1")
}

#[derive(Serialize)]
struct EntityReport<'a> {
    #[serde(flatten)]
    overall: EntityScores,
    /// Scored chains that the clustering lacks. Each counts as an entity of its own.
    missing: usize,
    /// Chains of the chosen types that the key lacks. They are not scored.
    extra: usize,
    by_type: BTreeMap<&'a str, EntityScores>,
}

pub fn report(args: &Args) -> Result<String> {
    let (mut gold, found) = (EntityTable::read(&args.gold)?, EntityTable::read(&args.found)?);
    ensure!(!gold.rows.is_empty(), "{} holds no chains", args.gold.display());
    if let Some(path) = &args.docs {
        for document in corpus::read(path, chain_names)? {
            for chain in document.chains {
                let place = ChainRef { doc: document.id.clone(), chain: chain.id };
                describe(&mut gold, &place, chain.entity_type, document.lang);
            }
        }
    }
    for (chain, row) in &found.rows {
        describe(&mut gold, chain, row.entity_type.clone(), row.lang);
    }
    describe_by_neighbours(&mut gold);

    let report = score(&gold, &found, args);
    ensure!(report.overall.chains > 0, "the key has no chains of the types asked for; see --types");
    if report.missing > 0 {
        eprintln!(
            "warning: chains missing from the clustering, scored as singletons: {}",
            report.missing
        );
    }
    if report.extra > 0 {
        eprintln!("warning: chains missing from the key, not scored: {}", report.extra);
    }
    let untyped = gold.rows.values().filter(|row| row.entity_type.is_none()).count();
    if untyped > 0 {
        eprintln!(
            "warning: chains of unknown type, scored whatever --types says: {untyped}; see --docs"
        );
    }
    note_other_types(&gold, &report);
    if args.json {
        return json_line(&report);
    }
    let by_type = report.by_type.iter().map(|(label, scores)| table(label, scores));
    Ok(std::iter::once(table("overall", &report.overall))
        .chain(by_type)
        .collect::<Vec<_>>()
        .join("\n"))
}

/// A misspelt type would otherwise take its chains out of the scores unseen.
fn note_other_types(gold: &EntityTable, report: &EntityReport) {
    let mut counts = BTreeMap::<&str, usize>::new();
    let labels = gold.rows.values().filter_map(|row| Some(row.entity_type.as_ref()?.as_str()));
    for label in labels.filter(|label| !report.by_type.contains_key(label)) {
        *counts.entry(label).or_default() += 1;
    }
    if !counts.is_empty() {
        let count = |(label, chains)| format!("{chains} {}", terminal_text(label));
        let listed: Vec<_> = counts.into_iter().map(count).collect();
        eprintln!("chains of other types, not scored: {}; see --types", listed.join(", "));
    }
}

/// Fills in what the key does not yet say of a chain.
fn describe(
    gold: &mut EntityTable,
    chain: &ChainRef,
    entity_type: Option<EntityType>,
    lang: Option<Lang>,
) {
    if let Some(row) = gold.rows.get_mut(chain) {
        row.entity_type = row.entity_type.take().or(entity_type);
        row.lang = row.lang.or(lang);
    }
}

/// A chain that the clustering lacks has its entity's type and its document's language.
fn describe_by_neighbours(gold: &mut EntityTable) {
    let (mut types, mut langs) = (HashMap::new(), HashMap::new());
    for (chain, row) in &gold.rows {
        types.extend(row.entity_type.clone().map(|entity_type| (row.entity.clone(), entity_type)));
        langs.extend(row.lang.map(|lang| (chain.doc.clone(), lang)));
    }
    for (chain, row) in &mut gold.rows {
        row.entity_type = row.entity_type.take().or_else(|| types.get(&row.entity).cloned());
        row.lang = row.lang.or_else(|| langs.get(&chain.doc).copied());
    }
}

fn score<'a>(gold: &'a EntityTable, found: &EntityTable, args: &Args) -> EntityReport<'a> {
    let takes_all = args.types.contains(&EntityType::parse("all"));
    let is_chosen = |entity_type: &Option<EntityType>| {
        takes_all || entity_type.as_ref().is_none_or(|entity_type| args.types.contains(entity_type))
    };
    let (mut gold_labels, mut found_labels) = (Labels::default(), Labels::default());
    let (mut all, mut by_type, mut missing) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), 0);
    for (chain, row) in gold.rows.iter().filter(|(_, row)| is_chosen(&row.entity_type)) {
        let entity = found.rows.get(chain).map(|row| &row.entity).ok_or(chain);
        missing += usize::from(entity.is_err());
        let labelled = Labelled {
            gold: gold_labels.number(&row.entity),
            found: found_labels.number(entity),
            lang: row.lang,
        };
        all.push(labelled);
        if let Some(entity_type) = &row.entity_type {
            by_type.entry(entity_type.as_str()).or_default().push(labelled);
        }
    }
    let extra = found
        .rows
        .iter()
        .filter(|(chain, row)| is_chosen(&row.entity_type) && !gold.rows.contains_key(chain));
    let scores = |chains: Vec<Labelled>| score_entities(&chains, args.target_weight);
    EntityReport {
        overall: scores(all),
        missing,
        extra: extra.count(),
        by_type: by_type.into_iter().map(|(label, chains)| (label, scores(chains))).collect(),
    }
}

fn table(title: &str, scores: &EntityScores) -> String {
    let EntityScores {
        chains, gold_entities, found_entities, target_gold_entities, vi, nvi, ..
    } = scores;
    let mut rows = vec![("B³", scores.b3)];
    rows.extend((*target_gold_entities > 0).then_some(("B³target", scores.b3_target)));
    rows.extend([("CEAF-m", scores.ceaf_m), ("CEAF-e", scores.ceaf_e), ("MUC", scores.muc)]);
    format!(
        "{}: {chains} chains; entities: {gold_entities} gold ({target_gold_entities} cross-lingual), \
         {found_entities} found\n{}{:14}{vi:26.3}\n{:14}{nvi:26.3}\n",
        terminal_text(title),
        score_table(&rows),
        "VI",
        "NVI",
    )
}
