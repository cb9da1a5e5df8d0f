//! Counting how often each term occurs in ordinary text.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use coreflow_core::document::Lang;
use coreflow_lexicon::{Background, Lexicon, Term};
use hashbrown::HashMap;

const BILLION: u64 = 1_000_000_000;

/// Taken off each count within one language, since so few occurrences may be chance.
const DISCOUNT: u64 = 2;

#[derive(Default)]
pub struct TermCounts(BTreeMap<Lang, HashMap<Term, u64>>);

impl TermCounts {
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
            .map(|(term, (total, highest))| (term, highest.max(total * BILLION / all_words)));
        Background::write(rates, path)
    }
}
