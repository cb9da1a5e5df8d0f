//! Builds a tagger: the lexicon, then an English model, then with its help one for all languages.

mod corpus;
mod crf;
mod gazetteer;
mod parallel;
mod projection;
mod senses;
mod substitution;
mod vocabulary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::corpus::{Passage, Translation};
use self::crf::{ANY_TAG, Allowed, Examples, NO_NAME, Trust};
use self::gazetteer::Gazetteer;
use self::parallel::{Bitext, Glossary};
use self::projection::Projection;
use self::senses::Senses;
use self::substitution::Substitutes;
use self::vocabulary::Vocabulary;
use coreflow_annotate::crf::arabic::is_arabic;
use coreflow_annotate::crf::edges::agreed_kind;
use coreflow_annotate::crf::lexicon::Lexicon;
use coreflow_annotate::crf::reading::Reading;
use coreflow_annotate::crf::tables::{Facts, Weights};
use coreflow_annotate::crf::tags::{Name, Part};
use coreflow_annotate::crf::{FORMAT, Tagger};
use coreflow_annotate::tokens::Tokens;
use coreflow_core::document::Lang;

const LABELLED: Trust = Trust { weight: 1.0, shows_lists: true, is_rough: false };
const ROUGH: Trust = Trust { weight: 0.6, is_rough: true, ..LABELLED };
const PROJECTED: Trust = Trust { weight: 0.4, ..LABELLED };
const VARIED: Trust = Trust { weight: 0.3, shows_lists: false, ..LABELLED };
/// The weight of a labelled passage with other names in it, against that of the passage.
const VARIED_SHARE: f32 = 0.2;
/// A language with this many labelled tokens has more to lose than to gain by projected labels.
const ENOUGH_TOKENS: usize = 150_000;
/// One text in this many is also learnt as if its language were unknown.
const DISGUISE_ONE_IN: usize = 4;

/// The files to learn from. Each but the parallel ones has a name that starts with its language.
#[derive(clap::Args)]
pub struct Sources {
    /// Labelled text such as en-train.conll: a token and its BIO tag a line
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    labelled: Vec<PathBuf>,
    /// Labelled text that is less to be trusted, and counts for less
    #[arg(long, value_name = "FILE", num_args = 1..)]
    roughly_labelled: Vec<PathBuf>,
    /// Well-known words, with the columns word, PER, ORG and LOC: how much each is like such a name, 0 to 9
    #[arg(long, value_name = "FILE", num_args = 1..)]
    hints: Vec<PathBuf>,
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
    let passages = [
        (read_all(&sources.labelled, corpus::read_labelled)?, LABELLED),
        (read_all(&sources.roughly_labelled, corpus::read_labelled)?, ROUGH),
    ];
    let hints = read_all(&sources.hints, corpus::read_hints)?;
    let mut names = read_all(&sources.names, |path| corpus::read_translations(path, "name"))?;
    let dictionary = read_all(&sources.lexicons, |path| corpus::read_translations(path, "source"))?;
    let bitexts = parallel::bitexts(&read_all(&sources.parallel, corpus::read_tuples)?);
    let senses = Senses::new(sources.wordnet.as_deref())?;
    senses.correct_kinds(&mut names);
    let glossaries =
        parallel::glossaries(&bitexts, &names.iter().chain(&dictionary).collect::<Vec<_>>());

    let mut substitutes = Substitutes::new(&names, &senses);
    let mut texts = Texts { labelled: Vec::new(), varied: Vec::new(), bitexts, glossaries };
    for (passages, trust) in passages {
        let varied = Trust { weight: trust.weight * VARIED_SHARE, shows_lists: false, ..trust };
        for passage in passages {
            texts.varied.push(Labelled::new(substitutes.vary(&passage), varied));
            texts.labelled.push(Labelled::new(passage, trust));
        }
    }
    let mut entries = texts.lexicon(&senses, &names, &dictionary);
    entries.extend(gazetteer::hint_entries(&hints));
    let facts = Facts::build(entries.into_iter().map(|(key, facts)| (key, facts.to_le_bytes())));
    let mut tagger = Tagger {
        languages: texts.languages(),
        labelled: texts.labelled_tokens().into_keys().collect(),
        transitions: Default::default(),
        facts: Facts::new(&facts),
        weights: Weights::default(),
    };

    let mut examples = Examples::default();
    texts.teach_labelled(&tagger, |lang| lang == Lang::ENGLISH, &mut examples);
    (tagger.weights, tagger.transitions) = examples.fit();

    let mut examples = Examples::default();
    texts.teach_labelled(&tagger, |_| true, &mut examples);
    if tagger.labelled.contains(&Lang::ENGLISH) {
        texts.teach_projected(&tagger, &mut substitutes, &mut examples);
    }
    (tagger.weights, tagger.transitions) = examples.fit();
    FORMAT.write(&tagger, out)
}

struct Labelled {
    lang: Lang,
    tokens: Tokens,
    names: Vec<Name>,
    trust: Trust,
}

impl Labelled {
    fn new(passage: Passage, trust: Trust) -> Self {
        let tokens = Tokens::new(&passage.text);
        let in_tokens = |(bytes, kind): (std::ops::Range<usize>, _)| {
            let start = tokens.list.partition_point(|token| token.span.end <= bytes.start);
            let end = tokens.list.partition_point(|token| token.span.start < bytes.end);
            let mut words = (start..end).filter(|&index| tokens.list[index].shape.is_word());
            let first = words.next()?;
            Some(Name { tokens: first..words.next_back().unwrap_or(first) + 1, kind })
        };
        let names = passage.names.into_iter().filter_map(in_tokens).collect();
        Self { lang: passage.lang, tokens, names, trust }
    }

    fn teach(&self, reading: &Reading, examples: &mut Examples) {
        for stretch in reading.stretches() {
            let mut allowed = vec![NO_NAME; stretch.len()];
            for name in &self.names {
                let kind = agreed_kind(reading, name);
                let inside = name.tokens.start.max(stretch.start)..name.tokens.end.min(stretch.end);
                for index in inside.clone() {
                    allowed[index - stretch.start] = 1 << kind.tag(Part::at(index, &inside));
                }
            }
            examples.add(reading, stretch, &allowed, self.trust);
        }
    }
}

struct Texts {
    labelled: Vec<Labelled>,
    /// The labelled texts with other names.
    varied: Vec<Labelled>,
    bitexts: Vec<Bitext>,
    glossaries: BTreeMap<Lang, Glossary>,
}

impl Texts {
    fn languages(&self) -> Vec<Lang> {
        let mut languages: Vec<Lang> = self.labelled_tokens().into_keys().collect();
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
    ) -> Vec<(u64, u16)> {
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
        entries
    }

    fn labelled_tokens(&self) -> BTreeMap<Lang, usize> {
        let mut counts = BTreeMap::new();
        for text in &self.labelled {
            *counts.entry(text.lang).or_default() += text.tokens.list.len();
        }
        counts
    }

    fn teach_labelled(&self, tagger: &Tagger, wanted: fn(Lang) -> bool, examples: &mut Examples) {
        for text in self.labelled.iter().chain(&self.varied).filter(|text| wanted(text.lang)) {
            for reading in readings(tagger, &text.tokens, text.lang) {
                text.teach(&reading, examples);
            }
        }
    }

    fn teach_projected(
        &self,
        tagger: &Tagger,
        substitutes: &mut Substitutes,
        examples: &mut Examples,
    ) {
        let labelled_tokens = self.labelled_tokens();

        for text in self
            .bitexts
            .iter()
            .filter(|text| labelled_tokens.get(&text.lang) < Some(&ENOUGH_TOKENS))
        {
            let english = tagger.read(&text.english, Lang::ENGLISH);
            let names = tagger.names(&english);
            let readings = readings(tagger, &text.tokens, text.lang);
            let mut allowed: Vec<Allowed> = vec![ANY_TAG; text.tokens.list.len()];
            for pair in &text.pairs {
                Projection::new(&readings[0], &english, pair.clone(), &self.glossaries[&text.lang])
                    .label(&names, &mut allowed);
            }
            let varied = substitutes.vary(&projection::settled_sentences(text, &allowed));
            let varied = Labelled::new(varied, VARIED);
            varied.teach(&tagger.read(&varied.tokens, text.lang), examples);
            for reading in &readings {
                for stretch in reading.stretches() {
                    let allowed = &allowed[stretch.clone()];
                    if allowed.iter().any(|&tags| tags != ANY_TAG) {
                        examples.add(reading, stretch, allowed, PROJECTED);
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
        readings.push(coreflow_annotate::crf::read(
            tokens,
            Lexicon::new(tagger.facts, Lang::ENGLISH, lang),
            Lang::UNKNOWN,
        ));
    }
    readings
}
