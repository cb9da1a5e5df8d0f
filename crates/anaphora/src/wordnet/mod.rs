//! The nouns of the English and Romanian wordnets, which share their synsets.

mod endings;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::language::{Category, Gender, Language, WordHash, word_hash};
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "wordnet", version: 1 };

/// Only a word's commonest senses count when two words of one language are compared.
const COMMON_SENSES: usize = 3;

/// How many is-part links a coercion may follow.
const LONGEST_MERONYM_PATH: usize = 3;

/// The number of a synset. 0 stands above all others.
pub type Synset = u32;

/// Pairs of numbers, sorted by the first. Unlike a hash table, it keeps several values for a key.
#[derive(Serialize, Deserialize)]
pub struct SortedPairs<'a>(&'a [u8]);

impl SortedPairs<'_> {
    /// The values of one key keep their order. The bytes stay for the life of the process.
    pub fn new(mut rows: Vec<(u32, u32)>) -> SortedPairs<'static> {
        rows.sort_by_key(|&(first, _)| first);
        rows.dedup();
        let bytes = |(first, second)| (u64::from(first) << 32 | u64::from(second)).to_le_bytes();
        SortedPairs(rows.into_iter().flat_map(bytes).collect::<Vec<_>>().leak())
    }

    fn rows(&self) -> &[[u8; 8]] {
        self.0.as_chunks().0
    }

    fn split(row: &[u8; 8]) -> (u32, u32) {
        let row = u64::from_le_bytes(*row);
        ((row >> 32) as u32, row as u32)
    }

    fn get(&self, wanted: WordHash) -> impl Iterator<Item = u32> {
        let first = self.rows().partition_point(|row| Self::split(row).0 < wanted);
        let rows = self.rows()[first..].iter().map(Self::split);
        rows.take_while(move |&(first, _)| first == wanted).map(|(_, value)| value)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Wordnet<'a> {
    /// For each language, lemma to synsets, the commonest first.
    #[serde(borrow)]
    pub senses: [SortedPairs<'a>; 2],
    /// For each language, irregular form to lemma.
    pub irregular: [SortedPairs<'a>; 2],
    /// English noun to the verbs from which it derives.
    pub verbs: SortedPairs<'a>,
    /// Synset to those of which it is a part or a member.
    pub wholes: SortedPairs<'a>,
    /// Four bytes a synset: its hypernym, and in the highest byte its category and gender.
    pub synsets: &'a [u8],
}

/// What the wordnet knows of a noun.
#[derive(Clone, Default)]
pub struct Noun {
    pub lemma: WordHash,
    pub senses: SmallVec<[Synset; 4]>,
}

impl Noun {
    pub fn may_be(&self, category: Category) -> bool {
        self.senses.iter().any(|&sense| Wordnet::built_in().category(sense) == category)
    }

    pub fn common_senses(&self) -> &[Synset] {
        &self.senses[..self.senses.len().min(COMMON_SENSES)]
    }
}

/// A noun's common senses, each followed by its hypernyms up to the top.
#[derive(Default)]
pub struct HypernymPaths(SmallVec<[Synset; 32]>);

impl HypernymPaths {
    fn paths(&self) -> impl Iterator<Item = &[Synset]> {
        self.0.split(|&synset| synset == 0).filter(|path| !path.is_empty())
    }

    pub fn contains(&self, synset: Synset) -> bool {
        self.0.contains(&synset)
    }

    /// How this noun is related to another.
    pub fn compare(&self, other: &Self) -> Relatedness {
        let mut relatedness = Relatedness::default();
        for (rank, own) in self.paths().enumerate() {
            for (other_rank, theirs) in other.paths().enumerate() {
                let shared = own
                    .iter()
                    .rev()
                    .zip(theirs.iter().rev())
                    .take_while(|(one, other)| one == other)
                    .count();
                relatedness.is_synonym |= own[0] == theirs[0];
                relatedness.is_hypernym |= shared == own.len() && shared < theirs.len();
                let similarity = 200 * shared / (own.len() + theirs.len());
                let similarity = similarity.saturating_sub(5 * (rank + other_rank));
                relatedness.similarity = relatedness.similarity.max(similarity as u8);
            }
        }
        relatedness
    }
}

#[derive(Default)]
pub struct Relatedness {
    pub is_synonym: bool,
    pub is_hypernym: bool,
    /// Wu and Palmer's measure in percent, less 5 for each step down either noun's list of senses.
    pub similarity: u8,
}

const CATEGORIES: [Category; 5] =
    [Category::Thing, Category::Person, Category::Group, Category::Place, Category::Time];
const GENDERS: [Option<Gender>; 3] = [None, Some(Gender::Masculine), Some(Gender::Feminine)];

/// One synset's four bytes of [`Wordnet::synsets`].
pub fn synset_record(hypernym: Synset, category: Category, gender: Option<Gender>) -> [u8; 4] {
    let category = CATEGORIES.iter().position(|&listed| listed == category).unwrap_or(0) as u32;
    let gender = GENDERS.iter().position(|&listed| listed == gender).unwrap_or(0) as u32;
    (hypernym | category << 24 | gender << 27).to_le_bytes()
}

impl Wordnet<'_> {
    pub fn built_in() -> &'static Wordnet<'static> {
        static WORDNET: LazyLock<Wordnet> =
            LazyLock::new(|| FORMAT.embedded(include_bytes!("../../../../models/wordnet.bin")));
        &WORDNET
    }

    /// Looks up a normalised word. One that `is_inflected` is taken as it stands only as a last resort.
    pub fn noun(&self, word: &str, language: Language, is_inflected: bool) -> Noun {
        let known = |lemma: WordHash| {
            let senses: SmallVec<_> = self.senses[language as usize].get(lemma).collect();
            (!senses.is_empty()).then_some(Noun { lemma, senses })
        };
        let stemmed = || {
            let irregular = self.irregular[language as usize].get(word_hash(word));
            irregular.chain(endings::noun_lemmas(word, language)).find_map(known)
        };
        let found = match (is_inflected, language) {
            (true, _) => stemmed().or_else(|| known(word_hash(word))),
            (false, Language::English) => known(word_hash(word)),
            (false, Language::Romanian) => known(word_hash(word)).or_else(stemmed),
        };
        found.unwrap_or_else(|| {
            let guess = endings::noun_lemmas(word, language).next().filter(|_| is_inflected);
            Noun { lemma: guess.unwrap_or(word_hash(word)), senses: SmallVec::new() }
        })
    }

    /// The lemmas that an English verb may have.
    pub fn verb_lemmas(&self, word: &str) -> impl Iterator<Item = WordHash> {
        self.irregular[Language::English as usize]
            .get(word_hash(word))
            .chain(endings::verb_lemmas(word))
    }

    pub fn source_verbs(&self, noun: WordHash) -> impl Iterator<Item = WordHash> {
        self.verbs.get(noun)
    }

    fn entry(&self, synset: Synset) -> u32 {
        u32::from_le_bytes(self.synsets.as_chunks().0[synset as usize])
    }

    pub fn hypernym(&self, synset: Synset) -> Synset {
        self.entry(synset) & 0xFF_FFFF
    }

    pub fn category(&self, synset: Synset) -> Category {
        CATEGORIES[(self.entry(synset) >> 24 & 7) as usize]
    }

    pub fn gender(&self, synset: Synset) -> Option<Gender> {
        GENDERS[(self.entry(synset) >> 27) as usize]
    }

    pub fn hypernym_paths(&self, noun: &Noun) -> HypernymPaths {
        let path = |&sense| {
            std::iter::successors(Some(sense), |&last| (last != 0).then(|| self.hypernym(last)))
        };
        HypernymPaths(noun.common_senses().iter().flat_map(path).collect())
    }

    /// The synsets of which the noun names a part or a member, directly or through larger parts.
    pub fn wholes(&self, noun: &Noun) -> SmallVec<[Synset; 4]> {
        let (mut wholes, mut parts) =
            (SmallVec::new(), SmallVec::<[Synset; 4]>::from(noun.common_senses()));
        for _ in 0..LONGEST_MERONYM_PATH {
            parts = parts.iter().flat_map(|&part| self.wholes.get(part)).collect();
            wholes.extend_from_slice(&parts);
        }
        wholes
    }

    /// The noun's common senses, collapsed with every synset that has a word in common with one of
    /// them in that language. Sorted.
    pub fn collapsed_senses(noun: &Noun, language: Language) -> Vec<Synset> {
        static WORDS: LazyLock<[SortedPairs; 2]> = LazyLock::new(|| {
            Wordnet::built_in().senses.each_ref().map(|senses| {
                let pairs = senses.rows().iter().map(SortedPairs::split);
                SortedPairs::new(pairs.map(|(word, synset)| (synset, word)).collect())
            })
        });
        let senses = &Wordnet::built_in().senses[language as usize];
        let words =
            noun.common_senses().iter().flat_map(|&sense| WORDS[language as usize].get(sense));
        let mut synsets: Vec<_> = words.flat_map(|word| senses.get(word)).collect();
        synsets.sort_unstable();
        synsets.dedup();
        synsets
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn english(word: &str) -> Noun {
        Wordnet::built_in().noun(word, Language::English, false)
    }

    #[test]
    fn a_part_of_a_part_is_a_meronym() {
        let wholes = Wordnet::built_in().wholes(&english("finger"));
        let is_whole = |word| english(word).senses.iter().any(|sense| wholes.contains(sense));
        assert_eq!(["hand", "arm", "leg"].map(is_whole), [true, true, false]);
    }

    #[test]
    fn synsets_with_a_word_in_common_collapse() {
        // One sense of "bill" is {bill, measure}, and "measure" is also in {measure, step}.
        let collapsed = Wordnet::collapsed_senses(&english("bill"), Language::English);
        let reaches = |word| english(word).senses.iter().any(|sense| collapsed.contains(sense));
        assert_eq!(["step", "harbour"].map(reaches), [true, false]);
    }
}
