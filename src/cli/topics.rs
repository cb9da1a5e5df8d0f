//! `coreflow train topics`, and `coreflow topics`, which shows what was learnt.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::RangedI64ValueParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::Outcome;
use super::input::language;
use super::train_lexicon::reject;
use coreflow_core::document::Lang;
use coreflow_core::files::check_writable;
use coreflow_core::table::tsv_field;
use coreflow_paper::topics::TopicModel;
use coreflow_train::texts::read_texts;
use coreflow_train::topics::{self, TopicCorpus, TopicTraining};

#[derive(clap::Args)]
pub struct TrainArgs {
    /// JSON Lines of aligned tuples, {"texts":{"en":…,"ar":…}}, or documents, {"lang":…,"text":…}
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write the model there
    #[arg(long, short, value_name = "OUT.bin")]
    out: PathBuf,
    /// How many topics to learn
    #[arg(long, value_name = "K", default_value_t = 200, value_parser = topic_count())]
    topics: u16,
    #[command(flatten)]
    sampling: SamplingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Learning topics")]
pub struct SamplingArgs {
    /// Sweeps of the Gibbs sampler
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// The same seed and texts give the same model
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Learn only these languages [default: all]
    #[arg(long, value_name = "LANG,LANG", value_delimiter = ',', value_parser = language)]
    languages: Vec<Lang>,
    /// Cut tuples that are aligned line by line into passages of about this many words
    #[arg(long, value_name = "N")]
    passage_words: Option<usize>,
    /// Leave out this many of each language's commonest words
    #[arg(long, value_name = "N", default_value_t = 0)]
    stop_words: usize,
    /// Leave out words seen fewer times
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_count: u32,
}

#[derive(clap::Args)]
pub struct ShowArgs {
    /// A model from `coreflow train topics` [default: the built-in one]
    model: Option<PathBuf>,
    /// Show only these languages [default: all]
    #[arg(long, value_name = "LANG,LANG", value_delimiter = ',', value_parser = language)]
    languages: Vec<Lang>,
    /// How many words to show for each topic and language
    #[arg(long, value_name = "N", default_value_t = 10)]
    words: usize,
}

pub fn topic_count() -> RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=10_000)
}

impl SamplingArgs {
    pub fn read(&self, files: &[PathBuf], outcome: &mut Outcome) -> Result<TopicCorpus> {
        let mut corpus = TopicCorpus::default();
        let mut add = |texts: &BTreeMap<Lang, String>| {
            let mut texts = texts.clone();
            texts.retain(|lang, _| self.languages.is_empty() || self.languages.contains(lang));
            corpus.add(&texts, self.passage_words);
            Ok(())
        };
        for path in files {
            read_texts(path, &mut add, &mut |error| reject(&error, outcome))?;
        }
        Ok(corpus)
    }

    pub fn train(&self, corpus: &TopicCorpus, topics: u16) -> Result<TopicModel> {
        let Self { iterations, seed, stop_words, min_count, .. } = *self;
        let style = ProgressStyle::with_template("sampling {wide_bar} {pos}/{len}, {eta} left")?;
        let progress = ProgressBar::new(iterations.into()).with_style(style);
        let training = TopicTraining { topics, iterations, seed, stop_words, min_count };
        let model = topics::train(corpus, training, || progress.inc(1));
        progress.finish_and_clear();
        model
    }
}

pub fn train(args: TrainArgs) -> Result<Outcome> {
    check_writable(&args.out)?;
    let mut outcome = Outcome::Complete;
    let corpus = args.sampling.read(&args.files, &mut outcome)?;
    let model = args.sampling.train(&corpus, args.topics)?;
    model.write(&args.out)?;
    eprintln!("coreflow: learnt {} topics in {}", args.topics, listed(model.languages()));
    Ok(outcome)
}

pub fn show(args: ShowArgs) -> Result<Outcome> {
    let own = args.model.as_deref().map(TopicModel::read).transpose()?;
    let model = own.unwrap_or_else(TopicModel::shipped);
    let known: Vec<_> = model.languages().collect();
    let shown = if args.languages.is_empty() { &known } else { &args.languages };
    for lang in shown {
        ensure!(
            known.contains(lang),
            "the model has no {lang}, only {}",
            listed(model.languages())
        );
    }
    let ranked: Vec<_> = shown.iter().map(|&lang| (lang, model.ranked_words(lang))).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "topic\tpercent\tlang\tstems")?;
    for (topic, share) in model.shares().iter().enumerate() {
        for (lang, words) in &ranked {
            let words = words[topic][..args.words.min(words[topic].len())].join(" ");
            writeln!(out, "{topic}\t{:.2}\t{lang}\t{}", 100.0 * share, tsv_field(&words))?;
        }
    }
    out.flush()?;
    Ok(Outcome::Complete)
}

fn listed(languages: impl Iterator<Item = Lang>) -> String {
    languages.map(|lang| lang.to_string()).collect::<Vec<_>>().join(", ")
}
