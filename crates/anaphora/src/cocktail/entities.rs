//! The chains made so far, as disjoint sets of phrases.

use super::Link;
use crate::language::{Sort, compatible};
use crate::phrases::{Phrase, Traits};

#[derive(Clone)]
pub struct Entity {
    pub traits: Traits,
    pub size: usize,
    /// The place of its first phrase that is no pronoun.
    pub first_noun: usize,
}

#[derive(Clone)]
pub struct Entities {
    parents: Vec<usize>,
    entities: Vec<Entity>,
    pub largest: usize,
}

impl Entities {
    pub fn new(phrases: &[Phrase]) -> Self {
        let alone = |(place, phrase): (usize, &Phrase)| Entity {
            traits: phrase.traits,
            size: 1,
            first_noun: if phrase.form.is_pronoun() { usize::MAX } else { place },
        };
        let entities = phrases.iter().enumerate().map(alone).collect();
        Self { parents: (0..phrases.len()).collect(), entities, largest: 1 }
    }

    pub fn linked(phrases: &[Phrase], links: &[Link]) -> Self {
        let mut entities = Self::new(phrases);
        for link in links {
            entities.join(link.anaphor, link.antecedent);
        }
        entities
    }

    /// The phrase that stands for the chain. Joining by size keeps the way there short.
    pub fn root(&self, mut phrase: usize) -> usize {
        while self.parents[phrase] != phrase {
            phrase = self.parents[phrase];
        }
        phrase
    }

    pub fn of(&self, phrase: usize) -> &Entity {
        &self.entities[self.root(phrase)]
    }

    /// Joins two chains, unless they are one already or bear different names.
    pub fn join(&mut self, anaphor: usize, antecedent: usize) -> bool {
        let (one, other) = (self.root(antecedent), self.root(anaphor));
        let (old, new) = (&self.entities[one], &self.entities[other]);
        if one == other || !compatible(old.traits.name, new.traits.name) {
            return false;
        }
        // A name's type and "he" are surer than what the wordnet says of a noun.
        let is_surer = old.traits.name.is_none()
            && (new.traits.name.is_some() || new.traits.sort == Some(Sort::Person));
        let (sure, unsure) =
            if is_surer { (new.traits, old.traits) } else { (old.traits, new.traits) };
        let traits = Traits {
            gender: sure.gender.or(unsure.gender),
            number: sure.number.or(unsure.number),
            sort: sure.sort.or(unsure.sort),
            name: sure.name.or(unsure.name),
        };
        let joined = Entity {
            traits,
            size: old.size + new.size,
            first_noun: old.first_noun.min(new.first_noun),
        };
        let (root, child) = if old.size >= new.size { (one, other) } else { (other, one) };
        self.largest = self.largest.max(joined.size);
        self.entities[root] = joined;
        self.parents[child] = root;
        true
    }
}
