//! How often each term occurs in ordinary text. The figures are frozen, so that no result depends
//! on what else the feed holds.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::frozen::{Frozen, freeze};
use super::{Lexicon, Term};
use coreflow_core::document::Lang;
use coreflow_core::model_file::Format;

const FORMAT: Format = Format { kind: "background", version: 1 };
const BILLION: u64 = 1_000_000_000;
/// So many occurrences in one language may be chance.
const DISCOUNT: u64 = 2;

pub struct Background(Frozen<'static>);

impl Background {
    pub fn shipped() -> Self {
        Self(Frozen::new(FORMAT.embedded(include_bytes!("../../../models/background.bin"))))
    }

    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(Frozen::new(FORMAT.read(path)?)))
    }

    /// Occurrences in a billion words; 0 for a term seen once or never.
    pub fn rate(&self, term: Term) -> u32 {
        self.0.get(key(term)).unwrap_or(0) as u32
    }
}

fn key(term: Term) -> u64 {
    xxh3_64(&term.0.to_le_bytes())
}

#[derive(Default)]
pub struct Counts(BTreeMap<Lang, HashMap<Term, u64>>);

impl Counts {
    pub fn add(&mut self, text: &str, lang: Lang, lexicon: &Lexicon) {
        let counts = self.0.entry(lang).or_default();
        lexicon.map(text, lang, |mapped| *counts.entry(mapped.term).or_default() += 1);
    }

    pub fn words(&self) -> u64 {
        self.0.values().flat_map(HashMap::values).sum()
    }

    /// A term gets its rate in the language that uses it most, since a function word that is
    /// unlisted or mistranslated is frequent in its own language only.
    pub fn write(&self, path: &Path) -> Result<()> {
        let all_words = self.words();
        ensure!(all_words > 0, "no words were found");
        let mut terms = HashMap::<Term, (u64, u64)>::new();
        for counts in self.0.values() {
            let words: u64 = counts.values().sum();
            for (&term, &count) in counts {
                let (total, highest) = terms.entry(term).or_default();
                *total += count;
                *highest = (count.saturating_sub(DISCOUNT) * BILLION / words).max(*highest);
            }
        }
        let repeated = terms.into_iter().filter(|(_, (total, _))| *total > 1);
        let rates = repeated
            .map(|(term, (total, highest))| (key(term), highest.max(total * BILLION / all_words)));
        FORMAT.write(&freeze(&rates.collect()), path)
    }
}
