//! A text with its words looked up, and the stretches of it that can hold a name.

use std::ops::Range;

use super::arabic::{self, is_arabic};
use super::lexicon::{Hint, Lexicon, Listing, PHRASE_GOES_ON, Sense, Usage, rough_hash};
use super::tags::Part;
use super::tokens::{Shape, Tie, Token, Tokens};
use crate::letters::mix;
use coreflow_core::document::Lang;

pub const LONGEST_PHRASE: usize = 7;

/// What is known of a token, besides its letters and shape.
#[derive(Clone, Copy, Default)]
pub struct WordReading {
    /// Of its letters without clitics.
    pub hash: u64,
    pub clitics: u8,
    pub usage: Usage,
    pub listing: Listing,
    pub hint: Hint,
    /// How many capitalised words of its run stand before it, and after it.
    pub run_before: u8,
    pub run_after: u8,
    /// What its runs throughout the document say of it.
    pub clues: u8,
    /// The kinds of the listed phrase that it is in, and its part in that.
    pub phrase: u8,
    /// Whether a capital says nothing here, at the start of a sentence or quotation.
    pub opens: bool,
    /// Whether most words of its sentence have capitals.
    pub in_headline: bool,
}

/// A set of words' hashes, which now and then claims one too many (a Bloom filter).
pub struct Seen(Vec<u64>);

impl Seen {
    fn of(tokens: usize) -> Self {
        Self(vec![0; (tokens / 2).next_power_of_two()])
    }

    fn place(&self, hash: u64) -> (usize, u64) {
        let bit = |shift: u32| 1 << (hash >> shift & 63);
        (hash as usize & (self.0.len() - 1), bit(40) | bit(46) | bit(52))
    }

    fn insert(&mut self, hash: u64) {
        let (index, bits) = self.place(hash);
        self.0[index] |= bits;
    }

    pub fn contains(&self, hash: u64) -> bool {
        let (index, bits) = self.place(hash);
        self.0[index] & bits == bits
    }
}

fn is_latin(letters: &[char]) -> bool {
    letters.first().is_some_and(char::is_ascii_alphabetic)
}

pub struct Reading<'a> {
    pub tokens: &'a Tokens,
    pub words: Vec<WordReading>,
    pub lexicon: Lexicon<'a>,
    /// The language whose own weights apply.
    pub lang: Lang,
    pub is_arabic: bool,
    is_latin: bool,
    /// The words that the text has without a capital.
    pub seen_plain: Seen,
    /// The words that it has with a capital which their place does not explain.
    pub seen_capitalised: Seen,
}

impl<'a> Reading<'a> {
    pub fn new(tokens: &'a Tokens, lexicon: Lexicon<'a>, lang: Lang) -> Self {
        let count = tokens.list.len();
        let unread = |token: &Token| WordReading { hash: token.hash, ..WordReading::default() };
        let words = tokens.list.iter().map(unread).collect();
        let (seen_plain, seen_capitalised) = (Seen::of(count), Seen::of(count));
        let is_arabic = is_arabic(lang);
        let sample = || tokens.words().step_by(count / 64 + 1);
        let is_latin =
            sample().filter(|word| is_latin(tokens.letters(word))).count() * 2 > sample().count();
        let mut reading = Self {
            tokens,
            words,
            lexicon,
            lang,
            is_arabic,
            is_latin,
            seen_plain,
            seen_capitalised,
        };
        reading.note_capitals();
        if is_arabic {
            reading.look_up_arabic();
        } else {
            reading.look_up_cased();
        }
        reading.find_phrases();
        reading
    }

    pub fn shape(&self, index: usize) -> Shape {
        self.tokens.list[index].shape
    }

    pub fn letters(&self, index: usize) -> &'a [char] {
        &self.tokens.letters(&self.tokens.list[index])[usize::from(self.words[index].clitics)..]
    }

    /// Whether the token is a word in Latin letters, in a text that is not.
    pub fn is_foreign(&self, index: usize) -> bool {
        !self.is_latin && self.shape(index).is_word() && is_latin(self.letters(index))
    }

    pub fn rough_hash(&self, index: usize) -> u64 {
        if self.is_arabic { self.words[index].hash } else { rough_hash(self.letters(index)) }
    }

    /// A hash that the inflected forms of a name mostly share.
    pub fn rough_key(&self, name: &Range<usize>) -> u64 {
        name.clone().fold(0, |hash, index| mix(hash, self.rough_hash(index)))
    }

    fn note_capitals(&mut self) {
        let mut index = 0;
        for sentence in self.tokens.list.split_inclusive(|token| token.shape == Shape::Break) {
            let capitals = sentence.iter().filter(|token| token.shape.has_capital()).count();
            let is_long_and_plain = |token: &&Token| {
                token.shape == Shape::Lower && self.tokens.letters(token).len() > 3
            };
            let in_headline =
                capitals >= 4 && sentence.iter().filter(is_long_and_plain).count() * 6 < capitals;
            let mut opens = true;
            for token in sentence {
                (self.words[index].opens, self.words[index].in_headline) = (opens, in_headline);
                if !token.shape.has_capital() {
                    self.seen_plain.insert(token.hash);
                } else if !opens && !in_headline {
                    self.seen_capitalised.insert(token.hash);
                }
                opens =
                    token.shape == Shape::Mark && (opens || self.tokens.letters(token) == [':']);
                index += 1;
            }
        }
    }

    /// Looks up only the words near a capital, which are about half.
    fn look_up_cased(&mut self) {
        let mut done = 0;
        for (index, token) in self.tokens.list.iter().enumerate() {
            if !token.shape.has_capital() {
                continue;
            }
            self.words[index].listing = self.lexicon.listing(self.letters(index), token.hash);
            self.words[index].hint =
                self.lexicon.hint(self.letters(index), token.hash, token.shape == Shape::Upper);
            let end = self.words.len().min(index + 4);
            for near in done.max(index.saturating_sub(3))..end {
                if self.shape(near).is_word() && self.shape(near) != Shape::Number {
                    let exact = self.lexicon.word(self.words[near].hash);
                    let usage = exact.or_else(|| self.lexicon.word_by_stem(self.letters(near)));
                    let as_compound = || {
                        (self.shape(near) == Shape::Title)
                            .then(|| self.lexicon.compound(self.letters(near)))
                            .flatten()
                    };
                    self.words[near].usage = usage.or_else(as_compound).unwrap_or_default();
                }
            }
            done = end;
        }
    }

    fn look_up_arabic(&mut self) {
        for (word, token) in self.words.iter_mut().zip(&self.tokens.list) {
            if token.shape == Shape::Uncased || token.shape.has_capital() {
                let in_document = |hash| self.seen_plain.contains(hash);
                let found = arabic::analyse(self.tokens.letters(token), &self.lexicon, in_document);
                (word.hash, word.clitics) = (found.hash, found.clitics as u8);
                (word.usage, word.listing) = (found.usage, found.listing);
                word.hint = self.lexicon.hint(&[], word.hash, token.shape == Shape::Upper);
            }
        }
    }

    /// Marks the longest listed names of several words, from left to right.
    fn find_phrases(&mut self) {
        let mut start = 0;
        while start < self.words.len() {
            let may_start = self.shape(start).has_capital() || self.shape(start) == Shape::Uncased;
            let Some((end, kinds)) = may_start.then(|| self.phrase_at(start)).flatten() else {
                start += 1;
                continue;
            };
            for index in start..end {
                self.words[index].phrase = kinds << 2 | Part::at(index, &(start..end)) as u8;
            }
            start = end;
        }
    }

    fn phrase_at(&self, start: usize) -> Option<(usize, u8)> {
        let mut hash = self.rough_hash(start);
        let mut longest = None;
        for index in
            (start + 1..start + LONGEST_PHRASE).take_while(|&index| self.shape(index).is_word())
        {
            hash = mix(hash, self.rough_hash(index));
            let bits = self.lexicon.phrase(hash);
            if bits & !PHRASE_GOES_ON != 0 {
                longest = Some((index + 1, (bits & !PHRASE_GOES_ON) as u8));
            }
            if bits & PHRASE_GOES_ON == 0 {
                break;
            }
        }
        longest
    }

    /// How many tokens after this one may belong to a name that it is in; `None` if it suggests no name.
    fn reach(&self, index: usize) -> Option<usize> {
        let (word, shape) = (&self.words[index], self.shape(index));
        let is_frequent =
            word.usage.frequency >= 4 && word.listing.strength() < 2 && word.phrase == 0;
        match word.usage.sense {
            Sense::BODY if shape != Shape::Lower || self.lang != Lang::ENGLISH => Some(4),
            Sense::PLACE | Sense::PARTICLE if shape != Shape::Lower => Some(2),
            Sense::PLACE | Sense::PARTICLE if self.shape(index + 1).has_capital() => Some(1),
            _ if shape == Shape::Uncased => (word.usage.plainness() < 3
                || !is_frequent && word.listing.strength() > 0
                || word.phrase != 0)
                .then_some(1),
            _ if shape == Shape::Title && word.opens && is_frequent => None,
            _ if !shape.has_capital() && word.phrase == 0 => None,
            // Many languages give a capital to only the first word of a name.
            _ if self.lang != Lang::ENGLISH
                && word.usage.plainness() > 0
                && word.listing.strength() < 2 =>
            {
                Some(1)
            }
            _ => Some(usize::from(
                self.shape(index + 1) == Shape::Number
                    || self.tokens.list[index + 1].tie != Tie::None,
            )),
        }
    }

    /// The ranges of tokens that are worth scoring. None holds a break or a comma.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::with_capacity(self.words.len() / 8);
        let mut clause_start = 0;
        for index in 0..self.words.len() {
            if self.shape(index) == Shape::Break || self.letters(index) == [','] {
                clause_start = index + 1;
            }
            let Some(reach) = self.reach(index) else { continue };
            let following =
                (index + 1..=index + reach).take_while(|&next| self.shape(next).is_word());
            let end = following.last().unwrap_or(index) + 1;
            let start = index - usize::from(self.shape(index - 1).has_capital());
            match stretches.last_mut() {
                Some(last)
                    if last.start >= clause_start
                        && start <= last.end + 2 - usize::from(self.is_arabic) =>
                {
                    last.end = last.end.max(end)
                }
                _ => stretches.push(start..end),
            }
        }
        stretches
    }
}
