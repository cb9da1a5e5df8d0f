//! Training texts for the topic model, as numbered words.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::gibbs::NumberedText;
use coreflow_core::document::Lang;
use coreflow_paper::topics::terms;

/// Tuples of texts about one subject, at most one a language. A single document is a tuple of one.
#[derive(Default)]
pub struct TopicCorpus {
    pub(super) vocabularies: Vec<StemNumbers>,
    pub(super) tuples: Vec<Vec<NumberedText>>,
}

pub(super) struct StemNumbers {
    pub lang: Lang,
    pub numbers: HashMap<String, u32>,
}

impl TopicCorpus {
    /// Adds a tuple. Given `passage_words`, one whose texts all have as many lines is taken to be
    /// aligned by line, and is cut into passages of about that many words a language.
    pub fn add(&mut self, texts: &BTreeMap<Lang, String>, passage_words: Option<usize>) {
        let sides: Vec<(usize, Vec<Vec<u32>>)> =
            texts.iter().map(|(&lang, text)| self.numbered_lines(lang, text)).collect();
        let line_count = sides.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        let aligned = sides.iter().all(|(_, lines)| lines.len() == line_count);
        let limit = passage_words.filter(|_| aligned).unwrap_or(usize::MAX);
        let (mut start, mut words) = (0, 0);
        for line in 0..line_count {
            words += sides.iter().filter_map(|(_, lines)| lines.get(line)).flatten().count();
            if words / sides.len() >= limit || line + 1 == line_count {
                let passage = sides.iter().map(|(language, lines)| NumberedText {
                    language: *language,
                    words: lines[start..lines.len().min(line + 1)].concat(),
                });
                self.tuples.push(passage.collect());
                (start, words) = (line + 1, 0);
            }
        }
    }

    fn numbered_lines(&mut self, lang: Lang, text: &str) -> (usize, Vec<Vec<u32>>) {
        let language = self.vocabularies.iter().position(|known| known.lang == lang);
        let language = language.unwrap_or_else(|| {
            self.vocabularies.push(StemNumbers { lang, numbers: HashMap::new() });
            self.vocabularies.len() - 1
        });
        let numbers = &mut self.vocabularies[language].numbers;
        let mut number = |(_, stem): (usize, String)| {
            let next = numbers.len() as u32;
            *numbers.entry(stem).or_insert(next)
        };
        (language, text.lines().map(|line| terms(line, lang).map(&mut number).collect()).collect())
    }
}
