//! Labelled documents, and the searches in them from which heuristics are learnt.

use hashbrown::HashMap;

use coreflow_anaphora::cocktail::{Antecedent, Cocktail};
use coreflow_anaphora::conditions::Conditions;
use coreflow_anaphora::heuristics::Heuristic;
use coreflow_anaphora::phrases::Discourse;
use coreflow_core::annotated::Annotated;

pub struct LabelledDiscourse {
    pub discourse: Discourse,
    /// For each phrase, its chain in the key.
    chains: Vec<Option<usize>>,
}

impl LabelledDiscourse {
    /// A mention of the key is the phrase with its words, or else the one that heads them.
    pub fn new(discourse: Discourse, key: &Annotated) -> Self {
        let by_words: HashMap<_, _> =
            discourse.phrases.iter().map(|phrase| phrase.words.clone()).zip(0..).collect();
        let mentions = key.chains.iter().enumerate().flat_map(|(chain, marked)| {
            let text = &discourse.text;
            marked.mentions.iter().map(move |mention| (chain, text.words_in(&mention.span)))
        });
        let (exact, inexact): (Vec<_>, Vec<_>) =
            mentions.partition(|(_, words)| by_words.contains_key(words));
        let mut chains = vec![None; discourse.phrases.len()];
        for (chain, words) in exact {
            chains[by_words[&words]] = Some(chain);
        }
        for (chain, words) in inexact {
            let is_head = |&word: &usize| {
                discourse.text.words[word].governor.is_none_or(|above| !words.contains(&above))
            };
            if let Some(phrase) =
                words.clone().filter(is_head).find_map(|word| discourse.phrase_at(word))
            {
                chains[phrase].get_or_insert(chain);
            }
        }
        Self { discourse, chains }
    }

    /// Any two mentions of a chain make a right link, so all its structures count without being listed.
    pub fn examples(&self, cocktail: &Cocktail) -> Vec<AnaphorExample> {
        let mut chains = self.chains.clone();
        // The key has one mention for a name with its title or apposition.
        for (place, phrase) in self.discourse.phrases.iter().enumerate() {
            for &(_, other) in &phrase.constructions {
                chains[place] = chains[place].or(chains[other]);
                chains[other] = chains[other].or(chains[place]);
            }
        }
        let mut examples = Vec::new();
        cocktail.resolve_with(&self.discourse, |anaphor, candidates, link| {
            if !candidates.is_empty() {
                let is_right = |candidate: &Antecedent| {
                    chains[anaphor].is_some() && chains[anaphor] == chains[candidate.phrase]
                };
                let is_right = candidates.iter().map(is_right).collect();
                examples.push(AnaphorExample {
                    anaphor: self.discourse.phrases[anaphor].as_anaphor,
                    candidates: candidates.to_vec(),
                    is_right,
                });
            }
            link
        });
        examples
    }
}

/// One anaphor with its candidates, the closest first.
pub struct AnaphorExample {
    pub anaphor: Conditions,
    pub candidates: Vec<Antecedent>,
    pub is_right: Vec<bool>,
}

impl AnaphorExample {
    /// The candidates that a heuristic allows, each with whether it is right.
    pub fn allowed<'a>(
        &'a self,
        heuristic: &'a Heuristic,
    ) -> impl Iterator<Item = (&'a Antecedent, bool)> {
        let all = self.candidates.iter().zip(self.is_right.iter().copied());
        all.filter(|(candidate, _)| heuristic.allows(candidate.conditions))
    }

    /// Whether the heuristic's link is right, if it makes one.
    pub fn verdict(&self, heuristic: &Heuristic) -> Option<bool> {
        self.allowed(heuristic).next().map(|(_, is_right)| is_right)
    }
}

/// How many links the chains stand for: as marked, as distinct pairs, and the decimal logarithm of
/// the number of structures of the longest. A chain of l links has l(l + 1)/2 pairs and l! structures.
pub fn expansion(documents: &[Annotated]) -> (usize, usize, f64) {
    let chains = documents.iter().flat_map(|document| &document.chains);
    let lengths = chains.map(|chain| chain.mentions.len().saturating_sub(1));
    let longest = lengths.clone().max().unwrap_or(0);
    let structures = (1..=longest).map(|factor| (factor as f64).log10()).sum();
    (lengths.clone().sum(), lengths.map(|links| links * (links + 1) / 2).sum(), structures)
}
