//! Runs the taggers that users trained with release 0.1: linear-chain CRFs over hashed features.
//! Nothing makes these any more.
//!
//! Only the stretches of a text that can hold a name are scored, twice: once alone, and once in
//! the light of the names found in the whole document.

mod agreement;
mod arabic;
mod edges;
mod features;
mod lexicon;
mod reading;
mod runs;
mod tables;
mod tags;
mod tokens;

use std::ops::Range;

use serde::Deserialize;

use self::agreement::Agreement;
use self::arabic::is_arabic;
use self::lexicon::Lexicon;
use self::reading::Reading;
use self::tables::{Facts, MOST_FEATURES, Weights};
use self::tags::{Kind, Name, Part, Scores, Transitions, UNIT};
use self::tokens::{Shape, Tokens};
use crate::language;
use crate::letters::{self, Class};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "tagger", version: 1 };

#[derive(Deserialize)]
pub struct Tagger<'a> {
    /// The languages with words and weights of their own. The others share those of `Lang::UNKNOWN`.
    pub languages: Vec<Lang>,
    /// Those of them that had labelled text, and not only projected labels.
    pub labelled: Vec<Lang>,
    pub transitions: Transitions,
    #[serde(borrow)]
    pub facts: Facts<'a>,
    #[serde(borrow)]
    pub weights: Weights<'a>,
}

impl Tagger<'_> {
    /// The names in `text`, as ranges of bytes.
    pub fn tag(&self, text: &str, lang: Lang) -> Vec<(Range<usize>, EntityType)> {
        let tokens = Tokens::new(text);
        let reading = self.read(&tokens, lang);
        let in_bytes = |name: Name| {
            let (first, last) =
                (&tokens.list[name.tokens.start], &tokens.list[name.tokens.end - 1]);
            let clitics = usize::from(reading.words[name.tokens.start].clitics);
            let start = first.span.start + arabic::clitic_bytes(&text[first.span.clone()], clitics);
            (start..last.span.end, name.kind.entity_type())
        };
        self.names(&reading).into_iter().map(in_bytes).collect()
    }

    fn read<'a>(&'a self, tokens: &'a Tokens, lang: Lang) -> Reading<'a> {
        // English has many of the words that matter ("bank", "minister") in common with others.
        let (own, vocabulary) = if self.languages.contains(&lang) {
            (lang, lang)
        } else {
            (Lang::UNKNOWN, Lang::ENGLISH)
        };
        read(tokens, Lexicon::new(self.facts, vocabulary, lang), own)
    }

    fn names(&self, reading: &Reading) -> Vec<Name> {
        let stretches = reading.stretches();
        let mut scores = self.scores(reading, &stretches);
        let (mut steps, mut names) = (Vec::new(), Vec::new());
        let mut rest = &scores[..];
        for stretch in &stretches {
            let scores = rest.split_off(..stretch.len()).unwrap_or_default();
            tags::decode(scores, stretch.start, &self.transitions, &mut steps, &mut names);
        }

        let offsets: Vec<usize> = stretches
            .iter()
            .scan(0, |total, stretch| Some(std::mem::replace(total, *total + stretch.len())))
            .collect();
        let agreement = Agreement::new(reading, &names);
        let mut first_found = std::mem::take(&mut names).into_iter().peekable();
        let mut rest = &mut scores[..];
        for stretch in &stretches {
            let scores = rest.split_off_mut(..stretch.len()).unwrap_or_default();
            let found =
                std::iter::from_fn(|| first_found.next_if(|name| name.tokens.end <= stretch.end));
            if agreement.sway(reading, stretch.start, scores) {
                found.for_each(drop);
                tags::decode(scores, stretch.start, &self.transitions, &mut steps, &mut names);
            } else {
                names.extend(found);
            }
        }
        agreement::unify_kinds(reading, &mut names, |index| {
            let stretch = stretches.partition_point(|stretch| stretch.end <= index);
            &scores[offsets[stretch] + index - stretches[stretch].start]
        });
        edges::mend(reading, names)
    }

    fn scores(&self, reading: &Reading, stretches: &[Range<usize>]) -> Vec<Scores> {
        let is_shy = reading.is_arabic || !self.labelled.contains(&reading.lang);

        let mut features = Vec::with_capacity(MOST_FEATURES);
        let mut all = Vec::with_capacity(stretches.iter().map(Range::len).sum());
        for index in stretches.iter().cloned().flatten() {
            features.clear();
            reading.features(index, |_, feature| features.push(feature));
            let mut scores = self.weights.sum(&features);

            if is_shy {
                favour_organisations(reading, index, &mut scores);
            }
            all.push(scores);
        }
        all
    }
}

/// The tokens with all that the lexicon and the rest of the document say of them.
fn read<'a>(tokens: &'a Tokens, lexicon: Lexicon<'a>, lang: Lang) -> Reading<'a> {
    let mut reading = Reading::new(tokens, lexicon, lang);
    runs::mark(&mut reading);
    reading
}

/// Projected labels miss many organisations, and so do the Arabic ones: this makes up for it.
fn favour_organisations(reading: &Reading, index: usize, scores: &mut Scores) {
    let (word, tag) = (&reading.words[index], |part| Kind::Organisation.tag(part));
    let is_plain = word.usage.plainness() > 0 && word.listing.strength() < 2;
    scores[tag(Part::Whole)] += UNIT * 5 / 4;
    if word.usage.sense == lexicon::Sense::BODY {
        scores[tag(Part::Beginning)] += UNIT * 5 / 4;
    } else if is_plain {
        scores[tag(Part::Beginning)] += UNIT * 2 / 3;
    }
    if reading.shape(index) == Shape::Lower {
        scores[tag(Part::Inside)] -= UNIT / 2;
        scores[tag(Part::End)] -= UNIT / 2;
    }
    let phrase = usize::from(word.phrase);
    if phrase >> 2 == 1 << Kind::Organisation as usize {
        scores[tag(Part::Beginning) + (phrase & 3)] += UNIT / 2;
    }
}

/// The CRF reads Arabic and the scripts with capitals. A text's letters count for more than its `lang`.
pub fn language_to_read(text: &str, lang: Lang) -> Option<Lang> {
    let balance = |letter| match letters::classify(letter).class {
        Class::Uncased => 1,
        Class::Lower | Class::Upper => -1,
        _ => 0_i64,
    };
    let is_uncased = text.chars().map(balance).sum::<i64>() > 0;
    let lang = if is_uncased == is_arabic(lang) { lang } else { language::identify(text) };
    (!is_uncased || is_arabic(lang)).then_some(lang)
}
