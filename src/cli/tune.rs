//! `coreflow tune`: fits a `[paper]` dataflow on the development third of gold corpora.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Outcome;
use super::gold::GoldCorpus;
use super::topics::{SamplingArgs, topic_count};
use coreflow_core::document::EntityType;
use coreflow_core::files::{check_writable, write_atomically};
use coreflow_engine::config::{self, Dataflow};
use coreflow_engine::method::Method;
use coreflow_paper::{ContextMapping, Paper, Settings};
use coreflow_train::paper::{Parameter, Trial, tune};
use coreflow_train::topics::TopicCorpus;

#[derive(clap::Args)]
pub struct Args {
    /// Folders with a docs.jsonl and a gold.tsv; one setting is fitted for all of them
    #[arg(value_name = "CORPUS", required = true)]
    corpora: Vec<PathBuf>,
    /// The preset of the 2011 paper, or the file with a [paper] table, to start from
    #[arg(long, value_name = "NAME_OR_FILE", default_value = config::PAPER_DEFAULT)]
    dataflow: String,
    /// Write the tuned dataflow there
    #[arg(long, short, value_name = "OUT.toml")]
    out: PathBuf,
    /// The types to score
    #[arg(long, value_delimiter = ',', default_value = "PER,ORG")]
    types: Vec<String>,
    /// Tune for `batch --exact`, whose prior comes from the input
    #[arg(long)]
    exact: bool,
    /// Leave these as the dataflow has them
    #[arg(long, value_name = "SETTING,SETTING", value_delimiter = ',', value_enum)]
    keep: Vec<Parameter>,
    /// Write the split there: doc, chain, entity, and part (dev or test)
    #[arg(long, value_name = "OUT.tsv")]
    split: Option<PathBuf>,
    /// Numbers of topics to try; the best model is written beside the dataflow
    #[arg(long, value_name = "K,K", value_delimiter = ',', value_parser = topic_count(), requires = "texts")]
    topics: Vec<u16>,
    /// A file to learn those topics from, as for `train topics`; may be repeated
    #[arg(long, value_name = "FILE", requires = "topics")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    sampling: SamplingArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let Method::Paper(paper) = Dataflow::open(&args.dataflow)?.method else {
        bail!("{} has no [paper] table; tune fits the 2011 paper's dataflows", args.dataflow);
    };
    ensure!(
        args.topics.is_empty() || paper.settings.context == ContextMapping::Topics,
        "--topics needs a dataflow whose context is \"topics\", such as model3"
    );
    check_writable(&args.out)?;
    let types: Vec<_> = args.types.iter().map(|label| EntityType::parse(label)).collect();
    let read = |folder: &PathBuf| GoldCorpus::read(folder, &types);
    let corpora = args.corpora.iter().map(read).collect::<Result<Vec<_>>>()?;
    if let Some(path) = &args.split {
        write_atomically(path, |out| GoldCorpus::write_splits(&corpora, out))?;
    }

    let mut outcome = Outcome::Complete;
    let texts = args.sampling.read(&args.texts, &mut outcome)?;
    writeln!(io::stdout(), "topics\talpha\tmin_probability\tbeta\tdelta\tb3\tb3_target")?;
    let best = if args.topics.is_empty() {
        fit(&paper, &corpora, &args)?
    } else {
        fit_with_topics(&paper.settings, &texts, &corpora, &args)?
    };
    write_dataflow(&best, &args)?;
    eprintln!(
        "coreflow: wrote {}: B³ {:.1} and B³target {:.1} on the development entities",
        args.out.display(),
        best.b3,
        best.b3_target
    );
    Ok(outcome)
}

fn fit(paper: &Paper, corpora: &[GoldCorpus], args: &Args) -> Result<Trial> {
    let samples = corpora.iter().map(|corpus| corpus.development_sample(paper, args.exact));
    let samples = samples.collect::<Result<Vec<_>>>()?;
    let topics = paper.topics().map(|model| model.shares().len().to_string()).unwrap_or_default();
    Ok(tune(paper, &samples, &args.keep, |Trial { settings, b3, b3_target }| {
        let Settings { alpha, min_probability, beta, delta, .. } = settings;
        // The dataflow file is the result, whether or not anyone still reads the trials.
        let _ = writeln!(
            io::stdout(),
            "{topics}\t{alpha}\t{min_probability}\t{beta}\t{delta}\t{b3:.2}\t{b3_target:.2}"
        );
    }))
}

fn fit_with_topics(
    start: &Settings,
    texts: &TopicCorpus,
    corpora: &[GoldCorpus],
    args: &Args,
) -> Result<Trial> {
    let path = args.out.with_extension("topics.bin");
    let mut best: Option<Trial> = None;
    for &topics in &args.topics {
        let paper = Paper::with_topics(start.clone(), args.sampling.train(texts, topics)?)?;
        let mut trial = fit(&paper, corpora, args)?;
        if best.as_ref().is_none_or(|best| trial.objective() > best.objective()) {
            paper.topics().map(|model| model.write(&path)).transpose()?;
            trial.settings.topics = Some(path.clone());
            best = Some(trial);
        }
    }
    best.context("no number of topics was given")
}

fn write_dataflow(best: &Trial, args: &Args) -> Result<()> {
    let folder = std::path::absolute(&args.out)?.parent().map(Path::to_owned).unwrap_or_default();
    let mut settings = best.settings.clone();
    for path in settings.paths() {
        let whole = std::path::absolute(&path)?;
        *path = whole.strip_prefix(&folder).unwrap_or(&whole).to_owned();
    }
    let file = toml::Table::from_iter([
        ("version".to_owned(), toml::Value::Integer(1)),
        ("paper".to_owned(), toml::Value::try_from(settings)?),
    ]);
    write_atomically(&args.out, |out| {
        let Trial { b3, b3_target, .. } = best;
        writeln!(
            out,
            "# From coreflow tune. In development: B³ {b3:.1}, B³target {b3_target:.1}."
        )?;
        Ok(write!(out, "{file}")?)
    })
}
