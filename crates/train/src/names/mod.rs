//! Builds the matcher's model from lists of names and from lexicons.

mod classifier;
mod letters;
mod lists;
mod words;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use hashbrown::HashSet;

pub use self::lists::{Translation, read_lists};
use coreflow_names::analyse::{Reading, stems_key};
use coreflow_names::lookup::Lookup;
use coreflow_names::model::{FORMAT, MEANINGS, Model, word_key};
use coreflow_names::sounds::Writing;

/// One in so many English names is kept from the tables while the classifier is fitted, so that it
/// learns how far to trust them on names that they have not seen.
const HELD_OUT: u64 = 3;
/// A person's name that scores less against its English name is remembered whole.
const UNRECOGNISED: u16 = 600;

/// A row of a list, as words.
struct Row<'a> {
    source: &'a Translation,
    english: Vec<Reading>,
    name: Vec<Reading>,
}

impl<'a> Row<'a> {
    fn read(model: &Model, source: &'a Translation) -> Option<Self> {
        let (english, name) = (model.read(&source.english).0, model.read(&source.name).0);
        (!english.is_empty() && !name.is_empty()).then_some(Self { source, english, name })
    }
}

/// Trains on `names` and `lexicon`, telling `progress` of each step, and writes the model.
pub fn train(
    names: &[Translation],
    lexicon: &[Translation],
    out: &Path,
    progress: impl Fn(&str),
) -> Result<()> {
    progress("parting names into words");
    let han_words = han_words(lexicon);
    let segmenter = Model { meanings: Lookup(&han_words), ..Model::default() };
    let rows: Vec<_> = names.iter().filter_map(|source| Row::read(&segmenter, source)).collect();
    let is_phrase = |entry: &&Translation| {
        [&entry.name, &entry.english].iter().all(|key| key.text().contains(' '))
    };
    let phrases: Vec<_> =
        lexicon.iter().filter(is_phrase).filter_map(|entry| Row::read(&segmenter, entry)).collect();
    let all: Vec<_> = rows.iter().collect();
    let (held_out, kept): (Vec<_>, Vec<_>) =
        all.iter().partition(|row| row.source.english.form().is_multiple_of(HELD_OUT));

    progress("learning letter correspondences");
    let letters = letters::learn(&all);
    progress("fitting the classifier");
    let weights = classifier::learn(
        &with_words(&letters, &words::learn(&kept, lexicon, &phrases)),
        &held_out,
    );
    progress("learning words and whole names");
    let words = words::learn(&all, lexicon, &phrases);
    let model = Model { weights: &weights, ..with_words(&letters, &words) };
    let translations = translations(&model, &rows, lexicon);
    FORMAT.write(&Model { translations: Lookup(&translations), ..model }, out)
}

fn with_words<'a>(letters: &'a [u8], words: &'a words::Words) -> Model<'a> {
    Model {
        letters,
        rarities: Lookup(&words.rarities),
        meanings: Lookup(&words.meanings),
        english: &words.english,
        ..Model::default()
    }
}

fn han_words(lexicon: &[Translation]) -> Vec<u8> {
    let words = lexicon.iter().map(|entry| entry.name.text());
    let words = words.filter(|word| Writing::of_word(word) == Writing::Han);
    Lookup::pack(words.map(|word| (word_key(word.as_bytes(), "zh", false), [0; 2 * MEANINGS])))
}

/// The whole names that have one English name, and whose words alone may not lead to it.
fn translations(model: &Model, rows: &[Row], lexicon: &[Translation]) -> Vec<u8> {
    let proper = lexicon.iter().filter(|entry| {
        entry.english.text().starts_with(char::is_uppercase) || entry.name.text().contains(' ')
    });
    let listed =
        rows.iter().filter(|row| row.source.is_typed() && row.name.len() + row.english.len() > 2);
    let mut found = BTreeMap::<u32, Vec<u32>>::new();
    let mut english_keys = HashSet::new();
    for row in
        listed.map(|row| row.source).chain(proper).filter_map(|source| Row::read(model, source))
    {
        let is_person = row.source.is_person();
        let english = stems_key(&row.english, is_person);
        english_keys.insert(english);
        let first = &row.name[0];
        let is_phrase =
            row.name.len() > 1 || first.sounds.len() > 7 || first.token.writing == Writing::Han;
        let is_recognised = || {
            let [name, english] =
                [&row.source.name, &row.source.english].map(|key| model.analyse(key));
            model.compare(&name, &english).score() >= UNRECOGNISED
        };
        if is_phrase
            && row.name.len() + row.english.len() > 2
            && !(is_person && (row.english.len() < 2 || is_recognised()))
        {
            found.entry(stems_key(&row.name, is_person)).or_default().push(english);
        }
    }
    let entries = found.into_iter().filter(|(key, _)| !english_keys.contains(key));
    Lookup::pack(entries.filter_map(|(key, all)| {
        let is_usual =
            |english: &&u32| 2 * all.iter().filter(|other| other == english).count() > all.len();
        Some((key, all.iter().find(is_usual)?.to_le_bytes()))
    }))
}
