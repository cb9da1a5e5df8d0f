//! The file of a small logistic model: a line `coreflow KIND 1`, then a feature's name and weight on each line.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Declares the features of one logistic regression. Their names are those in the file.
#[macro_export]
macro_rules! features {
    ($(#[$doc:meta])* $set:ident { $($(#[$feature_doc:meta])* $feature:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $set { $($(#[$feature_doc])* $feature,)* }

        impl $set {
            pub const NAMES: &[&str] = &[$(stringify!($feature)),*];
        }
    };
}

#[derive(Clone, Debug)]
pub struct Weights {
    pub kind: &'static str,
    pub by_feature: Vec<(String, f32)>,
}

impl Weights {
    /// The kind of the link model, which `shipped` and `open` give.
    pub const LINKS: &str = "links";

    pub fn shipped() -> Self {
        Self::parse(Self::LINKS, include_str!("../../../models/links.txt"))
            .expect("the built-in link model")
    }

    pub fn open(path: &Path) -> Result<Self> {
        let read = || Self::parse(Self::LINKS, &std::fs::read_to_string(path)?);
        read().with_context(|| path.display().to_string())
    }

    pub fn parse(kind: &'static str, text: &str) -> Result<Self> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let header = format!("coreflow {kind} 1");
        let is_model = lines.next().is_some_and(|(first, _)| first == header);
        ensure!(is_model, "not a model of {kind}: its first line must be {header:?}");
        let weight = |line: &str| {
            let (name, weight) = line.split_once(char::is_whitespace)?;
            let weight = weight.trim().parse().ok().filter(|weight: &f32| weight.abs() < 1000.0)?;
            Some((name.to_owned(), weight))
        };
        let weights = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(
            |(line, number)| {
                weight(line).with_context(|| format!("line {number} is not a name and a weight"))
            },
        );
        Ok(Self { kind, by_feature: weights.collect::<Result<_>>()? })
    }

    /// The weights of these features. One that the file lacks weighs nothing.
    pub fn of(&self, features: &[impl AsRef<str>]) -> Box<[f32]> {
        let find = |feature: &str| self.by_feature.iter().find(|(name, _)| name == feature);
        features.iter().map(|feature| find(feature.as_ref()).map_or(0.0, |found| found.1)).collect()
    }
}

impl std::fmt::Display for Weights {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "coreflow {} 1", self.kind)?;
        self.by_feature
            .iter()
            .try_for_each(|(name, weight)| writeln!(out, "{name:<28}{weight:7.2}"))
    }
}
