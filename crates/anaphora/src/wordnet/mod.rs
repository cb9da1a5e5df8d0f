//! The nouns of the English and Romanian wordnets, which share their synsets.

mod build;
mod endings;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use self::build::build;
use super::language::{Gender, Key, Language, Sort, key};
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "wordnet", version: 1 };

/// Only a word's commonest senses count when two words of one language are compared.
const COMMON_SENSES: usize = 3;

/// The number of a synset. 0 stands above all others.
pub type Synset = u32;

/// Pairs of numbers, sorted by the first.
#[derive(Serialize, Deserialize)]
struct Table<'a>(&'a [u8]);

impl Table<'_> {
    fn rows(&self) -> &[[u8; 8]] {
        self.0.as_chunks().0
    }

    fn split(row: &[u8; 8]) -> (u32, u32) {
        let row = u64::from_le_bytes(*row);
        ((row >> 32) as u32, row as u32)
    }

    fn get(&self, wanted: Key) -> impl Iterator<Item = u32> {
        let first = self.rows().partition_point(|row| Self::split(row).0 < wanted);
        let rows = self.rows()[first..].iter().map(Self::split);
        rows.take_while(move |&(key, _)| key == wanted).map(|(_, value)| value)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Wordnet<'a> {
    /// For each language, lemma to synsets, the commonest first.
    #[serde(borrow)]
    senses: [Table<'a>; 2],
    /// For each language, irregular form to lemma.
    irregular: [Table<'a>; 2],
    /// English noun to the verbs from which it derives.
    verbs: Table<'a>,
    /// Synset to those of which it is a part or a member.
    wholes: Table<'a>,
    /// Four bytes a synset: its hypernym, and in the highest byte its sort and gender.
    synsets: &'a [u8],
}

/// What the wordnet knows of a noun.
#[derive(Clone, Default)]
pub struct Noun {
    pub lemma: Key,
    pub senses: SmallVec<[Synset; 4]>,
}

impl Noun {
    pub fn may_be(&self, sort: Sort) -> bool {
        self.senses.iter().any(|&sense| Wordnet::built_in().sort(sense) == sort)
    }

    pub fn common_senses(&self) -> &[Synset] {
        &self.senses[..self.senses.len().min(COMMON_SENSES)]
    }
}

/// A noun's common senses, each followed by its hypernyms up to the top.
#[derive(Default)]
pub struct Lineage(SmallVec<[Synset; 32]>);

impl Lineage {
    fn paths(&self) -> impl Iterator<Item = &[Synset]> {
        self.0.split(|&synset| synset == 0).filter(|path| !path.is_empty())
    }

    /// How this noun stands to another.
    pub fn compare(&self, other: &Self) -> Kinship {
        let mut kinship = Kinship::default();
        for (rank, own) in self.paths().enumerate() {
            for (other_rank, theirs) in other.paths().enumerate() {
                let shared = own
                    .iter()
                    .rev()
                    .zip(theirs.iter().rev())
                    .take_while(|(one, other)| one == other)
                    .count();
                kinship.is_synonym |= own[0] == theirs[0];
                kinship.is_hypernym |= shared == own.len() && shared < theirs.len();
                let similarity = 200 * shared / (own.len() + theirs.len());
                let similarity = similarity.saturating_sub(5 * (rank + other_rank));
                kinship.similarity = kinship.similarity.max(similarity as u8);
            }
        }
        kinship
    }
}

#[derive(Default)]
pub struct Kinship {
    pub is_synonym: bool,
    pub is_hypernym: bool,
    /// Wu and Palmer's measure in percent, less 5 for each step down either noun's list of senses.
    pub similarity: u8,
}

const SORTS: [Sort; 5] = [Sort::Thing, Sort::Person, Sort::Group, Sort::Place, Sort::Time];
const GENDERS: [Option<Gender>; 3] = [None, Some(Gender::Masculine), Some(Gender::Feminine)];

impl Wordnet<'_> {
    pub fn built_in() -> &'static Wordnet<'static> {
        static WORDNET: LazyLock<Wordnet> =
            LazyLock::new(|| FORMAT.embedded(include_bytes!("../../../../models/wordnet.bin")));
        &WORDNET
    }

    /// Looks up a normalised word. One that `is_inflected` is taken as it stands only as a last resort.
    pub fn noun(&self, word: &str, language: Language, is_inflected: bool) -> Noun {
        let known = |lemma: Key| {
            let senses: SmallVec<_> = self.senses[language as usize].get(lemma).collect();
            (!senses.is_empty()).then_some(Noun { lemma, senses })
        };
        let stemmed = || {
            let irregular = self.irregular[language as usize].get(key(word));
            irregular.chain(endings::noun_lemmas(word, language)).find_map(known)
        };
        let found = match (is_inflected, language) {
            (true, _) => stemmed().or_else(|| known(key(word))),
            (false, Language::English) => known(key(word)),
            (false, Language::Romanian) => known(key(word)).or_else(stemmed),
        };
        found.unwrap_or_else(|| {
            let guess = endings::noun_lemmas(word, language).next().filter(|_| is_inflected);
            Noun { lemma: guess.unwrap_or(key(word)), senses: SmallVec::new() }
        })
    }

    /// The lemmas that an English verb may have.
    pub fn verb_lemmas(&self, word: &str) -> impl Iterator<Item = Key> {
        self.irregular[Language::English as usize].get(key(word)).chain(endings::verb_lemmas(word))
    }

    pub fn source_verbs(&self, noun: Key) -> impl Iterator<Item = Key> {
        self.verbs.get(noun)
    }

    fn entry(&self, synset: Synset) -> u32 {
        u32::from_le_bytes(self.synsets.as_chunks().0[synset as usize])
    }

    pub fn hypernym(&self, synset: Synset) -> Synset {
        self.entry(synset) & 0xFF_FFFF
    }

    pub fn sort(&self, synset: Synset) -> Sort {
        SORTS[(self.entry(synset) >> 24 & 7) as usize]
    }

    pub fn gender(&self, synset: Synset) -> Option<Gender> {
        GENDERS[(self.entry(synset) >> 27) as usize]
    }

    pub fn lineage(&self, noun: &Noun) -> Lineage {
        let path = |&sense| {
            std::iter::successors(Some(sense), |&last| (last != 0).then(|| self.hypernym(last)))
        };
        Lineage(noun.common_senses().iter().flat_map(path).collect())
    }

    /// The synsets of which the noun names a part or a member.
    pub fn wholes(&self, noun: &Noun) -> SmallVec<[Synset; 4]> {
        noun.common_senses().iter().flat_map(|&sense| self.wholes.get(sense)).collect()
    }
}
