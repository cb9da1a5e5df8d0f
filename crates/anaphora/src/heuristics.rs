//! A file of heuristics: an ordered list, classes of nouns and the weights of salience, in TOML.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::cocktail::salience::Salience;
use super::conditions::{Conditions, listed};
use super::language::{Language, WordHash, normalise, word_hash};
use super::wordnet::Wordnet;
use coreflow_core::document::EntityType;

const VERSION: u32 = 1;

const PREAMBLE: &str = "\
# Heuristics from `coreflow train heuristics`, in order of priority. An anaphor takes the closest
# antecedent that meets all of `when` and none of `unless`. `right` and `wrong` count links in
# training. docs/paper-2000.md explains the rest.

";

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heuristics {
    version: u32,
    /// The least similarity in the wordnet, in percent, at which two nouns are `similar`.
    pub similarity: u8,
    #[serde(rename = "heuristic")]
    pub list: Vec<Heuristic>,
    #[serde(default)]
    pub classes: Classes,
    #[serde(default)]
    pub salience: Salience,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heuristic {
    pub name: String,
    pub class: HeuristicClass,
    #[serde(with = "listed")]
    pub when: Conditions,
    #[serde(with = "listed", default, skip_serializing_if = "is_default")]
    pub unless: Conditions,
    #[serde(default, skip_serializing_if = "is_default")]
    pub right: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wrong: u32,
}

fn is_default<Value: Default + PartialEq>(value: &Value) -> bool {
    *value == Value::default()
}

/// The paper's three classes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeuristicClass {
    Indicator,
    Consistency,
    Coercion,
}

impl Heuristic {
    #[inline]
    pub fn allows(&self, conditions: Conditions) -> bool {
        conditions.has_all(self.when)
            && !conditions.has_any(self.unless)
            && (!conditions.has_all(Conditions::EQUAL_ADJUNCTS) || self.links_adjuncts())
    }

    pub fn links_adjuncts(&self) -> bool {
        self.when.has_all(Conditions::EQUAL_ADJUNCTS)
    }

    /// Smoothed, so that a few links prove little.
    pub fn precision(&self) -> f32 {
        (self.right as f32 + 1.0) / (self.right as f32 + self.wrong as f32 + 2.0)
    }
}

impl Heuristics {
    pub fn built_in() -> Self {
        Self::parse(include_str!("../../../models/heuristics.toml"))
            .expect("the embedded heuristics are sound")
    }

    /// Those from which training starts.
    pub fn seeds() -> Self {
        Self::parse(include_str!("../../../models/heuristics-seeds.toml"))
            .expect("the embedded seeds are sound")
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        read().with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let heuristics: Self = toml::from_str(text)?;
        let version = heuristics.version;
        ensure!(
            version == VERSION,
            "heuristics version {version} is not known to this coreflow, which reads version {VERSION}"
        );
        Ok(heuristics)
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(PREAMBLE.to_owned() + &toml::to_string(self)?)
    }
}

/// For each language, a noun or a type of name with the nouns that were seen to stand for it.
pub type ClassLists = BTreeMap<Language, BTreeMap<String, Vec<String>>>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "ClassLists", into = "ClassLists")]
pub struct Classes {
    lists: ClassLists,
    pairs: [NounPairs; 2],
}

#[derive(Clone, Default)]
pub struct NounPairs(HashSet<(WordHash, WordHash)>);

impl NounPairs {
    pub fn joins(&self, noun: WordHash, other: WordHash, name_type: Option<&EntityType>) -> bool {
        self.0.contains(&(name_type.map_or(other, |name_type| word_hash(name_type.as_str())), noun))
    }
}

impl Classes {
    pub fn of(&self, language: Language) -> &NounPairs {
        &self.pairs[language as usize]
    }
}

impl From<ClassLists> for Classes {
    fn from(lists: ClassLists) -> Self {
        let mut pairs = <[NounPairs; 2]>::default();
        for (&language, classes) in &lists {
            let lemma =
                |word: &str| Wordnet::built_in().noun(&normalise(word), language, false).lemma;
            for (label, nouns) in classes {
                let label = if label.starts_with(char::is_uppercase) {
                    word_hash(label)
                } else {
                    lemma(label)
                };
                pairs[language as usize].0.extend(nouns.iter().map(|noun| (label, lemma(noun))));
            }
        }
        Self { lists, pairs }
    }
}

impl From<Classes> for ClassLists {
    fn from(classes: Classes) -> Self {
        classes.lists
    }
}
