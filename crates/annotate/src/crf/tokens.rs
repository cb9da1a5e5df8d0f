//! Text as the tagger sees it: words and punctuation, each with its shape, between sentence breaks.
//!
//! Hyphens and apostrophes part words but are no tokens: `anti-Veldanov's` is three words, so a
//! name can start or end inside a compound.

use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_core::text::{Abbreviation, abbreviation};

use crate::letters::{self, Class};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No text: it stands before and after every sentence.
    Break,
    Mark,
    Number,
    Lower,
    /// A word of a script without capitals.
    Uncased,
    Title,
    /// One capital, with or without a stop.
    Initial,
    /// `NATO`, `U.S.`, `G7`
    Upper,
    /// `McAdam`, `eBay`
    Mixed,
}

impl Shape {
    pub fn has_capital(self) -> bool {
        matches!(self, Self::Title | Self::Initial | Self::Upper | Self::Mixed)
    }

    pub fn is_word(self) -> bool {
        !matches!(self, Self::Break | Self::Mark)
    }
}

/// What ties a word to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    None,
    Hyphen,
    Apostrophe,
    /// The stop in `example.com`.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Token {
    /// Bytes of the text.
    pub span: Range<usize>,
    letters: Range<usize>,
    /// Of the folded letters.
    pub hash: u64,
    pub shape: Shape,
    pub tie: Tie,
}

/// A text's tokens. The first and the last are breaks.
pub struct Tokens {
    pub list: Vec<Token>,
    folded: Vec<char>,
}

impl Tokens {
    pub fn new(text: &str) -> Self {
        let tokens = Self {
            list: Vec::with_capacity(text.len() / 4 + 2),
            folded: Vec::with_capacity(text.len()),
        };
        Scanner { text, position: 0, tokens, tie: Tie::None, ending: Ending::No }.scan()
    }

    /// The token in lower case and without accents.
    pub fn letters(&self, token: &Token) -> &[char] {
        &self.folded[token.letters.clone()]
    }

    pub fn words(&self) -> impl Iterator<Item = &Token> {
        self.list.iter().filter(|token| token.shape.is_word())
    }
}

/// How far the scanner is into what may be the end of a sentence.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    No,
    AfterStop,
    /// A break goes in at this token, unless the next word is in lower case.
    At(usize),
}

struct Scanner<'a> {
    text: &'a str,
    position: usize,
    tokens: Tokens,
    tie: Tie,
    ending: Ending,
}

impl Scanner<'_> {
    fn scan(mut self) -> Tokens {
        self.push_break();
        while let Some(character) = self.peek(0) {
            let letter = letters::classify(character);
            match letter.class {
                Class::Space | Class::Silent => {
                    self.position += character.len_utf8();
                    if self.ending == Ending::AfterStop {
                        self.ending = Ending::At(self.tokens.list.len());
                    }
                }
                Class::Newline => {
                    self.position += character.len_utf8();
                    self.push_break();
                }
                Class::Mark => self.mark(character, letter.folded),
                Class::Lower | Class::Upper | Class::Uncased | Class::Digit => self.word(),
            }
        }
        self.push_break();
        self.tokens
    }

    fn peek(&self, bytes_ahead: usize) -> Option<char> {
        self.text[self.position + bytes_ahead..].chars().next()
    }

    fn class_at(&self, bytes_ahead: usize) -> Class {
        self.peek(bytes_ahead).map_or(Class::Space, |next| letters::classify(next).class)
    }

    fn push_break(&mut self) {
        self.ending = Ending::No;
        if self.tokens.list.last().is_none_or(|last| last.shape != Shape::Break) {
            self.tokens.list.push(break_at(self.position));
        }
    }

    fn mark(&mut self, character: char, folded: char) {
        let start = self.position;
        self.position += character.len_utf8();
        let last = self.tokens.list.last();
        if last.is_some_and(|last| last.shape.is_word() && last.span.end == start) {
            self.tie = match (character, self.class_at(0)) {
                ('-' | '‐' | '‑', next) if next.is_in_word() => Tie::Hyphen,
                ('\'' | '’' | '`', next) if next.is_in_word() => Tie::Apostrophe,
                ('.', Class::Lower | Class::Digit) => Tie::Stop,
                _ => Tie::None,
            };
            if self.tie != Tie::None {
                return;
            }
        }
        if matches!(folded, '.' | '!' | '?') {
            self.ending = Ending::AfterStop;
        }
        let hash = letters::hash(&[folded]);
        if last.is_none_or(|last| last.hash != hash) {
            let first = self.tokens.folded.len();
            self.tokens.folded.push(folded);
            let (span, letters) = (start..self.position, first..first + 1);
            self.tokens.list.push(Token {
                span,
                letters,
                hash,
                shape: Shape::Mark,
                tie: Tie::None,
            });
        }
    }

    fn word(&mut self) {
        let (start, first) = (self.position, self.tokens.folded.len());
        let starts_upper = self.class_at(0) == Class::Upper;
        let mut counts = [0; 4];
        self.take_letters(&mut counts);
        let rest = &self.text[self.position..];
        // Text that was once tokenised has a space before the stop.
        if let Some(stop) = [".", " ."].into_iter().find(|stop| rest.starts_with(stop)) {
            if counts == [0, 1, 0, 0] && stop == "." {
                self.take_initials(&mut counts);
            } else if abbreviation(&self.text[start..self.position], Lang::UNKNOWN)
                == Some(Abbreviation::BeforeName)
            {
                self.position += stop.len();
            }
        }
        let shape = match counts {
            [0, 0, 0, _] => Shape::Number,
            [0, 0, _, _] => Shape::Uncased,
            [_, 0, _, _] => Shape::Lower,
            [0, 1, _, 0] => Shape::Initial,
            [0, _, _, _] => Shape::Upper,
            [_, 1, _, _] if starts_upper => Shape::Title,
            _ => Shape::Mixed,
        };
        match self.ending {
            Ending::At(index) if shape != Shape::Lower => {
                let end = self.tokens.list[index - 1].span.end;
                self.tokens.list.insert(index, break_at(end));
            }
            Ending::AfterStop if shape != Shape::Lower => self.tokens.list.push(break_at(start)),
            _ => {}
        }
        self.ending = Ending::No;
        let letters = first..self.tokens.folded.len();
        let hash = letters::hash(&self.tokens.folded[letters.clone()]);
        let tie = std::mem::replace(&mut self.tie, Tie::None);
        self.tokens.list.push(Token { span: start..self.position, letters, hash, shape, tie });
    }

    /// Reads to the end of a word, counting lower-case, capital and uncased letters, and digits.
    fn take_letters(&mut self, counts: &mut [usize; 4]) {
        let mut position = self.position;
        for character in self.text[position..].chars() {
            let letter = letters::classify(character);
            if letter.class.is_in_word() {
                // A change of script ends a word, as when an Arabic prefix is put on a Latin name.
                let cased = matches!(letter.class, Class::Lower | Class::Upper);
                if cased && counts[2] > 0 || letter.class == Class::Uncased && counts[1] > 0 {
                    break;
                }
                counts[letter.class as usize] += 1;
                if letter.folded != letters::DROPPED {
                    self.tokens.folded.push(letter.folded);
                }
            } else if letter.class != Class::Silent {
                break;
            }
            position += character.len_utf8();
        }
        self.position = position;
    }

    /// Reads the stop after a lone capital, and the rest of `U.S.A.`.
    fn take_initials(&mut self, counts: &mut [usize; 4]) {
        while self.peek(0) == Some('.') {
            self.position += 1;
            let width = self.peek(0).map_or(0, char::len_utf8);
            if self.class_at(0) != Class::Upper || self.class_at(width).is_in_word() {
                return;
            }
            self.take_letters(counts);
        }
    }
}

fn break_at(position: usize) -> Token {
    Token { span: position..position, letters: 0..0, hash: 0, shape: Shape::Break, tie: Tie::None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parted(text: &str) -> String {
        let tokens = Tokens::new(text);
        let shown = |token: &Token| match token.shape {
            Shape::Break => "|",
            _ => &text[token.span.clone()],
        };
        tokens.list.iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn stops_of_initials_and_titles_end_no_sentence() {
        assert_eq!(
            parted("Dr. J.R.Veld left the U.S. team. \"Why?\" he asked.\nNews"),
            "| Dr. J.R. Veld left the U.S. team . | \" Why ? \" he asked . | News |"
        );
    }

    #[test]
    fn compounds_and_possessives_are_parted() {
        assert_eq!(parted("anti-Veldanov’s - لـNordex"), "| anti Veldanov s - لـ Nordex |");
    }

    #[test]
    fn tokens_of_any_text_are_in_order_and_on_character_boundaries() {
        let pieces =
            ["A", "b", ".", "-", "'", " ", "\n", "Ь", "ب", "\u{64e}", "7", "😀", "Mr", "«"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let tokens = Tokens::new(&text);
            assert!(tokens.list.iter().all(|token| text.get(token.span.clone()).is_some()));
            assert!(tokens.list.is_sorted_by(|one, next| one.span.end <= next.span.start));
        }
    }
}
