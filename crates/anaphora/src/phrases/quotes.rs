//! Quotations, and who says them.

use std::ops::Range;

use super::cues::{WordClass, cue};
use super::{Discourse, Person, PhraseForm, Quote};
use crate::language::Category;
use crate::syntax::Relation;

impl Discourse {
    pub(super) fn attribute_quotes(&mut self, source: &str) {
        let quotations = self.quotations(source);
        let mut is_quoted = vec![false; self.text.words.len()];
        for words in &quotations {
            is_quoted[words.clone()].fill(true);
        }
        let mut speakers = vec![None; self.text.sentences.len()];
        for verb in (0..is_quoted.len()).filter(|&verb| !is_quoted[verb]) {
            if let Some(subject) = self
                .subject_of_speech(verb)
                .filter(|&subject| !is_quoted[self.phrases[subject].head])
            {
                self.phrases[subject].speaks = true;
                speakers[self.text.words[verb].sentence].get_or_insert(subject);
            }
        }
        let mut last: Option<(usize, Option<usize>)> = None;
        for words in quotations {
            let (first, end) =
                (self.text.words[words.start].sentence, self.text.words[words.end - 1].sentence);
            let going_on = last
                .filter(|&(sentence, _)| sentence + 1 >= first)
                .and_then(|(_, speaker)| speaker);
            let speaker = speakers[first]
                .or(speakers[end])
                .or(going_on)
                .or_else(|| speakers[first.checked_sub(1)?]);
            last = Some((end, speaker));
            for word in words.clone() {
                if let Some(phrase) = self.phrase_at(word) {
                    self.phrases[phrase].quote = Some(Quote { first_word: words.start, speaker });
                }
            }
        }
    }

    /// Each runs from its opening mark to its closing one, or to the end of the paragraph.
    fn quotations(&self, source: &str) -> Vec<Range<usize>> {
        let (mut quotations, mut open) = (Vec::new(), None);
        for (place, word) in self.text.words.iter().enumerate() {
            let (before, after) = (&source[..word.span.start], &source[word.span.end..]);
            let is_mark = matches!(self.text.normal(place), "\"" | "``" | "''");
            if !is_mark && !before.ends_with('\n') {
                continue;
            }
            let follows_space = before.is_empty() || before.ends_with(char::is_whitespace);
            let precedes_space = after.starts_with(char::is_whitespace);
            let opens = is_mark
                && if follows_space == precedes_space {
                    open.is_none() && follows_space
                } else {
                    follows_space
                };
            quotations
                .extend(open.take().map(|start| start..place + usize::from(is_mark && !opens)));
            open = opens.then_some(place);
        }
        quotations.extend(open.map(|start| start..self.text.words.len()));
        quotations
    }

    /// The parser often misses a subject that follows its verb, as in "said the coach".
    fn subject_of_speech(&self, verb: usize) -> Option<usize> {
        if cue(self.text.words[verb].hash, self.language) != Some(WordClass::Speech)
            || self.phrase_at(verb).is_some_and(|noun| self.phrases[noun].form != PhraseForm::Verb)
        {
            return None;
        }
        let can_speak = |&phrase: &usize| {
            let phrase = &self.phrases[phrase];
            phrase.person == Person::Third
                && phrase.sentence == self.text.words[verb].sentence
                && (phrase.form == PhraseForm::Personal
                    || matches!(
                        phrase.attributes.category,
                        Some(Category::Person | Category::Group)
                    ))
        };
        let parsed = self.argument(verb, Relation::Subject).filter(can_speak);
        let is_inverted = || {
            (verb.saturating_sub(3)..verb).any(|word| matches!(self.text.normal(word), "\"" | ","))
        };
        parsed.or_else(|| {
            self.phrase_at(verb + 1).filter(|phrase| is_inverted() && can_speak(phrase))
        })
    }
}
