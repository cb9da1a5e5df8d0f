//! Building a lexicon: each row of a table, and each link in parallel text, votes for a translation.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use hashbrown::HashMap;

use super::term::{stem_of, stems};
use super::{Entries, FORMAT, LONGEST_PHRASE, LexiconEntry, PhraseKey, Term};
use coreflow_core::document::Lang;
use coreflow_core::language_tag::parse_language;
use coreflow_core::table::{Table, tsv_field};
use coreflow_core::text::words;

/// The stems of a word or phrase.
type Stems = Vec<String>;

#[derive(Default)]
pub struct Votes {
    candidates: BTreeMap<(Lang, Stems), Vec<ProposedTranslation>>,
    /// The votes for each English word, from all languages.
    popularity: HashMap<String, u32>,
}

struct ProposedTranslation {
    english: Stems,
    votes: u32,
    /// The source and the English, as first written.
    written: [String; 2],
}

/// The winning translations: by language, the most used first.
pub struct Elected<'votes>(Vec<Winner<'votes>>);

struct Winner<'votes> {
    lang: Lang,
    source: &'votes Stems,
    rank: u32,
    candidate: &'votes ProposedTranslation,
}

impl Votes {
    /// Reads the columns `source` and `english`. The language is in a column `lang`, or else starts
    /// the file's name, as in `de-en.tsv`. `reject` is given each bad row, and may end the reading.
    pub fn read_table(
        &mut self,
        path: &Path,
        bytes: Vec<u8>,
        reject: &mut dyn FnMut(Error) -> Result<()>,
    ) -> Result<()> {
        let name = path.display().to_string();
        let mut table = Table::from_bytes(&name, bytes, &["source", "english"])?;
        let (source, english) = (table.column("source")?, table.column("english")?);
        let (lang_column, named) = (table.optional_column("lang"), language_in_name(path));
        ensure!(
            lang_column.is_some() || named.is_some(),
            "{name}: no language: add a column \"lang\", or name the file like de-en.tsv"
        );
        while let Some(row) = table.next() {
            let added = row.and_then(|row| {
                let mut add = || {
                    let lang = match (lang_column.map_or("", |column| row.get(column)), named) {
                        ("", Some(lang)) => lang,
                        (code, _) => parse_language(code)
                            .with_context(|| format!("{code:?} is not a language code"))?,
                    };
                    let written = [row.get(source), row.get(english)];
                    ensure!(!written.contains(&""), "the source or the English is empty");
                    self.add(lang, written, 1);
                    Ok(())
                };
                add().map_err(|cause: Error| table.error(&row, cause))
            });
            added.or_else(&mut *reject)?;
        }
        Ok(())
    }

    /// Phrases without words, or too long to be looked for, are left out.
    pub fn add(&mut self, lang: Lang, written: [&str; 2], votes: u32) {
        let source: Stems = stems(written[0], lang).collect();
        let english = content_stems(written[1]);
        if english.is_empty() || !(1..=LONGEST_PHRASE).contains(&source.len()) {
            return;
        }
        for stem in &english {
            *self.popularity.entry_ref(stem.as_str()).or_default() += votes;
        }
        let candidates = self.candidates.entry((lang, source)).or_default();
        let is_full = candidates.len() == MOST_CANDIDATES;
        match candidates.iter_mut().find(|candidate| candidate.english == english) {
            Some(candidate) => candidate.votes += votes,
            None if is_full => {}
            None => candidates.push(ProposedTranslation {
                english,
                votes,
                written: written.map(str::to_owned),
            }),
        }
    }

    /// The English words proposed for one word.
    pub fn proposed(&self, lang: Lang, stem: &str) -> impl Iterator<Item = &str> + use<'_> {
        let candidates = self.candidates.get(&(lang, vec![stem.to_owned()])).into_iter().flatten();
        candidates.filter(|candidate| candidate.english.len() == 1).map(|only| &*only.english[0])
    }

    /// A tie goes to the shorter translation, then to the one with more votes in all languages, so
    /// that they agree on one of several synonyms.
    pub fn elect(&self, max_entries: Option<u32>) -> Elected<'_> {
        let popularity = |candidate: &ProposedTranslation| {
            candidate.english.iter().map(|stem| self.popularity[stem]).min()
        };
        let winners = self.candidates.iter().filter_map(|((lang, source), candidates)| {
            let candidate = candidates.iter().max_by_key(|one| {
                (one.votes, Reverse(one.english.len()), popularity(one), &one.english)
            })?;
            Some(Winner { lang: *lang, source, rank: 0, candidate })
        });
        let mut winners: Vec<_> = winners.collect();
        winners.sort_by_cached_key(|winner| {
            (winner.lang, Reverse((winner.candidate.votes, popularity(winner.candidate))))
        });
        for language in winners.chunk_by_mut(|one, other| one.lang == other.lang) {
            language.iter_mut().zip(0..).for_each(|(winner, rank)| winner.rank = rank);
        }
        winners.retain(|winner| max_entries.is_none_or(|most| winner.rank < most));
        Elected(winners)
    }
}

/// Bounds the cost of a row.
const MOST_CANDIDATES: usize = 256;

impl Elected<'_> {
    pub fn sizes(&self) -> impl Iterator<Item = (Lang, usize)> {
        let languages = self.0.chunk_by(|one, other| one.lang == other.lang);
        languages.map(|winners| (winners[0].lang, winners.len()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        ensure!(!self.0.is_empty(), "no translations were found");
        FORMAT.write(&self.table(), path)
    }

    pub fn write_tsv(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "lang\tsource\tenglish\tvotes")?;
        for Winner { lang, candidate, .. } in &self.0 {
            let [source, english] = candidate.written.each_ref().map(|text| tsv_field(text));
            writeln!(out, "{lang}\t{source}\t{english}\t{}", candidate.votes)?;
        }
        Ok(())
    }

    pub(super) fn table(&self) -> Vec<u8> {
        let mut entries = BTreeMap::<PhraseKey, LexiconEntry>::new();
        for &Winner { lang, source, rank, candidate } in &self.0 {
            let mut key = PhraseKey::of_word(&source[0], lang);
            for stem in &source[1..] {
                entries.entry(key).or_default().begins_phrase = true;
                key = key.then(PhraseKey::of_word(stem, lang));
            }
            for (stem, key) in candidate.english.iter().zip([key, key.sequel()]) {
                let term = Some(Term::of_stem(stem));
                let entry = entries.entry(key).or_default();
                *entry = LexiconEntry { term, rank, has_sequel: false, ..*entry };
                entries
                    .entry(PhraseKey::of_word(stem, Lang::ENGLISH))
                    .or_default()
                    .term
                    .get_or_insert(Term::of_stem(stem));
            }
            entries.entry(key).or_default().has_sequel = candidate.english.len() > 1;
        }
        Entries::build(entries.into_iter().map(|(key, entry)| (key.0, entry.pack())))
    }
}

/// A translation is cut down to its two longest words.
fn content_stems(english: &str) -> Stems {
    let mut words: Vec<_> = words(english).collect();
    words.sort_by_key(|word| Reverse(word.text.len()));
    words.iter().take(2).map(|word| stem_of(word.text, Lang::ENGLISH)).collect()
}

fn language_in_name(path: &Path) -> Option<Lang> {
    let name = path.file_stem()?.to_str()?.to_lowercase();
    parse_language(name.strip_suffix("-en")?)
}
