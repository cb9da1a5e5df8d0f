//! More labelled text, made by putting listed names in the places of labelled ones.
//!
//! The lists hold many times the names that the labelled text does, and so teach how each kind of
//! name is built and spelt. They must be hidden from the model here, or it would learn only that
//! every name is listed.

use std::collections::BTreeMap;

use super::corpus::{Passage, Translation};
use super::gazetteer::in_order;
use super::senses::Senses;
use coreflow_annotate::crf::arabic::is_arabic;
use coreflow_annotate::crf::lexicon::Sense;
use coreflow_annotate::crf::tags::Kind;
use coreflow_core::document::Lang;

const LONGEST_NAME: usize = 6;
/// How often an organisation is introduced by a word such as "company".
const INTRODUCED: f32 = 0.3;
/// How often a person's name follows an organisation's. It is rarer after a place, and in English.
const FOLLOWED: f32 = 0.25;
/// How often "and" and a second name follow.
const COORDINATED: f32 = 0.1;

pub struct Substitutes<'a> {
    names: BTreeMap<(Lang, Kind), Vec<&'a str>>,
    introductions: BTreeMap<Lang, Vec<&'static str>>,
    conjunctions: BTreeMap<Lang, &'static str>,
    random: fastrand::Rng,
}

impl<'a> Substitutes<'a> {
    pub fn new(rows: &'a [Translation], senses: &Senses) -> Self {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (row, kind) in rows.iter().filter_map(|row| Some((row, row.kind?))) {
            // Lists in lower case hold single words of people's names.
            let is_whole = row.english.starts_with(char::is_uppercase) || kind != Kind::Person;
            for (lang, name) in [(row.lang, &row.source), (Lang::ENGLISH, &row.english)] {
                if is_whole
                    && !name.starts_with(char::is_lowercase)
                    && !name.contains('(')
                    && name.split(' ').count() <= LONGEST_NAME
                {
                    names.entry((lang, kind)).or_default().push(name.as_str());
                }
            }
        }
        for list in names.values_mut() {
            list.sort_unstable();
            list.dedup();
        }
        let mut introductions = BTreeMap::<_, Vec<_>>::new();
        for &(lang, word, _) in senses.cues.iter().filter(|cue| cue.2 == Sense::FIRM) {
            introductions.entry(lang).or_default().push(word);
        }
        let is_and = |sense| senses.english.get("and") == Some(&sense);
        // The first of each language.
        let conjunctions = senses.cues.iter().rev().filter(|cue| is_and(cue.2));
        let conjunctions = conjunctions.map(|&(lang, word, _)| (lang, word)).collect();
        Self { names, introductions, conjunctions, random: fastrand::Rng::with_seed(1) }
    }

    /// The passage's lines that have names, with other names.
    pub fn vary(&mut self, passage: &Passage) -> Passage {
        let mut varied = Passage { lang: passage.lang, text: String::new(), names: Vec::new() };
        let line_end = |from: usize| {
            passage.text[from..].find('\n').map_or(passage.text.len(), |length| from + length)
        };
        let mut done = 0;
        for (span, kind) in &passage.names {
            let gap = &passage.text[done..span.start];
            match gap.rfind('\n') {
                Some(last) if done > 0 => {
                    varied.text.extend([&passage.text[done..line_end(done)], &gap[last..]])
                }
                last => varied.text += &gap[last.unwrap_or(0)..],
            }
            self.put_name(&mut varied, &passage.text[span.clone()], *kind);
            self.put_neighbour(&mut varied, *kind);
            done = span.end;
        }
        varied.text += &passage.text[done..line_end(done)];
        varied
    }

    /// News puts names side by side far more often than the labelled texts do: "the head of the
    /// Harbour Board Igor Veldanov", "the Board and the Senate".
    fn put_neighbour(&mut self, passage: &mut Passage, kind: Kind) {
        let lang = passage.lang;
        let followed = FOLLOWED
            * if lang == Lang::ENGLISH { 0.2 } else { 1.0 }
            * if kind == Kind::Location { 0.4 } else { 1.0 };
        let has = |kind| self.names.contains_key(&(lang, kind));
        let chance = self.random.f32();
        if kind != Kind::Person && chance < followed && has(Kind::Person) {
            passage.text.push(' ');
            self.put_name(passage, "a whole name", Kind::Person);
        } else if chance > 1.0 - COORDINATED
            && has(kind)
            && let Some(and) = self.conjunctions.get(&lang)
        {
            passage.text.extend([" ", and, if is_arabic(lang) { "" } else { " " }]);
            self.put_name(passage, "a whole name", kind);
        }
    }

    fn put_name(&mut self, passage: &mut Passage, original: &str, kind: Kind) {
        let lang = passage.lang;
        // The listed bodies are mostly institutes, whose names are longer than those in the news.
        let draws = if kind == Kind::Organisation { 2 } else { 1 };
        let listed = self.names.get(&(lang, kind)).and_then(|names| {
            (0..draws).filter_map(|_| self.random.choice(names)).min_by_key(|name| name.len())
        });
        let mut name = listed.map_or(original.to_owned(), |name| in_order(name, kind));
        let mut start = passage.text.len();
        if kind == Kind::Person && !original.contains(' ') {
            name = name.rsplit(' ').next().unwrap_or_default().to_owned();
        } else if kind == Kind::Organisation
            && self.random.f32() < INTRODUCED
            && let Some(word) =
                self.introductions.get(&lang).and_then(|words| self.random.choice(words))
            && let Some(brands) =
                self.names.get(&(lang, self.random.choice(Kind::ALL).unwrap_or(kind)))
            && let Some(brand) = self.random.choice(brands).and_then(|brand| {
                brand.rsplit(' ').find(|word| !word.starts_with(char::is_lowercase))
            })
        {
            // A firm may be named after anything.
            passage.text.extend([word, " "]);
            name = brand.trim_end_matches(',').to_owned();
            if !is_arabic(lang) {
                start = passage.text.len();
            }
        }
        passage.text += &name;
        passage.names.push((start..passage.text.len(), kind));
    }
}
