//! Inducing translations from parallel text, by competitive linking.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use coreflow_core::document::Lang;
use coreflow_core::text::words;
use coreflow_lexicon::{Votes, stem_of};
use hashbrown::{HashMap, HashSet};

/// Longer lines say little about which word is which, at a quadratic cost.
const MOST_WORDS: usize = 200;
/// Dice coefficients, in thousandths.
const LEAST_DICE: u32 = 100;
const LISTED_BONUS: u32 = 300;

/// For each language, its lines beside their English.
#[derive(Default)]
pub struct Bitexts(BTreeMap<Lang, LanguagePair>);

#[derive(Default)]
struct LanguagePair {
    source: BitextSide,
    english: BitextSide,
}

#[derive(Default)]
struct BitextSide {
    numbers: HashMap<String, u32>,
    words: Vec<Stem>,
    /// The distinct words of each line.
    lines: Vec<Vec<u32>>,
}

struct Stem {
    stem: String,
    /// Its shortest spelling.
    written: String,
    lines: u32,
}

impl Bitexts {
    /// Adds translations of one text, which must be aligned with the English by line.
    pub fn add(&mut self, texts: &BTreeMap<Lang, String>) -> Result<()> {
        let english = texts.get(&Lang::ENGLISH).context("no English text")?;
        let expected = english.lines().count();
        for (lang, text) in texts {
            let found = text.lines().count();
            ensure!(found == expected, "{found} lines in \"{lang}\", but {expected} in English");
        }
        for (&lang, text) in texts.iter().filter(|(lang, _)| **lang != Lang::ENGLISH) {
            let bitext = self.0.entry(lang).or_default();
            for (line, english) in text.lines().zip(english.lines()) {
                if words(line).count().max(words(english).count()) <= MOST_WORDS {
                    bitext.source.add(line, lang);
                    bitext.english.add(english, Lang::ENGLISH);
                }
            }
        }
        Ok(())
    }

    /// Gives a vote for each line in which two words are linked. Translations that `votes` already
    /// lists are preferred, and need no second line to confirm them.
    pub fn vote(&self, votes: &mut Votes) {
        for (&lang, bitext) in &self.0 {
            let listed = bitext.listed(lang, votes);
            for (pair, links) in bitext.links(&listed) {
                let (source, english) = bitext.words(pair);
                let dice = bitext.dice(pair, links);
                if listed.contains(&pair)
                    || (links >= 3 && dice >= 150)
                    || (links == 2 && dice >= 500)
                {
                    votes.add(lang, [&source.written, &english.written], links);
                }
            }
        }
    }
}

type StemPair = (u32, u32);

impl LanguagePair {
    fn words(&self, (source, english): StemPair) -> (&Stem, &Stem) {
        (&self.source.words[source as usize], &self.english.words[english as usize])
    }

    fn dice(&self, pair: StemPair, together: u32) -> u32 {
        let (source, english) = self.words(pair);
        (2000 * u64::from(together) / u64::from(source.lines + english.lines)) as u32
    }

    fn listed(&self, lang: Lang, votes: &Votes) -> HashSet<StemPair> {
        let pairs = self.source.words.iter().zip(0..).flat_map(|(word, source)| {
            let proposed = votes.proposed(lang, &word.stem);
            proposed.filter_map(move |stem| Some((source, *self.english.numbers.get(stem)?)))
        });
        pairs.collect()
    }

    fn pairs_by_line(&self) -> impl Iterator<Item = impl Iterator<Item = StemPair>> {
        self.source.lines.iter().zip(&self.english.lines).map(|(sources, english)| {
            sources.iter().flat_map(move |&one| english.iter().map(move |&other| (one, other)))
        })
    }

    /// In each line the best associated words are linked first, and each word only once.
    fn links(&self, listed: &HashSet<StemPair>) -> BTreeMap<StemPair, u32> {
        let mut scores = HashMap::<StemPair, u32>::new();
        for pair in self.pairs_by_line().flatten() {
            *scores.entry(pair).or_default() += 1;
        }
        scores.retain(|pair, score| {
            let bonus = if listed.contains(pair) { LISTED_BONUS } else { 0 };
            *score = bonus + if *score > 1 { self.dice(*pair, *score) } else { 0 };
            *score >= LEAST_DICE
        });
        let mut links = BTreeMap::new();
        for pairs in self.pairs_by_line() {
            let mut open: Vec<_> =
                pairs.filter_map(|pair| Some((*scores.get(&pair)?, Reverse(pair)))).collect();
            open.sort_unstable();
            while let Some((_, Reverse(pair))) = open.pop() {
                *links.entry(pair).or_default() += 1;
                open.retain(|(_, Reverse(other))| other.0 != pair.0 && other.1 != pair.1);
            }
        }
        links
    }
}

impl BitextSide {
    fn add(&mut self, line: &str, lang: Lang) {
        let mut numbers: Vec<_> = words(line).map(|word| self.number(word.text, lang)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for &number in &numbers {
            self.words[number as usize].lines += 1;
        }
        self.lines.push(numbers);
    }

    fn number(&mut self, written: &str, lang: Lang) -> u32 {
        let number = *self.numbers.entry(stem_of(written, lang)).or_insert_with_key(|stem| {
            self.words.push(Stem { stem: stem.clone(), written: written.to_owned(), lines: 0 });
            self.words.len() as u32 - 1
        });
        let shortest = &mut self.words[number as usize].written;
        if written.len() < shortest.len() {
            written.clone_into(shortest);
        }
        number
    }
}
