//! The senses of English words, from the list of cues and from WordNet, and WordNet's names.

use std::path::Path;

use anyhow::{Context, Result};
use hashbrown::HashMap;

use super::corpus::{Translation, read_text};
use coreflow_annotate::crf::lexicon::Sense;
use coreflow_annotate::crf::tags::Kind;
use coreflow_core::document::Lang;

/// Senses from here on are WordNet's lexicographer files; those below are classes of cues.
const FIRST_FROM_WORDNET: u8 = 64;

pub fn is_cue(sense: Sense) -> bool {
    sense != Sense::NONE && sense.0 < FIRST_FROM_WORDNET
}

#[derive(Default)]
pub struct Senses {
    pub cues: Vec<(Lang, &'static str, Sense)>,
    /// English words in their own letter case, each with its commonest sense.
    pub english: HashMap<String, Sense>,
    pub names: Vec<Translation>,
}

impl Senses {
    pub fn new(wordnet: Option<&Path>) -> Result<Self> {
        let mut senses = Self::default();
        if let Some(folder) = wordnet {
            senses.read_wordnet(folder)?;
        }
        let mut classes = Vec::new();
        for line in include_str!("cues.txt").lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split(' ');
            let (class, lang) = (words.next(), words.next().and_then(Lang::from_code));
            if classes.last() != Some(&class) {
                classes.push(class);
            }
            let (lang, sense) =
                (lang.context("a cue has no language")?, Sense(classes.len() as u8));
            senses.cues.extend(words.map(|word| (lang, word, sense)));
        }
        for &(_, word, sense) in senses.cues.iter().filter(|cue| cue.0 == Lang::ENGLISH) {
            senses.english.insert(word.to_owned(), sense);
            // Months and weekdays.
            let capitalised = word[..1].to_uppercase() + &word[1..];
            senses.english.entry(capitalised).and_modify(|known| *known = sense);
        }
        Ok(senses)
    }

    /// Lists call a union of states a place, as it has a capital. WordNet knows better.
    pub fn correct_kinds(&self, rows: &mut [Translation]) {
        let mut is_only_a_body = HashMap::new();
        for name in &self.names {
            *is_only_a_body.entry(name.english.as_str()).or_insert(true) &=
                name.kind == Some(Kind::Organisation);
        }
        for row in rows.iter_mut().filter(|row| row.kind == Some(Kind::Location)) {
            if is_only_a_body.get(row.english.as_str()) == Some(&true) {
                row.kind = Some(Kind::Organisation);
            }
        }
    }

    fn read_wordnet(&mut self, folder: &Path) -> Result<()> {
        let counted = read_text(&folder.join("cntlist.rev"))?;
        let mut uses = HashMap::<(&str, u8), u32>::new();
        for (word, file, count) in counted.lines().filter_map(parse_count) {
            *uses.entry((word, file)).or_default() += count;
        }
        let mut most_uses = HashMap::new();
        for part in ["data.noun", "data.adj", "data.verb", "data.adv"] {
            for line in read_text(&folder.join(part))?.lines() {
                let Some((file, words)) = parse_synset(line) else { continue };
                for word in words {
                    let count = uses.get(&(&word.to_lowercase()[..], file)).copied().unwrap_or(0);
                    let word = word.replace('_', " ");
                    let sense = self.sense_or_name(&word, file, line.contains(" @i "));
                    if let Some(sense) = sense.filter(|_| most_uses.get(&word) < Some(&count)) {
                        most_uses.insert(word.clone(), count);
                        self.english.insert(word, sense);
                    }
                }
            }
        }
        Ok(())
    }

    /// The sense of a word of a lexicographer file; a name is noted instead.
    fn sense_or_name(&mut self, word: &str, file: u8, is_instance: bool) -> Option<Sense> {
        const GROUPS: u8 = 14;
        const PLACES: u8 = 15;
        const NATURAL_OBJECTS: u8 = 17;
        const PERSONS: u8 = 18;
        const TIMES: u8 = 28;
        let kind = match (file, is_instance) {
            _ if !word.starts_with(char::is_uppercase) => {
                return Some(Sense(FIRST_FROM_WORDNET + file));
            }
            (TIMES, _) => return Some(Sense(FIRST_FROM_WORDNET + file)),
            // Files 0 and 1 hold adjectives.
            (0 | 1 | PERSONS, false) => return Some(Sense::PEOPLE),
            (PERSONS, true) => Kind::Person,
            (GROUPS, _) => Kind::Organisation,
            (PLACES, _) | (NATURAL_OBJECTS, true) => Kind::Location,
            _ => return None,
        };
        let (source, english) = (String::new(), word.to_owned());
        self.names.push(Translation { lang: Lang::ENGLISH, source, english, kind: Some(kind) });
        None
    }
}

/// Reads `word%1:18:00:: 1 25`.
fn parse_count(line: &str) -> Option<(&str, u8, u32)> {
    let (word, rest) = line.split_once('%')?;
    Some((word, rest.split(':').nth(1)?.parse().ok()?, rest.rsplit(' ').next()?.parse().ok()?))
}

/// Reads `00001740 03 n 02 word 0 other_word 0 …`. The lines of the licence begin with a space.
fn parse_synset(line: &str) -> Option<(u8, impl Iterator<Item = &str>)> {
    let mut fields = line.split(' ');
    let file = fields.nth(1)?.parse().ok().filter(|&file| file < FIRST_FROM_WORDNET)?;
    let count = usize::from_str_radix(fields.nth(1)?, 16).ok()?;
    Some((file, fields.step_by(2).take(count).filter_map(|word| word.split('(').next())))
}
