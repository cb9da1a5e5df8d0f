//! Learns how rare words are, and which English words they stand for.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::lists::Translation;
use super::row::Row;
use coreflow_core::document::Lang;
use coreflow_core::languages;
use coreflow_names::model::{
    DESCRIPTOR, MEANINGS, NO_ENGLISH, Table, UNSEEN, phrase_key, rarity_key, word_key,
};
use coreflow_names::reading::Reading;
use coreflow_names::sounds::{Sounds, Writing, skeleton, sounds_of};
use coreflow_names::tokens::{Kind, Token};
use coreflow_names::vocabulary::{
    FILE, FIRST_COUNTRY, countries, country_named, english_root, variants,
};

/// Enough to outweigh a lexicon, but not a meaning that many listed names attest.
const GLOSSARY_VOTES: f32 = 6.0;
/// Enough to outweigh a short form's own spelling in English, or the words of a country's English name.
const SURE_VOTES: f32 = 30.0;

/// An English word's form, and whether it is from a person's name.
type English = (Sounds, bool);

pub struct Words {
    pub rarities: Vec<u8>,
    pub meanings: Vec<u8>,
    pub english: Vec<u8>,
}

/// How many distinct names hold each word.
#[derive(Default)]
struct Census {
    words: HashMap<u32, (u32, (Writing, bool))>,
    names: HashMap<(Writing, bool), u32>,
    english: HashMap<English, u32>,
}

impl Census {
    fn take(rows: &[&Row]) -> Self {
        let (mut census, mut seen) = (Self::default(), HashSet::new());
        for row in rows {
            let is_person = row.source.is_person();
            for (key, words) in [(&row.source.english, &row.english), (&row.source.name, &row.name)]
            {
                // Lists of single words say nothing of how often a word is borne.
                if is_person && words.len() < 2 || !seen.insert(key.form()) {
                    continue;
                }
                *census.names.entry((words[0].token.writing, is_person)).or_default() += 1;
                for word in words {
                    let group = (word.token.writing, is_person);
                    let hash = rarity_key(word.bare_form(), group.0, is_person);
                    census.words.entry(hash).or_insert((0, group)).0 += 1;
                    if key.lang() == row.source.english.lang() {
                        *census
                            .english
                            .entry((word.english_form(is_person), is_person))
                            .or_default() += 1;
                    }
                }
            }
        }
        census
    }

    fn rarity(&self, count: u32, group: (Writing, bool)) -> u8 {
        let names = self.names.get(&group).copied().unwrap_or(0).max(10_000);
        let rarity = 4.0 * (names as f32 / count as f32).log2();
        if count < 2 { UNSEEN } else { (rarity as u8).min(UNSEEN) }
    }
}

/// For each form of a word, the weight of each of its meanings.
#[derive(Default)]
struct Votes {
    tallies: HashMap<u32, Vec<(English, f32)>>,
    stem_of: BTreeMap<u32, u32>,
}

impl Votes {
    fn cast(&mut self, word: &Reading, english: &English, weight: f32) {
        let key = |form| word_key(form, word.token.lang.as_str(), english.1);
        let forms =
            [word.forms().next().unwrap_or_default(), word.bare_form(), word.spelt().stem()];
        let forms = if word.token.writing == Writing::Han { &forms[..1] } else { &forms };
        let stem = key(forms[forms.len() - 1]);
        for (at, form) in forms.iter().enumerate().filter(|(at, form)| !forms[..*at].contains(form))
        {
            let share = if at == 0 { 1.0 } else { 0.7 };
            self.tallies.entry(key(form)).or_default().push((english.clone(), share * weight));
            self.stem_of.entry(key(form)).or_insert(stem);
        }
    }

    /// The best meanings of a form, by its own votes and, less so, those of its stem.
    fn elect(&self, key: u32) -> Vec<&English> {
        let mut tally = BTreeMap::<_, f32>::new();
        for (key, share) in [(key, 1.0), (self.stem_of[&key], 0.4)] {
            for (english, weight) in &self.tallies[&key] {
                *tally.entry(english).or_default() += share * weight;
            }
        }
        let mut tally: Vec<_> = tally.into_iter().collect();
        tally.sort_by(|one, other| other.1.total_cmp(&one.1));
        let worthy = tally.iter().take(MEANINGS).filter(|(_, weight)| *weight >= tally[0].1 / 8.0);
        worthy.map(|(english, _)| *english).collect()
    }
}

pub fn learn(rows: &[&Row], lexicon: &[Translation], phrases: &[Row]) -> Words {
    let census = Census::take(rows);
    let mut votes = Votes::default();
    vote_by_lexicon(lexicon, &census, &mut votes);
    for lang in languages::all() {
        for (word, english) in variants(lang, "institutions") {
            let word = Reading::new(Token::new(word, lang), false, false);
            votes.cast(&word, &(english_root(english), false), GLOSSARY_VOTES);
        }
        for (word, english) in variants(lang, "nicknames").filter(|_| lang != Lang::ENGLISH) {
            let word = Reading::new(Token::new(word, lang), false, true);
            votes.cast(&word, &(english.bytes().collect(), true), SURE_VOTES);
        }
    }
    vote_by_links(&rows.iter().copied().chain(phrases).collect::<Vec<_>>(), &mut votes);

    let mut entries: BTreeMap<u32, Vec<&English>> = BTreeMap::new();
    for (&key, &stem) in &votes.stem_of {
        let elected = votes.elect(key);
        if key == stem || elected != votes.elect(stem) {
            entries.insert(key, elected);
        }
    }
    let person = |name: &str| (Sounds::from_slice(name.as_bytes()), true);
    let nicknames: Vec<_> = variants(Lang::ENGLISH, "nicknames")
        .map(|(short, full)| (person(short), person(full)))
        .collect();
    let thing = |word: &str| (english_root(word), false);
    let kin: BTreeMap<_, _> = with_keys("cognates")
        .map(|(name, main)| (person(name), person(main)))
        .chain(with_keys("kindred-words").map(|(word, main)| (thing(word), thing(main))))
        .collect();
    let classes = classes();
    let nicknamed = nicknames.iter().flat_map(|(short, full)| [short, full]);
    let listed = nicknamed.chain(classes.keys()).chain(kin.keys());
    let mut english: Vec<_> = entries.values().flatten().copied().chain(listed.clone()).collect();
    english.sort_unstable();
    english.dedup();
    let count = |english: &English| census.english.get(english).copied().unwrap_or(0);
    let listed: HashSet<_> = listed.collect();
    english.sort_by_cached_key(|english| {
        std::cmp::Reverse((listed.contains(english), count(english)))
    });
    english.truncate(u16::MAX.into());
    let own_key = |english: &English| word_key(&english.0, "en", english.1);
    entries.extend(english.iter().map(|&english| (own_key(english), vec![english])));
    for meanings in entries.values_mut().filter(|meanings| meanings[0].1) {
        let own = meanings[0];
        meanings.extend(nicknames.iter().filter(|pair| pair.0 == *own).map(|pair| &pair.1));
    }

    for (key, country) in country_phrases(lexicon) {
        entries.extend(classes.get_key_value(&country).map(|(country, _)| (key, vec![country])));
    }

    let ids: HashMap<_, u16> = english.iter().copied().zip(1..=u16::MAX).collect();
    let meanings = entries.iter().map(|(&key, meanings)| {
        let mut bytes =
            meanings.iter().filter_map(|english| ids.get(english)).flat_map(|id| id.to_le_bytes());
        (key, std::array::from_fn(|_| bytes.next().unwrap_or(0)))
    });
    let facts = english.iter().flat_map(|&english| {
        let [a, b] = english_skeleton(&english.0).to_le_bytes();
        let [c, d] = kin.get(english).map_or(0, |main| ids[main]).to_le_bytes();
        let rarity = census.rarity(count(english), (Writing::Latin, english.1));
        [a, b, rarity, classes.get(english).copied().unwrap_or(0), c, d]
    });
    let rarities =
        census.words.iter().map(|(&key, &(count, group))| (key, [census.rarity(count, group)]));
    Words {
        rarities: Table::build(rarities.filter(|entry| entry.1 != [UNSEEN])),
        meanings: Table::<{ 2 * MEANINGS }>::build(meanings),
        english: NO_ENGLISH.into_iter().chain(facts).collect(),
    }
}

pub fn english_skeleton(form: &[u8]) -> u16 {
    skeleton(&sounds_of(&String::from_utf8_lossy(form)), Writing::Latin, 0)
}

/// Each word of an English list with its key, and each key with itself.
fn with_keys(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let keys = languages::lines(Lang::ENGLISH, file).map(|(key, _)| (key, key));
    variants(Lang::ENGLISH, file).chain(keys)
}

/// The class of each descriptor and country.
fn classes() -> BTreeMap<English, u8> {
    let descriptors = languages::list(Lang::ENGLISH, FILE, "descriptor").map(|it| (it, DESCRIPTOR));
    let classes = descriptors.chain(countries().iter().copied().zip(FIRST_COUNTRY..));
    classes.map(|(word, class)| ((english_root(word), false), class)).collect()
}

/// The country that an English name of several words stands for.
fn country_of(english: &str) -> Option<English> {
    let phrase = english.to_lowercase().replace(' ', "_");
    country_named(&phrase).map(|_| (english_root(&phrase), false))
}

/// The countries' names of two words, in English and in the lexicon.
fn country_phrases(lexicon: &[Translation]) -> Vec<(u32, English)> {
    let roots = classes();
    let english = with_keys("countries")
        .map(|(name, country)| (name.replace('_', " "), Lang::ENGLISH, country.to_owned()));
    let proper =
        lexicon.iter().filter(|entry| entry.english.text().starts_with(char::is_uppercase));
    let foreign = proper.map(|entry| {
        (
            entry.name.text().to_owned(),
            entry.name.lang(),
            entry.english.text().to_lowercase().replace(' ', "_"),
        )
    });
    let phrases = english.chain(foreign).filter_map(|(name, lang, english)| {
        let (first, second) = name.split_once(' ').filter(|(_, second)| !second.contains(' '))?;
        let words = [first, second].map(|word| Reading::new(Token::new(word, lang), false, false));
        let country = (english_root(&english), false);
        let is_country = roots.get(&country).is_some_and(|class| *class > DESCRIPTOR);
        is_country.then(|| (phrase_key(words.each_ref().map(|word| word.spelt().stem())), country))
    });
    phrases.collect()
}

/// A lexicon's words count as far as their English words occur in names.
fn vote_by_lexicon(lexicon: &[Translation], census: &Census, votes: &mut Votes) {
    for entry in lexicon {
        let keys = [&entry.name, &entry.english];
        let is_phrase = keys.map(|key| key.text().contains([' ', '-']));
        if let [false, true] = is_phrase
            && let Some(country) = country_of(entry.english.text())
        {
            let word = Reading::new(Token::new(entry.name.text(), entry.name.lang()), false, false);
            votes.cast(&word, &country, SURE_VOTES);
        }
        if is_phrase.contains(&true) {
            continue;
        }
        let is_proper = entry.english.text().starts_with(char::is_uppercase);
        for is_person in [false, true].into_iter().filter(|is_person| is_proper || !is_person) {
            let [word, english] =
                keys.map(|key| Reading::new(Token::new(key.text(), key.lang()), false, is_person));
            let english = (english.english_form(is_person), is_person);
            let count = census.english.get(&english).copied().unwrap_or(0);
            if is_proper && english.0.len() > 2 || count > 1 {
                votes.cast(&word, &english, 1.0 + (count as f32 + 1.0).log2() / 4.0);
            }
        }
    }
}

/// Within each row, the words that most often occur together are linked first, each word once.
fn vote_by_links(rows: &[&Row], votes: &mut Votes) {
    let keys_of = |row: &Row| -> [Vec<u32>; 2] {
        let (is_person, lang) = (row.source.is_person(), row.source.name.lang());
        let key = |word: &Reading| word_key(word.bare_form(), word.token.lang.as_str(), is_person);
        let english =
            |word: &Reading| word_key(&word.english_form(is_person), lang.as_str(), is_person);
        [row.name.iter().map(key).collect(), row.english.iter().map(english).collect()]
    };
    let keys: Vec<_> = rows.iter().map(|row| keys_of(row)).collect();
    let (mut counts, mut english_counts) = (HashMap::<u32, f32>::new(), HashMap::<u32, f32>::new());
    let mut together = HashMap::<(u32, u32), f32>::new();
    for [words, english] in &keys {
        english.iter().for_each(|&key| *english_counts.entry(key).or_default() += 1.0);
        for &word in words {
            *counts.entry(word).or_default() += 1.0;
            english.iter().for_each(|&key| *together.entry((word, key)).or_default() += 1.0);
        }
    }

    let mut links = BTreeMap::new();
    for (row, [words, english]) in rows.iter().zip(&keys) {
        let dice = |i: usize, j: usize| {
            2.0 * together[&(words[i], english[j])]
                / (counts[&words[i]] + english_counts[&english[j]])
        };
        let pairs = (0..words.len()).flat_map(|i| (0..english.len()).map(move |j| (i, j)));
        let mut pairs: Vec<_> = pairs.map(|(i, j)| (dice(i, j), i.abs_diff(j), i, j)).collect();
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
        let mut taken = [0_u32; 2];
        let known = pairs
            .iter()
            .filter(|pair| pair.0 > 0.1 && together[&(words[pair.2], english[pair.3])] > 1.0);
        let known = known.fold(0_u32, |known, pair| known | 1 << pair.2);
        // A word is explained by one row alone if that leaves it no other partner.
        let is_forced = |i: usize| {
            words.len() == english.len()
                && words.len() > 1
                && (known | 1 << i).count_ones() as usize == words.len()
        };
        for (dice, _, i, j) in pairs {
            if (taken[0] >> i | taken[1] >> j) & 1 == 0
                && (dice > 0.02 || is_forced(i))
                && row.name[i].token.kind != Kind::Initial
            {
                taken = [taken[0] | 1 << i, taken[1] | 1 << j];
                let link =
                    links.entry((words[i], english[j])).or_insert((0.0_f32, false, *row, i, j));
                (link.0, link.1) = (link.0 + 1.0, link.1 || is_forced(i));
            }
        }
    }
    for ((word, _), (count, forced, row, i, j)) in links {
        let (is_person, share) = (row.source.is_person(), count / counts[&word]);
        let is_attested = if is_person { count >= 3.0 } else { count >= 2.0 || forced };
        if is_attested && share >= 0.12 {
            let english = (row.english[j].english_form(is_person), is_person);
            votes.cast(&row.name[i], &english, 2.5 * share * (count + 0.5).log2());
        }
    }
}
