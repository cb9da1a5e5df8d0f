//! A name's words as written, less titles, particles and legal forms.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::sounds::{LONGEST_WORD, Writing};
use super::unspaced::spaced;
use super::vocabulary::{Part, Roles};
use coreflow_core::document::Lang;

/// Words past these many are not compared.
pub const MOST_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Plain,
    Initial,
    Acronym,
    /// A patronymic, or the name after "bin".
    Father,
    /// A word that is often left out: the land in "Joan of Arden", the kind in "Norvex Group".
    Epithet,
}

#[derive(Clone)]
pub struct Token {
    pub lower: String,
    pub kind: Kind,
    pub writing: Writing,
    /// Written without a space before it.
    pub attached: bool,
    pub roles: Roles,
    pub case: Case,
    pub after_comma: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
    Capitalised,
    Caseless,
}

#[derive(Default)]
pub struct Tokens {
    pub words: Vec<Token>,
    pub numbers: SmallVec<[u32; 2]>,
    pub generation: u8,
    /// By the titles: 1 for a man, 2 for a woman, or else 0.
    pub sex: u8,
}

impl Token {
    pub fn new(text: &str) -> Self {
        let lower = text.to_lowercase();
        let capitals = text.chars().filter(|letter| letter.is_uppercase()).count();
        let smalls = text.chars().filter(|letter| letter.is_lowercase()).count();
        let case = match (capitals, smalls) {
            (0, 1..) => Case::Lower,
            (1.., 0) | (2.., 1) => Case::Upper,
            (0, 0) => Case::Caseless,
            _ => Case::Capitalised,
        };
        let (writing, roles) = (Writing::of_word(&lower), Roles::of(&lower));
        Self { lower, kind: Kind::Plain, writing, attached: false, roles, case, after_comma: false }
    }

    pub fn is(&self, part: Part) -> bool {
        self.roles.has(part)
    }

    pub fn letters(&self) -> usize {
        self.lower.chars().count()
    }

    pub fn is_letter(&self) -> bool {
        self.letters() == 1 && self.writing <= Writing::Hebrew
    }

    pub fn number(&self) -> Option<u32> {
        let digits = self.lower.bytes().take_while(u8::is_ascii_digit).count();
        // What follows the digits may be an ordinal's ending.
        self.lower[..digits].parse().ok().filter(|_| self.letters() <= digits + 2)
    }

    pub fn roman_number(&self) -> Option<u32> {
        const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
        let units = self.lower.trim_start_matches('x');
        let tens = self.lower.len() - units.len();
        let units = UNITS.iter().position(|unit| *unit == units)?;
        ((self.case == Case::Upper || self.lower.ends_with("ii")) && tens < 4)
            .then_some((10 * tens + units) as u32)
    }
}

/// The words of a tidy text. They part at gaps, where the script changes or digits start, and in a
/// person's name where a space was lost before a capital.
fn split(text: &str, is_person: bool) -> Vec<Token> {
    let mut spans = SmallVec::<[Range<usize>; 8]>::new();
    let (mut last, mut smalls) = (None, 0);
    for (at, letter) in text.char_indices() {
        let class = match letter {
            ' ' | '-' | ',' => None,
            '0'..='9' => Some(1),
            '\u{3040}'..='\u{30ff}' => Some(2),
            '\u{3005}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => Some(3),
            _ if last == Some(1) => last,
            _ => Some(0),
        };
        let runs_on = is_person && smalls > 3 && letter.is_uppercase();
        smalls = if letter.is_lowercase() { smalls + 1 } else { 0 };
        match spans.last_mut() {
            _ if class.is_none() => {}
            Some(span) if class == last && !runs_on => span.end = at + letter.len_utf8(),
            _ => spans.push(at..at + letter.len_utf8()),
        }
        last = class;
    }
    let token = |span: Range<usize>| Token {
        attached: span.start > 0 && !text[..span.start].ends_with(' '),
        after_comma: text[..span.start].ends_with(", "),
        ..Token::new(without_clitics(&text[span]))
    };
    let mut words = Vec::<Token>::with_capacity(spans.len().min(MOST_WORDS));
    for word in spans.into_iter().take(3 * MOST_WORDS).map(token) {
        // A hyphen before a small letter breaks a line or parts syllables.
        let goes_on = word.attached
            && word.case == Case::Lower
            && word.letters() > 1
            && !word.is(Part::Particle);
        match words.last_mut() {
            Some(last)
                if goes_on
                    && last.case == Case::Capitalised
                    && !last.is(Part::Particle)
                    && last.roles.letter == 0 =>
            {
                last.lower.push_str(&word.lower);
                last.roles = Roles::of(&last.lower);
            }
            _ => words.push(word),
        }
    }
    words
}

/// "l'Union" and "Moore's" lose their small part; "O'Neill" keeps it.
fn without_clitics(word: &str) -> &str {
    let is_ending =
        |text: &str| text.len() <= 3 && text.bytes().all(|letter| letter.is_ascii_lowercase());
    match word.split_once('\'') {
        Some(("l" | "L" | "d" | "dell" | "all", rest)) if !rest.is_empty() => rest,
        Some((stem, ending)) if stem.len() > 2 && is_ending(ending) => stem,
        _ => word,
    }
}

impl Tokens {
    pub fn of(text: &str, is_person: bool, lang: Lang) -> Self {
        let words = if is_person { split(&spaced(text), true) } else { split(text, false) };
        let mut tokens = Self { words, ..Self::default() };
        if is_person {
            tokens.read_person(lang);
        } else {
            tokens.read_thing(lang);
        }
        tokens.words.truncate(MOST_WORDS);
        tokens
    }

    /// Drops the words that `unwanted` picks, unless that would leave none.
    pub fn drop(&mut self, unwanted: impl Fn(usize, &Token) -> bool) {
        if self.words.iter().enumerate().any(|(at, word)| !unwanted(at, word)) {
            let mut positions = 0..;
            self.words.retain(|word| !positions.next().is_some_and(|at| unwanted(at, word)));
        }
    }

    fn read_thing(&mut self, lang: Lang) {
        self.join_letters();
        if matches!(lang.as_str(), "de" | "ru" | "uk" | "bg" | "pl" | "cs" | "sl") {
            self.split_compounds(lang);
        }
        let count = self.words.len();
        let number = |at: usize, word: &Token| {
            let placed = count > 1 && (word.letters() > 1 || at + 1 == count);
            word.number().or(word.roman_number().filter(|_| placed))
        };
        self.numbers =
            self.words.iter().enumerate().filter_map(|(at, word)| number(at, word)).collect();
        self.drop(|at, word| number(at, word).is_some());
        let shouted = self.words.iter().all(|word| word.case == Case::Upper);
        let count = self.words.len();
        self.drop(|at, word| {
            let telling = word.case == Case::Upper && !shouted && (at > 0 || word.letters() > 1);
            word.is(Part::Function) && !telling && at + 1 < count
        });
        let count = self.words.len();
        self.drop(|at, word| word.is(Part::Legal) && (at == 0 || at + 2 >= count));
        let longest = if shouted && self.words.len() > 1 { 3 } else { 5 };
        for word in &mut self.words {
            if word.case == Case::Upper && word.letters() <= longest {
                word.kind = Kind::Acronym;
            }
        }
    }

    /// "Handelskammer" and "Еврокомиссия" are two words in most other languages.
    fn split_compounds(&mut self, lang: Lang) {
        for at in (0..self.words.len()).rev() {
            let word = &self.words[at];
            if word.case == Case::Upper || word.lower.len() < 8 || word.writing > Writing::Cyrillic
            {
                continue;
            }
            let mut cuts = word.lower.char_indices().skip(3).map(|(cut, _)| cut).take(LONGEST_WORD);
            let is_head = |cut: &usize| {
                word.lower.len() - cut > 2 && Roles::of(&word.lower[*cut..]).has(Part::Head)
            };
            let is_compound = |cut: &usize| {
                (lang.as_str() == "de" && *cut > 4)
                    || word.writing == Writing::Cyrillic
                    || word.lower.starts_with("euro")
            };
            if let Some(cut) = cuts.find(is_head).filter(is_compound) {
                let (first, head) = word.lower.split_at(cut);
                let parts = [Token::new(first), Token::new(head)];
                self.words.splice(at..=at, parts);
            }
        }
    }

    /// "B. B. C." and its spelling in the names of its letters become one word.
    fn join_letters(&mut self) {
        let letter = |word: &Token| match word.roles.letter {
            _ if word.is_letter() && word.case == Case::Upper => word.lower.chars().next(),
            0 => None,
            letter => Some(char::from(letter)),
        };
        let mut at = 0;
        while at < self.words.len() {
            let letters: String = self.words[at..].iter().map_while(letter).collect();
            let count = letters.chars().count();
            if count > 1 {
                self.words.splice(at..at + count, [Token::new(&letters.to_uppercase())]);
            }
            at += 1;
        }
    }
}
