//! The chains made so far, as disjoint sets of phrases.

use coreflow_core::disjoint_sets::DisjointSets;

use super::AnaphoricLink;
use crate::language::{Category, compatible};
use crate::phrases::{Attributes, Phrase};

#[derive(Clone)]
pub struct PartialChain {
    pub attributes: Attributes,
    pub size: usize,
    /// The place of its first phrase that is no pronoun.
    pub first_noun: usize,
}

#[derive(Clone)]
pub struct PartialChains {
    sets: DisjointSets,
    partial_chains: Vec<PartialChain>,
    pub largest: usize,
}

impl PartialChains {
    pub fn new(phrases: &[Phrase]) -> Self {
        let alone = |(place, phrase): (usize, &Phrase)| PartialChain {
            attributes: phrase.attributes,
            size: 1,
            first_noun: if phrase.form.is_pronoun() { usize::MAX } else { place },
        };
        let partial_chains = phrases.iter().enumerate().map(alone).collect();
        Self { sets: DisjointSets::new(phrases.len()), partial_chains, largest: 1 }
    }

    pub fn linked(phrases: &[Phrase], links: &[AnaphoricLink]) -> Self {
        let mut partial_chains = Self::new(phrases);
        for link in links {
            partial_chains.join(link.anaphor, link.antecedent);
        }
        partial_chains
    }

    /// The phrase that represents the chain.
    pub fn root(&self, phrase: usize) -> usize {
        self.sets.root(phrase)
    }

    pub fn of(&self, phrase: usize) -> &PartialChain {
        &self.partial_chains[self.root(phrase)]
    }

    /// Joins two chains, unless they are one already or have different names.
    pub fn join(&mut self, anaphor: usize, antecedent: usize) -> bool {
        let (one, other) = (self.root(antecedent), self.root(anaphor));
        let (old, new) = (&self.partial_chains[one], &self.partial_chains[other]);
        if one == other || !compatible(old.attributes.name, new.attributes.name) {
            return false;
        }
        // A name's type and "he" are surer than what the wordnet says of a noun.
        let is_surer = old.attributes.name.is_none()
            && (new.attributes.name.is_some() || new.attributes.category == Some(Category::Person));
        let (sure, unsure) = if is_surer {
            (new.attributes, old.attributes)
        } else {
            (old.attributes, new.attributes)
        };
        let attributes = Attributes {
            gender: sure.gender.or(unsure.gender),
            number: sure.number.or(unsure.number),
            category: sure.category.or(unsure.category),
            name: sure.name.or(unsure.name),
        };
        let joined = PartialChain {
            attributes,
            size: old.size + new.size,
            first_noun: old.first_noun.min(new.first_noun),
        };
        let (root, child) = if old.size >= new.size { (one, other) } else { (other, one) };
        self.largest = self.largest.max(joined.size);
        self.partial_chains[root] = joined;
        self.sets.merge_into(root, child)
    }
}
