//! The `[paper]` table of a dataflow file.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use coreflow_lexicon as lexicon;

/// Whatever a file leaves out is as in `model2`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub names: NameMatching,
    /// Names in one script match if their Jaro-Winkler distance is below this.
    #[serde(deserialize_with = "alpha")]
    pub alpha: f64,
    /// Names in two scripts match if the classifier gives at least this probability.
    #[serde(deserialize_with = "min_probability")]
    pub min_probability: f64,
    pub context: ContextMapping,
    pub unknown_words: UnknownWords,
    /// The weight of the prior in each entity language model, in words.
    #[serde(deserialize_with = "beta")]
    pub beta: f64,
    /// Merging stops at this distance.
    #[serde(deserialize_with = "delta")]
    pub delta: f64,
    pub transitivity: Transitivity,
    pub classifier: Option<PathBuf>,
    pub topics: Option<PathBuf>,
    pub prior: Option<PathBuf>,
    pub lexicon: lexicon::Settings,
    pub translator: Option<TranslatorSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            names: NameMatching::Classifier,
            alpha: 0.08,
            min_probability: 0.8,
            context: ContextMapping::Lexicon,
            unknown_words: UnknownWords::Sound,
            beta: 0.1,
            delta: 1.14,
            transitivity: Transitivity::Cliques,
            classifier: None,
            topics: None,
            prior: None,
            lexicon: lexicon::Settings::default(),
            translator: None,
        }
    }
}

impl Settings {
    /// The files that the settings name.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let models = [&mut self.classifier, &mut self.topics, &mut self.prior];
        models.into_iter().flatten().chain(&mut self.lexicon.files)
    }

    pub fn rules(&self) -> MergeRules {
        MergeRules { transitivity: self.transitivity, delta: self.delta }
    }
}

/// The settings that decide which clusters may merge.
#[derive(Clone, Copy)]
pub struct MergeRules {
    pub transitivity: Transitivity,
    /// Clusters merge only while their distance is below this.
    pub delta: f64,
}

/// Which first mentions can match (§3.1).
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NameMatching {
    None,
    WithinScript,
    /// Across scripts too, by their distance in the common orthography: the baseline of Table 4.
    JaroWinkler,
    /// Across scripts too, by the classifier.
    Classifier,
}

/// What the words around a chain's mentions become (§3.2).
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextMapping {
    None,
    Words,
    Translation,
    Lexicon,
    Topics,
}

/// What becomes of a word that the lexicon or the topic model lacks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownWords {
    /// As in the paper.
    Drop,
    /// It stands for its consonants, on which names agree across languages.
    Sound,
}

/// Whether every pair of names of two clusters must match, or any pair (Figure 2).
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transitivity {
    Cliques,
    AdHoc,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TranslatorSettings {
    /// The program and its arguments, in which `{lang}` stands for the document's language.
    #[serde(deserialize_with = "command")]
    pub command: Vec<String>,
    /// How long one line may take.
    #[serde(default = "default_timeout", deserialize_with = "timeout")]
    pub timeout_seconds: f64,
    /// For a program that answers only when its input ends.
    #[serde(default)]
    pub per_document: bool,
}

fn alpha<'de, Input: Deserializer<'de>>(input: Input) -> Result<f64, Input::Error> {
    number_in("alpha", 0.0..=1.0, input)
}

fn min_probability<'de, Input: Deserializer<'de>>(input: Input) -> Result<f64, Input::Error> {
    number_in("min_probability", 0.0..=1.0, input)
}

fn beta<'de, Input: Deserializer<'de>>(input: Input) -> Result<f64, Input::Error> {
    number_in("beta", 0.001..=1_000_000.0, input)
}

fn delta<'de, Input: Deserializer<'de>>(input: Input) -> Result<f64, Input::Error> {
    number_in("delta", 0.0..=2.0, input)
}

fn timeout<'de, Input: Deserializer<'de>>(input: Input) -> Result<f64, Input::Error> {
    number_in("timeout_seconds", 0.01..=86_400.0, input)
}

fn default_timeout() -> f64 {
    10.0
}

fn number_in<'de, Input: Deserializer<'de>>(
    name: &str,
    range: RangeInclusive<f64>,
    input: Input,
) -> Result<f64, Input::Error> {
    let value = f64::deserialize(input)?;
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(Error::custom(format!("{name} is {value}, but must be from {least} to {most}")))
}

fn command<'de, Input: Deserializer<'de>>(input: Input) -> Result<Vec<String>, Input::Error> {
    let words = Vec::<String>::deserialize(input).ok();
    words.filter(|words| words.first().is_some_and(|program| !program.is_empty())).ok_or_else(|| {
        Error::custom(
            "command must list the program and its arguments, as in [\"apertium\", \"spa-eng\"]; \
             no shell is used",
        )
    })
}
