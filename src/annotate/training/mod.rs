//! Builds a tagger: the lexicon, then an English model, then with its help one for all languages.

mod corpus;
mod crf;
mod gazetteer;
mod parallel;
mod projection;
mod senses;
mod vocabulary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::corpus::{Passage, Translation};
use self::crf::{ANY_TAG, Allowed, Examples, NO_NAME};
use self::gazetteer::Gazetteer;
use self::parallel::{Bitext, Glossary};
use self::projection::Projection;
use self::senses::Senses;
use self::vocabulary::Vocabulary;
use super::tagger::arabic::is_arabic;
use super::tagger::lexicon::Lexicon;
use super::tagger::reading::Reading;
use super::tagger::tables::{Facts, Weights};
use super::tagger::tags::{Name, Part};
use super::tagger::{FORMAT, Tagger};
use super::tokens::Tokens;
use crate::document::Lang;

/// How much a projected label counts beside a person's.
const PROJECTED_WEIGHT: f32 = 0.5;
/// One text in this many is also learnt as if its language were unknown.
const DISGUISE_ONE_IN: usize = 4;

/// The files to learn from. Each but the parallel ones has a name that starts with its language.
#[derive(clap::Args)]
pub struct Sources {
    /// Labelled text such as en-train.conll: a token and its BIO tag a line
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    labelled: Vec<PathBuf>,
    /// Name lists such as ru-en.tsv, with the columns name, english and type
    #[arg(long, value_name = "FILE", num_args = 1..)]
    names: Vec<PathBuf>,
    /// Dictionaries such as ru-en.tsv, with the columns source and english
    #[arg(long, value_name = "FILE", num_args = 1..)]
    lexicons: Vec<PathBuf>,
    /// Translations, line for line, as JSON Lines of {"texts": {"en": …, "ru": …}}
    #[arg(long, value_name = "FILE", num_args = 1..)]
    parallel: Vec<PathBuf>,
    /// The folder of WordNet 3.0's database files
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
}

fn read_all<Item>(
    paths: &[PathBuf],
    read: impl Fn(&Path) -> Result<Vec<Item>>,
) -> Result<Vec<Item>> {
    // Sorted, so that the shell's order of files does not change the model.
    let mut paths = paths.to_vec();
    paths.sort();
    let files = paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().flatten().collect())
}

/// Trains a tagger and writes it to `out`.
pub fn train(sources: &Sources, out: &Path) -> Result<()> {
    let passages = read_all(&sources.labelled, corpus::read_labelled)?;
    let names = read_all(&sources.names, |path| corpus::read_translations(path, "name"))?;
    let dictionary = read_all(&sources.lexicons, |path| corpus::read_translations(path, "source"))?;
    let bitexts = parallel::bitexts(&read_all(&sources.parallel, corpus::read_tuples)?);
    let senses = Senses::new(sources.wordnet.as_deref())?;
    let glossaries =
        parallel::glossaries(&bitexts, &names.iter().chain(&dictionary).collect::<Vec<_>>());
    let labelled = passages.into_iter().map(Labelled::new).collect();
    let texts = Texts { labelled, bitexts, glossaries };

    let languages = texts.languages();
    let facts = texts.lexicon(&senses, &names, &dictionary);
    let untrained = Tagger {
        languages,
        transitions: Default::default(),
        facts: Facts(&facts),
        weights: Weights(&[]),
    };

    let mut examples = Examples::default();
    for text in texts.labelled.iter().filter(|text| text.lang == Lang::ENGLISH) {
        text.teach(&untrained.read(&text.tokens, text.lang), &mut examples);
    }
    let has_english = texts.labelled.iter().any(|text| text.lang == Lang::ENGLISH);
    let fitted = examples.fit();
    let weights = Weights::build(&fitted.rows);
    let english =
        Tagger { transitions: fitted.transitions, weights: Weights(&weights), ..untrained };

    let mut examples = Examples::default();
    texts.teach_labelled(&english, &mut examples);
    if has_english {
        texts.teach_projected(&english, &mut examples);
    }
    let fitted = examples.fit();
    let weights = Weights::build(&fitted.rows);
    let tagger = Tagger { transitions: fitted.transitions, weights: Weights(&weights), ..english };
    FORMAT.write(&tagger, out)
}

struct Labelled {
    lang: Lang,
    tokens: Tokens,
    names: Vec<Name>,
}

impl Labelled {
    fn new(passage: Passage) -> Self {
        let tokens = Tokens::new(&passage.text);
        let in_tokens = |(bytes, kind): (std::ops::Range<usize>, _)| {
            let start = tokens.list.partition_point(|token| token.span.end <= bytes.start);
            let end = tokens.list.partition_point(|token| token.span.start < bytes.end);
            let mut words = (start..end).filter(|&index| tokens.list[index].shape.is_word());
            let first = words.next()?;
            Some(Name { tokens: first..words.next_back().unwrap_or(first) + 1, kind })
        };
        let names = passage.names.into_iter().filter_map(in_tokens).collect();
        Self { lang: passage.lang, tokens, names }
    }

    fn teach(&self, reading: &Reading, examples: &mut Examples) {
        for stretch in reading.stretches() {
            let mut allowed = vec![NO_NAME; stretch.len()];
            for name in &self.names {
                let inside = name.tokens.start.max(stretch.start)..name.tokens.end.min(stretch.end);
                for index in inside.clone() {
                    allowed[index - stretch.start] = 1 << name.kind.tag(Part::at(index, &inside));
                }
            }
            examples.add(reading, stretch, &allowed, 1.0);
        }
    }
}

struct Texts {
    labelled: Vec<Labelled>,
    bitexts: Vec<Bitext>,
    glossaries: BTreeMap<Lang, Glossary>,
}

impl Texts {
    fn languages(&self) -> Vec<Lang> {
        let mut languages: Vec<Lang> = self.labelled.iter().map(|text| text.lang).collect();
        languages.extend(self.glossaries.keys());
        languages.sort_unstable();
        languages.dedup();
        languages
    }

    fn lexicon(
        &self,
        senses: &Senses,
        names: &[Translation],
        dictionary: &[Translation],
    ) -> Vec<u8> {
        let languages = self.languages();
        let proper = dictionary.iter().filter(|row| {
            row.english.starts_with(char::is_uppercase)
                && !senses.english.contains_key(&row.english)
        });
        let rows: Vec<_> = names.iter().chain(&senses.names).chain(proper).collect();
        let gazetteer = Gazetteer::new(&rows, &languages);
        let mut entries: Vec<_> = gazetteer.entries().collect();
        for lang in languages {
            let labelled =
                self.labelled.iter().filter(|text| text.lang == lang).map(|text| &text.tokens);
            let translated =
                self.bitexts.iter().filter(|text| text.lang == lang).map(|text| &text.tokens);
            let mut vocabulary = Vocabulary::new(lang, senses, dictionary);
            vocabulary.count(labelled.chain(translated), self.glossaries.get(&lang), senses);
            entries.extend(vocabulary.entries());
            if is_arabic(lang) {
                entries.extend(gazetteer.trigram_entries(&vocabulary));
            }
        }
        Facts::build(entries)
    }

    fn teach_labelled(&self, tagger: &Tagger, examples: &mut Examples) {
        for text in &self.labelled {
            for reading in readings(tagger, &text.tokens, text.lang) {
                text.teach(&reading, examples);
            }
        }
    }

    fn teach_projected(&self, tagger: &Tagger, examples: &mut Examples) {
        for text in &self.bitexts {
            let english = tagger.read(&text.english, Lang::ENGLISH);
            let names = tagger.names(&english);
            let readings = readings(tagger, &text.tokens, text.lang);
            let mut allowed: Vec<Allowed> = vec![ANY_TAG; text.tokens.list.len()];
            for pair in &text.pairs {
                Projection::new(&readings[0], &english, pair.clone(), &self.glossaries[&text.lang])
                    .label(&names, &mut allowed);
            }
            for reading in &readings {
                for stretch in reading.stretches() {
                    let allowed = &allowed[stretch.clone()];
                    if allowed.iter().any(|&tags| tags != ANY_TAG) {
                        examples.add(reading, stretch, allowed, PROJECTED_WEIGHT);
                    }
                }
            }
        }
    }
}

/// A text as its language reads it and, for some, as a language without a model would.
fn readings<'a>(tagger: &'a Tagger, tokens: &'a Tokens, lang: Lang) -> Vec<Reading<'a>> {
    let mut readings = vec![tagger.read(tokens, lang)];
    // English has the vocabulary that the others would lack, and German's capitals mislead.
    if tokens.list.len().is_multiple_of(DISGUISE_ONE_IN)
        && !["ar", "de", "en"].contains(&lang.as_str())
    {
        readings.push(Reading::new(
            tokens,
            Lexicon::new(tagger.facts, Lang::ENGLISH, lang),
            Lang::UNKNOWN,
        ));
    }
    readings
}
