//! Making the compact tables from Princeton's database files and a Romanian wordnet.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use coreflow_anaphora::language::{Category, Gender, WordHash, normalise, word_hash};
use coreflow_anaphora::wordnet::{SortedPairs, Synset, Wordnet, synset_record};
use coreflow_core::annotated::Annotated;

const MOST_SENSES: usize = 10;

/// Words by which a definition's opening tells a person's sex.
const MALE: &str = "male boy son brother father husband nobleman king";
const FEMALE: &str = "female woman girl daughter sister mother wife noblewoman queen";

/// One line of `data.noun` or `data.verb`.
struct SynsetLine<'a> {
    offset: &'a str,
    lexicographer_file: &'a str,
    words: Vec<&'a str>,
    /// Each is a symbol, an offset, a part of speech, and the numbers of the two words.
    pointers: Vec<[&'a str; 4]>,
    definition: &'a str,
}

impl<'a> SynsetLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (fields, definition) = line.split_once(" | ")?;
        let fields: Vec<_> = fields.split(' ').collect();
        let words_end = 4 + 2 * usize::from(u8::from_str_radix(fields.get(3)?, 16).ok()?);
        let pointers: usize = fields.get(words_end)?.parse().ok()?;
        Some(Self {
            offset: fields[0],
            lexicographer_file: fields[1],
            words: fields[4..words_end].iter().step_by(2).copied().collect(),
            pointers: fields[words_end + 1..].as_chunks().0.get(..pointers)?.to_vec(),
            definition,
        })
    }

    fn targets(&self, symbols: &[&str]) -> impl Iterator<Item = &'a str> {
        self.pointers
            .iter()
            .filter(|pointer| symbols.contains(&pointer[0]))
            .map(|pointer| pointer[1])
    }

    /// The numbers are those of the `lexnames` manual page.
    fn category(&self) -> Category {
        match (self.lexicographer_file, self.words.first()) {
            ("18", _) | ("03", Some(&"person")) => Category::Person,
            ("14", _) | ("03", Some(&"group")) => Category::Group,
            ("15", _) | ("03", Some(&"location")) => Category::Place,
            ("28", _) => Category::Time,
            _ => Category::Thing,
        }
    }

    fn gender(&self) -> Option<Gender> {
        let opening = self.definition.split(' ').take(4);
        let opening = opening.take_while(|word| !matches!(*word, "who" | "of" | "to" | "with"));
        let says = |list: &str| opening.clone().any(|word| list.split(' ').any(|cue| cue == word));
        let ends = |ending: &str| self.words.first().is_some_and(|word| word.ends_with(ending));
        let is_female = says(FEMALE) || ends("woman");
        let is_male = says(MALE) || says("man");
        match (self.category(), is_male, is_female) {
            (Category::Person, true, false) => Some(Gender::Masculine),
            (Category::Person, false, true) => Some(Gender::Feminine),
            _ => None,
        }
    }
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The lines of a database file, less the licence at its top, which is indented.
fn records(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with(' ') && !line.is_empty())
}

fn entries<'a>(text: &'a str, path: &Path) -> Result<Vec<SynsetLine<'a>>> {
    let parse = |(number, line)| {
        SynsetLine::parse(line)
            .with_context(|| format!("{}:{number}: not a synset", path.display()))
    };
    records(text).map(parse).collect()
}

/// `romanian` is in the Open Multilingual Wordnet's format. The treebank gives its inflected forms.
pub fn build(
    princeton: &Path,
    romanian: &Path,
    treebank: &[Annotated],
) -> Result<Wordnet<'static>> {
    let (noun_path, verb_path) = (princeton.join("data.noun"), princeton.join("data.verb"));
    let (noun_text, verb_text) = (read(&noun_path)?, read(&verb_path)?);
    let mut nouns = entries(&noun_text, &noun_path)?;
    // Instances are names, which are the name tagger's business.
    nouns.retain(|noun| noun.targets(&["@i"]).next().is_none());
    let numbers: HashMap<&str, Synset> = nouns.iter().map(|noun| noun.offset).zip(1..).collect();
    let number = |offset: &str| numbers.get(offset).copied();

    let (mut synsets, mut wholes) = (vec![0; 4], Vec::new());
    for (noun, own) in nouns.iter().zip(1..) {
        let hypernym = noun.targets(&["@"]).find_map(number).unwrap_or(0);
        synsets.extend(synset_record(hypernym, noun.category(), noun.gender()));
        wholes.extend(noun.targets(&["#p", "#m"]).filter_map(number).map(|whole| (own, whole)));
    }

    let mut english = Vec::new();
    for (_, line) in records(&read(&princeton.join("index.noun"))?) {
        let lemma = line.split(' ').next().filter(|lemma| !lemma.contains('_')).map(word_hash);
        let senses = line.split(' ').skip(1).filter_map(number).take(MOST_SENSES);
        english.extend(senses.filter_map(|sense| Some((lemma?, sense))));
    }
    let counts = sense_counts(&read(&princeton.join("cntlist.rev"))?, &english);
    let exceptions = read(&princeton.join("noun.exc"))? + &read(&princeton.join("verb.exc"))?;
    let exceptions = exceptions.lines().filter_map(|line| {
        let mut words = line.split(' ').map(word_hash);
        words.next().zip(words.next())
    });
    Ok(Wordnet {
        senses: [
            SortedPairs::new(english),
            SortedPairs::new(romanian_senses(&read(romanian)?, number, &counts)),
        ],
        irregular: [
            SortedPairs::new(exceptions.collect()),
            SortedPairs::new(inflected_nouns(treebank)),
        ],
        verbs: SortedPairs::new(derivations(&nouns, &entries(&verb_text, &verb_path)?)),
        wholes: SortedPairs::new(wholes),
        synsets: synsets.leak(),
    })
}

/// How often each synset was met in the corpus behind WordNet's order of senses.
fn sense_counts(list: &str, senses: &[(WordHash, Synset)]) -> HashMap<Synset, u32> {
    let mut by_lemma: HashMap<WordHash, Vec<Synset>> = HashMap::new();
    for &(lemma, sense) in senses {
        by_lemma.entry(lemma).or_default().push(sense);
    }
    let count = |line: &str| {
        let (lemma, rest) = line.split_once("%1:")?;
        let mut numbers = rest.split(' ').skip(1).map(str::parse::<u32>);
        let rank = numbers.next()?.ok()?.checked_sub(1)?;
        Some((*by_lemma.get(&word_hash(lemma))?.get(rank as usize)?, numbers.next()?.ok()?))
    };
    let mut counts = HashMap::new();
    for (sense, count) in list.lines().filter_map(count) {
        *counts.entry(sense).or_default() += count;
    }
    counts
}

/// The file gives no order of senses, so they take that of their counts in English.
fn romanian_senses(
    text: &str,
    number: impl Fn(&str) -> Option<Synset>,
    counts: &HashMap<Synset, u32>,
) -> Vec<(WordHash, Synset)> {
    let mut lemmas: BTreeMap<WordHash, Vec<Synset>> = BTreeMap::new();
    for line in text.lines() {
        if let [synset, "ron:lemma", lemma] = line.split('\t').collect::<Vec<_>>()[..]
            && let Some(sense) = synset.strip_suffix("-n").and_then(&number)
            && !lemma.contains([' ', '_'])
        {
            lemmas.entry(word_hash(&normalise(lemma))).or_default().push(sense);
        }
    }
    let ordered = |(lemma, mut senses): (WordHash, Vec<Synset>)| {
        senses.sort_by_key(|sense| (std::cmp::Reverse(counts.get(sense)), *sense));
        senses.dedup();
        senses.into_iter().take(MOST_SENSES).map(move |sense| (lemma, sense))
    };
    lemmas.into_iter().flat_map(ordered).collect()
}

fn inflected_nouns(treebank: &[Annotated]) -> Vec<(WordHash, WordHash)> {
    let mut forms = Vec::new();
    for document in treebank {
        for token in document.tokens().filter(|token| token.upos.as_deref() == Some("NOUN")) {
            let form = word_hash(&normalise(document.form(token)));
            forms.extend(token.lemma.as_ref().map(|lemma| (form, word_hash(&normalise(lemma)))));
        }
    }
    forms.retain(|(form, lemma)| form != lemma);
    forms.sort_unstable();
    forms
}

/// Nouns for acts, communications, events, possessions and processes, each with its verbs.
fn derivations(nouns: &[SynsetLine], verbs: &[SynsetLine]) -> Vec<(WordHash, WordHash)> {
    let verbs: HashMap<_, _> = verbs.iter().map(|verb| (verb.offset, verb)).collect();
    let word = |entry: &SynsetLine, number: &str| {
        let place = usize::from_str_radix(number, 16).ok()?.checked_sub(1)?;
        Some(word_hash(&normalise(entry.words.get(place)?)))
    };
    let mut pairs = Vec::new();
    for noun in nouns
        .iter()
        .filter(|noun| matches!(noun.lexicographer_file, "04" | "10" | "11" | "21" | "22"))
    {
        pairs.extend(noun.pointers.iter().filter_map(|&[symbol, offset, pos, words]| {
            let verb = verbs.get(offset).filter(|_| symbol == "+" && pos == "v")?;
            let (source, target) = words.split_at_checked(2)?;
            word(noun, source).zip(word(verb, target))
        }));
    }
    pairs.sort_unstable();
    pairs
}
