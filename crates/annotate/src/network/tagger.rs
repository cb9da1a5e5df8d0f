//! From a text to its names: the network, then agreement among occurrences, then rules for the ends.

use std::ops::Range;

use anyhow::{Result, ensure};
use coreflow_core::document::Lang;
use coreflow_names::logistic::Example;

use super::boundaries::{Boundaries, Seam};
use super::encoder::{Encoder, INPUT_WIDTH, places_to_read};
use super::evidence::Evidence;
use super::features::Features;
use super::model::Model;
use super::passage::Passage;
use super::tags::{self, NAT, Name, NameType, Scores};
use super::units::{Unit, Units};
use super::vocabulary::Vocabulary;
use super::{agreement, convention, edges};
use crate::found::FoundName;

/// A name's best tags understate its odds, which other tags of its units share.
const UNDERSTATEMENT: i32 = NAT / 2;

pub struct Tagger {
    vocabulary: Vocabulary<'static>,
    encoder: Encoder,
    score_weights: Vec<i32>,
}

/// A name before it is judged.
pub struct Candidate {
    /// Bytes of the text.
    pub span: Range<usize>,
    pub name_type: NameType,
    pub evidence: Evidence,
}

/// What the network is given for a unit, for a trainer.
pub struct Input {
    /// Bytes of the text. It is empty for a line break, and for words that are skipped.
    pub span: Range<usize>,
    pub values: [u8; INPUT_WIDTH],
    /// The n-grams whose vectors are summed in the values.
    pub ngrams: Vec<u32>,
}

impl Tagger {
    pub fn new(model: &Model<'static>) -> Result<Self> {
        ensure!(
            [0, NameType::ALL.len() * Evidence::SIZE].contains(&model.score_weights.len()),
            "the model's scores are for other evidence; train it again"
        );
        Ok(Self {
            vocabulary: Vocabulary::built_in(),
            encoder: Encoder::new(model)?,
            score_weights: model.score_weights.clone(),
        })
    }

    pub fn tag(&self, text: &str, lang: Lang, min_score: u8) -> Vec<FoundName> {
        let judge = |Candidate { span, name_type, evidence }| FoundName {
            span,
            entity_type: name_type.entity_type(),
            log_odds: Some(evidence.log_odds(name_type, &self.score_weights)),
        };
        self.candidates(text, lang, min_score).into_iter().map(judge).collect()
    }

    /// A `min_score` below a half also lets in names that are less likely than not.
    pub fn candidates(&self, text: &str, lang: Lang, min_score: u8) -> Vec<Candidate> {
        let passage = Passage::new(text, lang, &self.vocabulary);
        let (mut names, scores) = self.decode(&passage, min_score);
        if let Some(revised) = Boundaries::of(&passage, &names, &scores).revise(&names) {
            names = edges::mend(&passage, revised);
        }
        agreement::unify_types(&passage, &mut names, &scores);
        let evidence = Evidence::of_all(&passage, &names, &scores);
        convention::restore_places(&passage, &mut names);
        let candidate = |(Name { units, name_type }, evidence)| Candidate {
            span: passage.bytes(&units),
            name_type,
            evidence,
        };
        names.into_iter().zip(evidence).map(candidate).collect()
    }

    fn decode(&self, passage: &Passage, min_score: u8) -> (Vec<Name>, Vec<Scores>) {
        let bonus = UNDERSTATEMENT.max(-tags::log_odds(min_score));
        let mut scores = self.encoder.score(&passage.units, &self.vocabulary);
        agreement::pool(passage, &tags::decode(&scores, bonus), &mut scores);
        (edges::mend(passage, tags::decode(&scores, bonus)), scores)
    }

    /// What the boundary model is asked in a text, and whether the marked names have a boundary there.
    pub fn boundary_examples(
        &self,
        text: &str,
        lang: Lang,
        marked: &[Range<usize>],
    ) -> Vec<Example> {
        let passage = Passage::new(text, lang, &self.vocabulary);
        let (names, scores) = self.decode(&passage, 50);
        let boundaries = Boundaries::of(&passage, &names, &scores);
        let example = |seam: Seam| {
            let [before, after] = [seam.parts[0].end - 1, seam.parts[1].start];
            let letters = [before, after].map(|place| passage.unit(place).span.end - 1);
            let held =
                marked.iter().map(|span| letters.iter().filter(|it| span.contains(it)).count());
            let held = held.max().filter(|&held| held > 0)?;
            let mut features = Vec::new();
            boundaries.describe(&seam, &mut |feature, value| features.push((feature, value)));
            Some(Example { features, label: held == 1 })
        };
        boundaries.seams(&names).into_iter().filter_map(example).collect()
    }

    pub fn inputs(&self, text: &str) -> Vec<Input> {
        let units = Units::new(text, &self.vocabulary);
        let input = |place: Option<usize>| {
            let unit = place.map_or(&Unit::GAP, |place| &units.list[place]);
            let features = Features::of(unit, &units, &self.vocabulary);
            let values = self.encoder.input(&features);
            Input { span: unit.span.clone(), values, ngrams: features.ngrams.into_vec() }
        };
        places_to_read(&units.list).into_iter().map(input).collect()
    }
}
