//! A first matcher: romanised words compared by Jaro-Winkler.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::key::{NameKey, type_seed};
use crate::document::EntityType;

pub struct Matcher;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name {
    words: Vec<String>,
    seed: u64,
    is_person: bool,
}

/// What a name rules out.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Traits {
    number: Option<u32>,
}

/// Within a blocking key, `Peer` meets `Peer` and `Seeks` meets `Offers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    Peer,
    Seeks,
    Offers,
}

/// Scores run to 1000 and read as a probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verdict {
    Match(u16),
    Part(u16),
    Unrelated,
    Conflict,
}

impl Traits {
    pub fn conflicts(&self, other: &Self) -> bool {
        self.number.zip(other.number).is_some_and(|(one, other)| one != other)
    }
}

impl Name {
    pub fn fullness(&self) -> u8 {
        u8::from(!self.is_person || self.words.len() > 1)
    }

    pub fn commonness(&self) -> u8 {
        if self.words.len() > 1 { 40 } else { 120 }
    }

    pub fn traits(&self) -> Traits {
        Traits { number: self.words.iter().find_map(|word| word.parse().ok()) }
    }

    pub fn order(&self) -> u64 {
        let letters = self.words.iter().flat_map(|word| word.bytes()).chain([0; 8]);
        letters.take(8).fold(0, |order, letter| order << 8 | u64::from(letter))
    }
}

impl Matcher {
    pub fn shipped() -> Self {
        Self
    }

    pub fn open(path: &Path) -> Result<Self> {
        anyhow::bail!("{}: this matcher takes no model", path.display())
    }

    pub fn analyse(&self, key: &NameKey) -> Name {
        let latin = any_ascii::any_ascii(key.text()).to_lowercase();
        let words = latin.split([' ', '-', ',']).filter(|word| !word.is_empty());
        Name {
            words: words.map(str::to_owned).collect(),
            seed: type_seed(key.entity_type()),
            is_person: *key.entity_type() == EntityType::Person,
        }
    }

    pub fn blocking_keys(&self, name: &Name) -> Vec<(u64, Role)> {
        let skeleton = |word: &String| -> Vec<u8> {
            word.bytes().filter(|letter| !b"aeiouyw".contains(letter)).take(3).collect()
        };
        let key = |bytes: &[u8]| xxh3_64_with_seed(bytes, name.seed);
        let whole: Vec<u8> = name.words.iter().flat_map(skeleton).collect();
        let role = if name.fullness() == 0 { Role::Seeks } else { Role::Offers };
        let last = name.words.last().map(|word| (key(&skeleton(word)), role));
        [(key(&whole), Role::Peer)].into_iter().chain(last).collect()
    }

    pub fn compare(&self, one: &Name, other: &Name) -> Verdict {
        if one.traits().conflicts(&other.traits()) {
            return Verdict::Conflict;
        }
        let (one, other) = (one.min(other), one.max(other));
        let pairs = one.words.iter().rev().zip(other.words.iter().rev());
        let worst = pairs.map(|(one, other)| strsim::jaro_winkler(one, other)).reduce(f64::min);
        let score = ((worst.unwrap_or(0.0) - 0.75) * 4000.0) as u16;
        match (score >= 300, one.fullness() == other.fullness()) {
            (true, true) => Verdict::Match(score),
            (true, false) => Verdict::Part(score),
            (false, _) => Verdict::Unrelated,
        }
    }
}
