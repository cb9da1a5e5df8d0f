//! `coreflow train pos`, `train wordnet` and `train heuristics`: the models of the 2000 paper.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Outcome;
use super::annotate_anaphora::read_afresh;
use coreflow_anaphora::{Discourse, Extent, Heuristics, Resolver, syntax, wordnet};
use coreflow_annotate::chain_names;
use coreflow_annotate::{self as annotate, Annotator};
use coreflow_core::document::Document;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_eval::{ChainOptions, ChainTally};
use coreflow_formats::corpus::{self, Annotated};
use coreflow_train::anaphora as trainers;
use coreflow_train::anaphora::heuristics::{self, LabelledDiscourse, TrainingCorpus};

#[derive(clap::Args)]
pub struct PosArgs {
    /// Treebanks of one language, in CoNLL-U. Those without syntax train the tagger alone
    #[arg(required = true, value_name = "TREEBANK")]
    treebanks: Vec<PathBuf>,
    /// Report accuracy on this treebank, which is not learnt from
    #[arg(long, value_name = "TREEBANK")]
    test: Vec<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn pos(args: PosArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let model = trainers::syntax::train(&read_all(&args.treebanks)?)?;
    syntax::FORMAT.write(&model, &args.out)?;
    for path in &args.test {
        let accuracy = trainers::syntax::accuracy(&model, &corpus::read(path, chain_names)?);
        let shown = accuracy.map(|(measure, percent)| format!("{measure} {percent:.1}%"));
        eprintln!("{}: {}", path.display(), shown.join(", "));
    }
    Ok(Outcome::Complete)
}

#[derive(clap::Args)]
pub struct WordnetArgs {
    /// The folder with WordNet 3.0's database files
    #[arg(long, value_name = "DIR")]
    english: PathBuf,
    /// The Romanian wordnet, in the Open Multilingual Wordnet's format
    #[arg(long, value_name = "FILE")]
    romanian: PathBuf,
    /// A Romanian treebank, for the inflected forms of nouns
    #[arg(long, value_name = "TREEBANK")]
    forms: Vec<PathBuf>,
    /// Where to write the tables
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn wordnet(args: WordnetArgs) -> Result<Outcome> {
    let tables = trainers::wordnet::build(&args.english, &args.romanian, &read_all(&args.forms)?)?;
    wordnet::FORMAT.write(&tables, &args.out)?;
    Ok(Outcome::Complete)
}

#[derive(clap::Args)]
pub struct HeuristicsArgs {
    /// English or Romanian text with chains of whole phrases: CoNLL-2012, CorefUD, MUC or JSON Lines
    #[arg(required = true, value_name = "CORPUS")]
    labelled: Vec<PathBuf>,
    /// Text in those formats, from which classes of nouns are grown
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    unlabelled: Vec<PathBuf>,
    /// Labelled text that is not learnt from; the round that does best on it is kept
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    held_out: Vec<PathBuf>,
    /// The heuristics to start from [default: the built-in seeds]
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// How many new heuristics each round keeps
    #[arg(long, value_name = "K", default_value_t = 40)]
    keep: usize,
    /// Rounds of meta-bootstrapping
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Where to write the heuristics
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn heuristics(args: HeuristicsArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let seeds = args.seeds.as_deref().map_or_else(|| Ok(Heuristics::seeds()), Heuristics::read)?;
    let annotator = Annotator::new(&annotate::Settings::default(), Path::new(""))?;
    let keys = read_all(&args.labelled)?;
    let (links, pairs, structures) = heuristics::expansion(&keys);
    eprintln!(
        "{links} links expand to {pairs}; the longest chain has 10^{structures:.0} structures"
    );
    let labelled = analyse(&annotator, keys)
        .map(|(key, _, discourse)| LabelledDiscourse::new(discourse, &key));
    let unlabelled =
        analyse(&annotator, read_all(&args.unlabelled)?).map(|(_, _, discourse)| discourse);
    let corpus = TrainingCorpus { labelled: labelled.collect(), unlabelled: unlabelled.collect() };
    ensure!(
        links > 0 && !corpus.labelled.is_empty(),
        "no English or Romanian document has a chain of two mentions"
    );
    let held_out: Vec<_> = analyse(&annotator, read_all(&args.held_out)?).collect();

    let mut best = (f64::MIN, seeds.clone());
    let mut current = seeds.clone();
    report("seeds", &current, &held_out)?;
    for round in 1..=args.rounds {
        current = heuristics::bootstrap(&corpus, &seeds, &current, args.keep);
        let score = report(&format!("round {round}"), &current, &held_out)?;
        if score >= best.0 {
            best = (score, current.clone());
        }
    }
    write_atomically(&args.out, |out| Ok(out.write_all(best.1.to_toml()?.as_bytes())?))?;
    Ok(Outcome::Complete)
}

/// A document as marked, the same with only our names, and its phrases.
type Analysed = (Annotated, Document, Discourse);

fn analyse(annotator: &Annotator, documents: Vec<Annotated>) -> impl Iterator<Item = Analysed> {
    documents.into_iter().filter_map(|marked| {
        let (document, discourse) = read_afresh(annotator, &marked, None);
        Some((marked, document, discourse?))
    })
}

/// Prints the state of training, and returns the CoNLL F1 on the held-out text.
fn report(stage: &str, heuristics: &Heuristics, held_out: &[Analysed]) -> Result<f64> {
    let resolver = Resolver::new(heuristics.clone(), Extent::Phrases);
    let mut tally = ChainTally::default();
    for (key, document, discourse) in held_out {
        let mut document = document.clone();
        resolver.resolve(&mut document, discourse);
        tally.add(
            key,
            &Annotated::from(&document),
            &ChainOptions { exact: true, ..ChainOptions::default() },
        )?;
    }
    let score = tally.scores().conll.f1;
    let scored =
        if held_out.is_empty() { String::new() } else { format!(", held-out CoNLL F1 {score:.1}") };
    eprintln!(
        "{stage}: {} heuristics, similarity {}{scored}",
        heuristics.list.len(),
        heuristics.similarity
    );
    Ok(score)
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<Annotated>> {
    let files: Result<Vec<_>> = paths.iter().map(|path| corpus::read(path, chain_names)).collect();
    Ok(files?.into_iter().flatten().collect())
}
