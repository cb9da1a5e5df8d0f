//! Mention matching (§3.1): Jaro-Winkler within a script, the classifier across scripts.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::classifier::Classifier;
use super::orthography;
use super::settings::{NameMatching, Settings};
use coreflow_core::document::EntityType;
use coreflow_core::shared::digest;
use coreflow_core::text::{self, Script};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    /// A hash of all the rest.
    pub id: u64,
    /// A hash of the entity type.
    pub kind: u64,
    script: Script,
    /// The folded words, in alphabetical order.
    sorted: Box<str>,
    /// The words in the common orthography.
    mapped: Box<str>,
}

impl Name {
    /// `None` for a text without a letter or digit.
    pub fn new(text: &str, entity_type: &EntityType) -> Option<Self> {
        let sorted = sorted_words(&text::fold(text));
        let mapped = orthography::map(text);
        let [kind, words, spelling] =
            [entity_type.as_str(), &sorted, &mapped].map(|part| xxh3_64(part.as_bytes()));
        (!sorted.is_empty()).then(|| Self {
            id: digest([kind, words, spelling]),
            kind,
            script: Script::of_text(&sorted).unwrap_or(Script::Latin),
            sorted: sorted.into(),
            mapped: mapped.into(),
        })
    }
}

/// Jaro-Winkler compares names with their words sorted (footnote 3).
fn sorted_words(text: &str) -> String {
    let mut words: Vec<_> = text::words(text).map(|word| word.text).collect();
    words.sort_unstable();
    words.join(" ")
}

/// How alike two names are, before any threshold is applied.
#[derive(Clone, Copy)]
pub enum NameSimilarity {
    /// The Jaro-Winkler distance.
    Distance(f64),
    /// What the classifier says.
    Probability(f64),
}

impl NameSimilarity {
    /// From 0 to 1; more is more alike.
    pub fn score(self) -> f64 {
        match self {
            Self::Distance(distance) => 1.0 - distance,
            Self::Probability(probability) => probability,
        }
    }

    pub fn matches(self, settings: &Settings) -> bool {
        match self {
            _ if settings.names == NameMatching::None => false,
            Self::Distance(distance) => distance < settings.alpha || distance == 0.0,
            Self::Probability(_) if settings.names == NameMatching::WithinScript => false,
            Self::Probability(probability) => probability >= settings.min_probability,
        }
    }
}

pub struct NameMatcher {
    method: NameMatching,
    classifier: Classifier,
}

impl NameMatcher {
    pub fn new(settings: &Settings) -> Result<Self> {
        let own = settings.classifier.as_deref().map(Classifier::read).transpose()?;
        Ok(Self { method: settings.names, classifier: own.unwrap_or_else(Classifier::shipped) })
    }

    /// The same whichever name comes first.
    pub fn compare(&self, one: &Name, other: &Name) -> NameSimilarity {
        // Latin sorts first, which makes it the classifier's English side.
        let in_order = (one.script, one.id) <= (other.script, other.id);
        let (first, second) = if in_order { (one, other) } else { (other, one) };
        match self.method {
            _ if first.script == second.script => distance(&first.sorted, &second.sorted),
            NameMatching::None | NameMatching::WithinScript => NameSimilarity::Probability(0.0),
            NameMatching::JaroWinkler => {
                distance(&sorted_words(&first.mapped), &sorted_words(&second.mapped))
            }
            NameMatching::Classifier => NameSimilarity::Probability(
                self.classifier.probability(&first.mapped, &second.mapped),
            ),
        }
    }
}

fn distance(one: &str, other: &str) -> NameSimilarity {
    // A name of vowels alone is empty in the common orthography.
    NameSimilarity::Distance(if one.is_empty() {
        1.0
    } else {
        1.0 - strsim::jaro_winkler(one, other)
    })
}
