//! The link model's file: a line `coreflow links 1`, then a feature's name and weight on each line.

use std::path::Path;

use anyhow::{Context, Result, ensure};

pub const HEADER: &str = "coreflow links 1";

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

#[derive(Clone, Debug, Default)]
pub struct Weights(pub Vec<(String, f32)>);

impl Weights {
    pub fn shipped() -> Self {
        Self::parse(include_str!("../../../models/links.txt")).expect("the built-in link model")
    }

    pub fn open(path: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        read().with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let is_model = lines.next().is_some_and(|(header, _)| header == HEADER);
        ensure!(is_model, "not a link model: its first line must be {HEADER:?}");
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
        weights.collect::<Result<_>>().map(Self)
    }

    /// The weights of these features. One that the file lacks weighs nothing.
    pub fn of(&self, features: &[&str]) -> Box<[f32]> {
        let find = |feature: &&str| self.0.iter().find(|(name, _)| name == feature);
        features.iter().map(|feature| find(feature).map_or(0.0, |found| found.1)).collect()
    }
}

impl std::fmt::Display for Weights {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "{HEADER}")?;
        self.0.iter().try_for_each(|(name, weight)| writeln!(out, "{name:<28}{weight:7.2}"))
    }
}
