//! Labels for a translation, carried over from the names tagged in its English original.
//!
//! A word is matched by its sound or by the glossary. Where no match is found the label is left
//! open, not guessed, and the model learns only from the rest.

use std::ops::Range;

use super::corpus::Passage;
use super::crf::{ANY_TAG, Allowed, NO_NAME};
use super::parallel::{Bitext, Glossary, word_key};
use super::senses::is_cue;
use coreflow_annotate::crf::lexicon::Sense;
use coreflow_annotate::crf::reading::Reading;
use coreflow_annotate::crf::tags::{Kind, Name, Part};
use coreflow_annotate::tokens::Shape;

/// The sentences of a translation in which every token has one tag.
pub fn settled_sentences(bitext: &Bitext, allowed: &[Allowed]) -> Passage {
    let mut passage = Passage { lang: bitext.lang, text: String::new(), names: Vec::new() };
    let tokens = &bitext.tokens.list;
    for [sentence, _] in &bitext.pairs {
        if sentence.clone().any(|index| allowed[index].count_ones() > 1) {
            continue;
        }
        let bytes = tokens[sentence.start].span.start..tokens[sentence.end - 1].span.end;
        passage.text.push('\n');
        for index in sentence.clone() {
            let span = &tokens[index].span;
            let [start, end] =
                [span.start, span.end].map(|byte| byte - bytes.start + passage.text.len());
            let tag = allowed[index].trailing_zeros() as usize;
            let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.tags().contains(&tag)) else {
                continue;
            };
            match passage.names.last_mut() {
                Some((name, _)) if tag == kind.tag(Part::Inside) || tag == kind.tag(Part::End) => {
                    name.end = end
                }
                _ => passage.names.push((start..end, kind)),
            }
        }
        passage.text += &bitext.text[bytes];
    }
    passage
}

/// A sentence in the two languages.
pub struct Projection<'a> {
    own: Side<'a>,
    english: Side<'a>,
    glossary: &'a Glossary,
}

struct Side<'a> {
    reading: &'a Reading<'a>,
    tokens: Range<usize>,
    keys: Vec<u64>,
    sounds: Vec<[Vec<u8>; 2]>,
}

impl<'a> Side<'a> {
    fn new(reading: &'a Reading<'a>, tokens: Range<usize>) -> Self {
        let key = |index: usize| {
            let whole = reading.tokens.letters(&reading.tokens.list[index]);
            let is_article = reading.is_arabic && whole.starts_with(&['ل', 'ل']);
            word_key(if is_article { whole } else { reading.letters(index) }, reading.lang)
        };
        let sound = |index| {
            let may_be_name =
                reading.shape(index).has_capital() || reading.shape(index) == Shape::Uncased;
            if may_be_name { consonants(reading.letters(index)) } else { Default::default() }
        };
        Self {
            reading,
            keys: tokens.clone().map(key).collect(),
            sounds: tokens.clone().map(sound).collect(),
            tokens,
        }
    }
}

/// A word's consonants in broad classes, with and without its Vs, which some write as vowels.
fn consonants(letters: &[char]) -> [Vec<u8>; 2] {
    let latin = any_ascii::any_ascii(&letters.iter().collect::<String>()).to_lowercase();
    let latin = latin
        .replace("ph", "f")
        .replace('x', "ks")
        .replace("ce", "se")
        .replace("ci", "si")
        .replace("ch", "s")
        .replace("ts", "s");
    ["", "v"].map(|silent| {
        let class = |letter: u8| match letter {
            _ if silent.as_bytes().contains(&letter) => None,
            b'p' => Some(b'b'),
            b'v' => Some(b'f'),
            b'c' | b'g' | b'j' | b'q' => Some(b'k'),
            b'z' => Some(b's'),
            b'd' => Some(b't'),
            b'b' | b'f' | b'k' | b'l' | b'm' | b'n' | b'r' | b's' | b't' => Some(letter),
            _ => None,
        };
        let mut classes: Vec<u8> = latin.bytes().filter_map(class).collect();
        classes.dedup();
        classes
    })
}

impl<'a> Projection<'a> {
    pub fn new(
        own: &'a Reading<'a>,
        english: &'a Reading<'a>,
        pair: [Range<usize>; 2],
        glossary: &'a Glossary,
    ) -> Self {
        let [own_tokens, english_tokens] = pair;
        Self {
            own: Side::new(own, own_tokens),
            english: Side::new(english, english_tokens),
            glossary,
        }
    }

    /// Narrows the tags that the sentence's tokens may have, given the English text's names.
    pub fn label(&self, names: &[Name], allowed: &mut [Allowed]) {
        let own = self.own.reading;
        let names: Vec<&Name> =
            names.iter().filter(|name| self.english.tokens.contains(&name.tokens.start)).collect();
        let mut found: Vec<(Name, bool)> = Vec::new();
        let mut all_found = true;
        for name in &names {
            let is_free =
                |index: usize| !found.iter().any(|(other, _)| other.tokens.contains(&index));
            match self.find(name, is_free) {
                Some((tokens, is_whole)) => {
                    found.push((Name { tokens, kind: name.kind }, is_whole))
                }
                None => all_found = false,
            }
        }
        let is_plain = |original: &usize| !names.iter().any(|name| name.tokens.contains(original));
        // A capitalised word that the English model passed over may yet be a name.
        let english = self.english.reading;
        let is_doubtful = |original: &usize| {
            let word = &english.words[*original];
            let is_known = is_cue(word.usage.sense) || word.opens && word.usage.plainness() >= 2;
            english.shape(*original).has_capital() && !is_known && word.hint.summary() != 1
        };
        all_found &=
            !self.english.tokens.clone().filter(is_plain).any(|original| is_doubtful(&original));
        for index in self.own.tokens.clone() {
            let is_near_a_part = found.iter().any(|(name, is_whole)| {
                !is_whole
                    && (name.tokens.start.saturating_sub(2)..name.tokens.end + 2).contains(&index)
            });
            let is_in_name =
                |name: &&Name| name.tokens.clone().any(|original| self.translates(index, original));
            let is_outside = match own.shape(index) {
                _ if is_near_a_part => false,
                _ if names.iter().any(is_in_name)
                    && own.shape(index) != Shape::Lower
                    && own.words[index].usage.plainness() < 3 =>
                {
                    false
                }
                _ if all_found => true,
                Shape::Mark | Shape::Number => true,
                Shape::Lower if own.words[index].usage.sense != Sense::BODY => {
                    !own.shape(index - 1).has_capital()
                }
                Shape::Uncased
                    if own.words[index].usage.frequency == 5
                        && !is_cue(own.words[index].usage.sense)
                        && own.words[index].listing.strength() == 0
                        && !names.iter().any(is_in_name)
                        && own.words[index - 1].usage.sense != Sense::BODY =>
                {
                    true
                }
                _ => self
                    .english
                    .tokens
                    .clone()
                    .filter(is_plain)
                    .filter(|original| !is_doubtful(original))
                    .any(|original| self.translates(index, original)),
            };
            allowed[index] = if is_outside { NO_NAME } else { ANY_TAG };
        }
        for (name, is_whole) in found {
            for index in name.tokens.clone() {
                let exact = 1 << name.kind.tag(Part::at(index, &name.tokens));
                allowed[index] =
                    if is_whole { exact } else { name.kind.tags().map(|tag| 1 << tag).sum() };
            }
        }
    }

    /// The free tokens that translate most of a name, and whether they translate all of it.
    fn find(&self, name: &Name, is_free: impl Fn(usize) -> bool) -> Option<(Range<usize>, bool)> {
        let own = self.own.reading;
        let words: Vec<usize> = name
            .tokens
            .clone()
            .filter(|&index| self.english.reading.shape(index).has_capital())
            .take(16)
            .collect();
        let matches = |index: usize| -> u32 {
            // "of Denmark" is often "Danish".
            let is_adjective = words.len() == 1
                && own.words[index].usage.sense == Sense::PEOPLE
                && own.words[index].listing.place < 2;
            let is_match = |&(_, &original): &(usize, &usize)| {
                is_free(index) && !is_adjective && self.translates(index, original)
            };
            words.iter().enumerate().filter(is_match).map(|(number, _)| 1 << number).sum()
        };
        let matched: Vec<u32> = self.own.tokens.clone().map(matches).collect();
        let mut best: Option<(u32, Range<usize>)> = None;
        for start in (0..matched.len()).filter(|&start| matched[start] != 0) {
            let (mut covered, mut last) = (0_u32, start);
            for (end, &words) in matched.iter().enumerate().skip(start) {
                if end > last + if name.kind == Kind::Person { 2 } else { 3 }
                    || !own.shape(self.own.tokens.start + end).is_word()
                {
                    break;
                }
                if words & !covered != 0 {
                    (covered, last) = (covered | words, end);
                    let tokens = self.own.tokens.start + start..self.own.tokens.start + end + 1;
                    let may_be_name =
                        own.is_arabic || tokens.clone().any(|index| own.shape(index).has_capital());
                    if may_be_name
                        && best.as_ref().is_none_or(|(most, _)| covered.count_ones() > *most)
                    {
                        best = Some((covered.count_ones(), tokens));
                    }
                }
            }
        }
        let (count, tokens) = best.filter(|(count, _)| *count as usize * 2 >= words.len())?;
        let is_plain = tokens.len() == 1
            && own.is_arabic
            && own.words[tokens.start].usage.plainness() == 3
            && own.words[tokens.start].usage.sense != Sense::BODY;
        (!is_plain || words.len() == 1).then_some((tokens, count as usize == words.len()))
    }

    fn translates(&self, index: usize, original: usize) -> bool {
        let (at, english_at) =
            (index - self.own.tokens.start, original - self.english.tokens.start);
        let (own, english) = (self.own.reading, self.english.reading);
        if !own.shape(index).is_word() || !english.shape(original).is_word() {
            return false;
        }
        if own.letters(index) == english.letters(original)
            || self.glossary.pairs.contains(&(self.own.keys[at], self.english.keys[english_at]))
        {
            return true;
        }
        let word = &own.words[index];
        let is_plain = word.usage.plainness() >= 2
            && word.listing.strength() < 2
            && (own.is_arabic || word.opens);
        self.own.sounds[at].iter().zip(&self.english.sounds[english_at]).any(|(heard, said)| {
            let ending = if own.is_arabic { 0 } else { 1 };
            match said.len() {
                0 => false,
                1 => heard == said && word.usage.plainness() == 0,
                2 | 3 => !is_plain && heard.starts_with(said) && heard.len() <= said.len() + ending,
                length => {
                    heard.len().abs_diff(length) <= 2
                        && strsim::generic_levenshtein(heard, said)
                            <= usize::from(!is_plain) + length / 7
                }
            }
        })
    }
}
