//! A name's words as written.

use std::ops::Range;

use coreflow_core::document::Lang;
use coreflow_core::text::{Clitics, Gender, words};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::sounds::Writing;
use crate::vocabulary::{Part, Roles, language_of, letter_named};

/// Words past these many are not compared.
pub const MOST_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Plain,
    Initial,
    Acronym,
    /// A patronymic, or the name after "bin".
    Father,
    /// A word that is often left out: the place in "Joan of Arden", the kind in "Norvex Group".
    Epithet,
}

#[derive(Clone)]
pub struct Token {
    pub lower: String,
    pub kind: Kind,
    pub writing: Writing,
    pub lang: Lang,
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

/// The words of a name, and what the words that were taken out of it said.
#[derive(Clone, Default)]
pub struct Tokens {
    pub words: Vec<Token>,
    pub numbers: SmallVec<[u32; 2]>,
    pub generation: u8,
    /// A hash of the legal form, or 0.
    pub legal_form: u16,
    /// The kind of club that the letters before its name say, or 0.
    pub club: u8,
    pub gender: Option<Gender>,
    pub has_title: bool,
    /// Whether fathers are named with "bin" or its like.
    pub has_lineage: bool,
    /// Whether one word was taken for a family name and a given name.
    pub is_split: bool,
}

impl Token {
    /// `lang` is the document's.
    pub fn new(text: &str, lang: Lang) -> Self {
        let word = Self::without_roles(text, lang);
        Self {
            roles: Roles::of(&word.lower, if lang == Lang::UNKNOWN { lang } else { word.lang }),
            ..word
        }
    }

    pub fn without_roles(text: &str, lang: Lang) -> Self {
        let (lower, capitals, smalls) = lower_case(text);
        let case = match (capitals, smalls) {
            (0, 1..) => Case::Lower,
            (1.., 0) | (2.., 1) => Case::Upper,
            (0, 0) => Case::Caseless,
            _ => Case::Capitalised,
        };
        let writing = Writing::of_word(&lower);
        let (kind, lang, roles) = (Kind::Plain, language_of(writing, lang), Roles::default());
        Self { lower, kind, writing, lang, attached: false, roles, case, after_comma: false }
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
        if self.lower.len() > 12 || self.case != Case::Upper && !self.lower.ends_with("ii") {
            return None;
        }
        // Cyrillic texts often type the numerals with letters of their own that look the same.
        let latin = self.lower.replace('х', "x").replace('і', "i");
        let units = latin.trim_start_matches('x');
        let tens = latin.len() - units.len();
        let units = UNITS.iter().position(|unit| *unit == units)?;
        (tens < 4).then_some((10 * tens + units) as u32)
    }
}

impl Tokens {
    /// Splits a tidy text.
    pub fn split(text: &str, is_person: bool, lang: Lang) -> Self {
        let token = |span: Range<usize>| Token {
            attached: span.start > 0 && !text[..span.start].ends_with(' '),
            after_comma: text[..span.start].ends_with(", "),
            ..Token::new(without_clitics(&text[span], lang), lang)
        };
        let spans = spans(text, is_person);
        let mut words = Vec::<Token>::with_capacity(spans.len().min(MOST_WORDS));
        for word in spans.into_iter().map(token) {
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
                        && letter_named(&last.lower).is_none() =>
                {
                    last.lower.push_str(&word.lower);
                    last.roles = Roles::of(&last.lower, last.lang);
                }
                _ => words.push(word),
            }
        }
        Self { words, ..Self::default() }
    }

    /// Drops the words that `unwanted` picks, unless that would leave none.
    pub fn drop(&mut self, unwanted: impl Fn(usize, &Token) -> bool) {
        if self.words.iter().enumerate().any(|(at, word)| !unwanted(at, word)) {
            let mut positions = 0..;
            self.words.retain(|word| !positions.next().is_some_and(|at| unwanted(at, word)));
        }
    }
}

/// A word in lower case, and how many capitals and small letters it had. The commonest letters are
/// told without Unicode's tables.
pub fn lower_case(word: &str) -> (String, usize, usize) {
    let (mut lower, mut capitals, mut smalls) = (String::with_capacity(word.len()), 0, 0);
    for letter in word.chars() {
        let is_small = matches!(letter, 'a'..='z' | 'а'..='џ');
        let is_capital = matches!(letter, 'A'..='Z' | 'А'..='Я');
        if is_small || is_capital || matches!(letter, 'ء'..='ي') {
            lower.extend(char::from_u32(letter as u32 + 0x20 * u32::from(is_capital)));
            (capitals, smalls) =
                (capitals + usize::from(is_capital), smalls + usize::from(is_small));
        } else if letter.is_lowercase() {
            lower.push(letter);
            smalls += 1;
        } else {
            let count = |is_it: fn(char) -> bool| word.chars().filter(|&it| is_it(it)).count();
            return (word.to_lowercase(), count(char::is_uppercase), count(char::is_lowercase));
        }
    }
    (lower, capitals, smalls)
}

/// The words of running text, adapted to names: apostrophes and runs of Han characters or of kana
/// do not part them, while the start of digits, of Hangul or of a lost space does.
fn spans(text: &str, is_person: bool) -> SmallVec<[Range<usize>; 8]> {
    let mut spans = SmallVec::<[Range<usize>; 8]>::new();
    for word in words(text).take(6 * MOST_WORDS) {
        let mut start = word.start;
        if let Some(last) = spans.last() {
            let same_script =
                || Writing::of_word(&text[last.clone()]) == Writing::of_word(word.text);
            if &text[last.end..start] == "'" || last.end == start && same_script() {
                start = spans.pop().map_or(start, |last| last.start);
            }
        }
        let (mut previous, mut smalls) = (None::<char>, 0);
        for (at, letter) in word.text.char_indices() {
            let is_hangul = |letter: char| ('\u{ac00}'..='\u{d7af}').contains(&letter);
            let parts = previous.is_some_and(|previous| {
                letter.is_ascii_digit() && !previous.is_ascii_digit()
                    || is_hangul(letter) != is_hangul(previous)
                    || is_person && smalls > 3 && letter.is_uppercase()
            });
            if parts {
                spans.push(start..word.start + at);
                start = word.start + at;
            }
            (previous, smalls) = (Some(letter), if letter.is_lowercase() { smalls + 1 } else { 0 });
        }
        spans.push(start..word.span().end);
    }
    spans.truncate(3 * MOST_WORDS);
    spans
}

/// "l'Union" and "Moore's" lose their small part; "O'Neill" keeps it.
fn without_clitics(word: &str, lang: Lang) -> &str {
    let Some((before, after)) = word.split_once('\'') else { return word };
    // A French name keeps its "d'" in any language.
    let is_elided = matches!(before, "l" | "L" | "d")
        || Clitics::of(lang).elided.contains(before.to_lowercase().as_bytes()) && before.len() > 1;
    let is_ending = after.len() <= 3 && after.bytes().all(|letter| letter.is_ascii_lowercase());
    match (is_elided, is_ending) {
        (true, _) if !after.is_empty() => after,
        (_, true) if before.len() > 2 => before,
        _ => word,
    }
}
