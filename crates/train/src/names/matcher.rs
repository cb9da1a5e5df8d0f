//! Builds the matcher's model from lists of names and from lexicons.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use coreflow_core::document::Lang;
use coreflow_core::languages;
use coreflow_names::NameKey;
use coreflow_names::analyse::{readings_of, tokens_of};
use coreflow_names::gazetteer::Gazetteer;
use coreflow_names::model::{FORMAT, MEANINGS, Model, Table, word_key};
use coreflow_names::places::runs_together;
use coreflow_names::reading::{Reading, stems_key};
use coreflow_names::sounds::Writing;
use coreflow_names::tokens::Token;
use coreflow_names::vocabulary::variants;
use hashbrown::HashSet;

use super::lists::Translation;
use super::row::Row;
use super::{letters, words};

/// Trains on `names` and `lexicon`, telling `progress` of each step, and writes the model.
pub fn train(
    names: &[Translation],
    lexicon: &[Translation],
    out: &Path,
    progress: impl Fn(&str),
) -> Result<()> {
    progress("parting names into words");
    let unspaced_words = unspaced_words(lexicon);
    let segmenter = Model { meanings: Table::new(&unspaced_words), ..Model::default() };
    let rows: Vec<_> = names.iter().filter_map(|source| Row::read(&segmenter, source)).collect();
    let is_phrase = |entry: &&Translation| {
        [&entry.name, &entry.english].iter().all(|key| key.text().contains(' '))
    };
    let phrases: Vec<_> =
        lexicon.iter().filter(is_phrase).filter_map(|entry| Row::read(&segmenter, entry)).collect();
    let all: Vec<_> = rows.iter().collect();

    progress("learning letter correspondences");
    let letters = letters::learn(&all);
    progress("learning words and whole names");
    let words = words::learn(&all, lexicon, &phrases);
    let model = with_words(&letters, &words);
    let translations = translations(&model, &rows);
    FORMAT.write(&Model { translations: Table::new(&translations), ..model }, out)
}

fn with_words<'a>(letters: &'a [u8], words: &'a words::Words) -> Model<'a> {
    Model {
        letters,
        rarities: Table::new(&words.rarities),
        meanings: Table::new(&words.meanings),
        english: &words.english,
        ..Model::default()
    }
}

/// The words by which names without spaces are parted.
fn unspaced_words(lexicon: &[Translation]) -> Vec<u8> {
    let listed = languages::all()
        .flat_map(|lang| variants(lang, "institutions").map(move |(word, _)| (word, lang)));
    let words = lexicon.iter().map(|entry| (entry.name.text(), entry.name.lang())).chain(listed);
    let key = |(word, lang): (&str, Lang)| {
        let word = Reading::new(Token::new(word, lang), false, false);
        word_key(word.bare_form(), lang.as_str(), false)
    };
    let keys = words.filter(|(word, _)| runs_together(word)).map(key);
    Table::build(keys.map(|key| (key, [0; 2 * MEANINGS])))
}

/// The whole names that have one English name, to which neither their words nor the gazetteer lead.
fn translations(model: &Model, rows: &[Row]) -> Vec<u8> {
    let gazetteer = Gazetteer::shipped();
    let is_listed = |key: &NameKey| {
        let tokens = tokens_of(key);
        let words = readings_of(tokens.words, key.is_person());
        gazetteer.english_name(&words, &tokens.numbers, key.is_person(), true).is_some()
    };
    let mut found = BTreeMap::<u32, Vec<u32>>::new();
    let mut english_keys = HashSet::new();
    for row in
        rows.iter().filter(|row| row.source.is_typed() && row.name.len() + row.english.len() > 2)
    {
        let is_person = row.source.is_person();
        let english = stems_key(&row.english, is_person) as u32;
        english_keys.insert(english);
        let first = &row.name[0];
        let is_phrase =
            row.name.len() > 1 || first.sounds.len() > 7 || first.token.writing == Writing::Han;
        let is_recognised = || {
            let [name, english] =
                [&row.source.name, &row.source.english].map(|key| model.analyse(key));
            model.relate(&name, &english).is_word_for_word()
        };
        if is_phrase
            && (!is_person || row.english.len() >= 2)
            && !is_listed(&row.source.name)
            && !is_recognised()
        {
            found.entry(stems_key(&row.name, is_person) as u32).or_default().push(english);
        }
    }
    let entries = found.into_iter().filter(|(key, _)| !english_keys.contains(key));
    Table::build(entries.filter_map(|(key, all)| {
        let is_usual =
            |english: &&u32| 2 * all.iter().filter(|other| other == english).count() > all.len();
        Some((key, all.iter().find(is_usual)?.to_le_bytes()))
    }))
}
