//! Finds the names of people, organisations and places: a linear-chain CRF over hashed features.
//!
//! Only the stretches of a text that can hold a name are scored, twice: once alone, and once in
//! the light of the names found in the whole document.

mod agreement;
pub mod arabic;
pub mod edges;
pub mod features;
pub mod lexicon;
pub mod reading;
mod runs;
pub mod tables;
pub mod tags;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::agreement::Agreement;
use self::lexicon::Lexicon;
use self::reading::Reading;
use self::tables::{Facts, MOST_FEATURES, Weights};
use self::tags::{Kind, Name, Part, Scores, Transitions, UNIT};
use super::tokens::{Shape, Tokens};
use coreflow_core::document::{EntityType, Lang};
use coreflow_core::model_file::Format;

pub const FORMAT: Format = Format { kind: "tagger", version: 1 };

#[derive(Serialize, Deserialize)]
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
    /// The names in `text`, of which `tokens` were made, as ranges of bytes.
    pub fn tag(&self, text: &str, tokens: &Tokens, lang: Lang) -> Vec<(Range<usize>, EntityType)> {
        let reading = self.read(tokens, lang);
        let in_bytes = |name: Name| {
            let (first, last) =
                (&tokens.list[name.tokens.start], &tokens.list[name.tokens.end - 1]);
            let clitics = usize::from(reading.words[name.tokens.start].clitics);
            let start = first.span.start + arabic::clitic_bytes(&text[first.span.clone()], clitics);
            (start..last.span.end, name.kind.entity_type())
        };
        self.names(&reading).into_iter().map(in_bytes).collect()
    }

    pub fn read<'a>(&'a self, tokens: &'a Tokens, lang: Lang) -> Reading<'a> {
        // English has many of the words that matter ("bank", "minister") in common with others.
        let (own, vocabulary) = if self.languages.contains(&lang) {
            (lang, lang)
        } else {
            (Lang::UNKNOWN, Lang::ENGLISH)
        };
        read(tokens, Lexicon::new(self.facts, vocabulary, lang), own)
    }

    pub fn names(&self, reading: &Reading) -> Vec<Name> {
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
pub fn read<'a>(tokens: &'a Tokens, lexicon: Lexicon<'a>, lang: Lang) -> Reading<'a> {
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
