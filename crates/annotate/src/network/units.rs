//! Text as the network reads it. Models depend on this, and `models/tagger/units.py` does the same.
//!
//! A unit is a word or a mark; in scripts without spaces a subword; in Chinese characters and Hangul
//! a character, since a subword there may run over the end of a name.

use std::ops::Range;

use coreflow_core::shared::hash_under;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, is_combining_mark};

use super::vocabulary::{Facts, SPACE, Vocabulary};
use crate::letters::{self, Class};
use crate::wrapping::WrappedLines;

/// The order is that of the network's flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Mark,
    /// A hyphen or the like between two words, without spaces. It is empty where they are glued together.
    JoiningMark,
    LineBreak,
    /// Stands for what is not read: a web address, or words far from any name.
    Gap,
    Subword,
    Character,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// Marks and numbers.
    None,
    Lower,
    /// It has a capital somewhere.
    Capital,
    /// Its script has no capitals.
    Uncased,
}

#[derive(Clone, Debug)]
pub struct Unit {
    /// Bytes of the text.
    pub span: Range<usize>,
    pub kind: Kind,
    pub case: Case,
    /// Units with one key look the same to the network.
    pub key: u64,
    /// The subword that it is or is in, as bytes of `Units::subwords`.
    subword: Range<u32>,
    /// Which character of that subword it is.
    pub index: u8,
}

impl Unit {
    pub const GAP: Self = Self::without_text(Kind::Gap, 0);

    const fn without_text(kind: Kind, at: usize) -> Self {
        Self { span: at..at, kind, case: Case::None, key: kind as u64, subword: 0..0, index: 0 }
    }

    pub fn may_be_name(&self) -> bool {
        matches!(self.case, Case::Capital | Case::Uncased)
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Subword | Kind::Character)
    }
}

/// A text's units. The first and the last are line breaks.
pub struct Units<'a> {
    pub text: &'a str,
    pub list: Vec<Unit>,
    subwords: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// Arabic and Hebrew, whose prefixes are also put on Latin names.
    Abjad,
    /// Without spaces between words, or in Korean between a name and its particle.
    Dense,
    Other,
}

#[inline]
fn writing(letter: char) -> Writing {
    match u32::from(letter) {
        ..0x590 => Writing::Other,
        0x590..=0x8FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC => Writing::Abjad,
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1100..=0x11FF | 0x1780..=0x17FF => Writing::Dense,
        0x3005..=0x9FFF | 0xAC00..=0xD7FF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => Writing::Dense,
        _ => Writing::Other,
    }
}

impl<'a> Units<'a> {
    pub fn new(text: &'a str, vocabulary: &Vocabulary) -> Self {
        let list = Vec::with_capacity(text.len() / 4 + 2);
        let mut units = Self { text, list, subwords: String::new() };
        let wrapped = WrappedLines::of(text);
        units.break_line(0);
        let mut start = 0;
        while let Some(first) = text[start..].chars().next() {
            let next = start + first.len_utf8();
            start = match letters::classify(first).class {
                Class::Space | Class::Silent => next,
                Class::Newline => {
                    if !wrapped.goes_on_after(start) {
                        units.break_line(start);
                    }
                    next
                }
                Class::Mark => units.add_mark(start..next, first),
                _ => units.add_word(start, writing(first), vocabulary),
            };
        }
        units.break_line(text.len());
        units
    }

    pub fn text_of(&self, unit: &Unit) -> &'a str {
        &self.text[unit.span.clone()]
    }

    pub fn subword_of(&self, unit: &Unit) -> &str {
        &self.subwords[unit.subword.start as usize..unit.subword.end as usize]
    }

    /// The plain form of the unit at `place`, if it is a mark.
    pub fn mark(&self, place: usize) -> Option<char> {
        let is_mark = |unit: &&Unit| matches!(unit.kind, Kind::Mark | Kind::JoiningMark);
        self.text_of(self.list.get(place).filter(is_mark)?).chars().next().map(plain_mark)
    }

    fn break_line(&mut self, at: usize) {
        if self.list.last().is_none_or(|last| last.kind != Kind::LineBreak) {
            self.list.push(Unit::without_text(Kind::LineBreak, at));
        }
    }

    /// Returns the unit's end.
    fn add(&mut self, span: Range<usize>, kind: Kind, case: Case) -> usize {
        let (key, end) = (key(&self.text[span.clone()], kind as u64), span.end);
        self.list.push(Unit { span, kind, case, key, subword: 0..0, index: 0 });
        end
    }

    fn add_mark(&mut self, span: Range<usize>, mark: char) -> usize {
        // An accent may be typed after its letter.
        let is_letter =
            |last: char| last.is_alphanumeric() || matches!(last, '\u{300}'..='\u{36f}');
        let joins = self.text[span.end..].starts_with(char::is_alphanumeric)
            && self.text[..span.start].ends_with(is_letter)
            && matches!(plain_mark(mark), '-' | '\'' | '"' | '.' | '/' | '&');
        self.add(span, if joins { Kind::JoiningMark } else { Kind::Mark }, Case::None)
    }

    fn add_word(&mut self, start: usize, script: Writing, vocabulary: &Vocabulary) -> usize {
        let rest = &self.text[start..];
        let (mut length, mut classes) = (0, 0_u8);
        for (offset, letter) in rest.char_indices() {
            let class = letters::classify(letter).class;
            if class.is_in_word() && writing(letter) == script {
                classes |= 1 << class as u8;
            } else if class != Class::Silent {
                break;
            } else if is_invisible(letter) {
                continue;
            }
            length = offset + letter.len_utf8();
        }
        let has = |class: Class| classes >> class as u8 & 1 == 1;
        if script == Writing::Dense {
            self.add_dense(start..start + length, vocabulary);
            return start + length;
        }
        if let Some(length) = address_length(rest, length) {
            self.list.push(Unit { span: start..start + length, ..Unit::GAP });
            return start + length;
        }
        let case = match (has(Class::Upper), has(Class::Lower), has(Class::Uncased)) {
            (true, ..) => Case::Capital,
            (_, true, _) => Case::Lower,
            (.., true) => Case::Uncased,
            _ => Case::None,
        };
        let word = &rest[..length];
        let is_unknown =
            |_: &usize| vocabulary.facts(&normalise(word).to_lowercase()) == Facts::default();
        if let Some(seam) = (case == Case::Capital).then(|| seam(word)).flatten().filter(is_unknown)
        {
            let case = if word[..seam].contains(char::is_uppercase) { case } else { Case::Lower };
            let end = self.add(start..start + seam, Kind::Word, case);
            return self.add(end..end, Kind::JoiningMark, Case::None);
        }
        self.add(start..start + length, Kind::Word, case)
    }

    fn add_dense(&mut self, span: Range<usize>, vocabulary: &Vocabulary) {
        let before = self.text[..span.start].chars().next_back();
        let mut run = String::from_iter(before.is_none_or(char::is_whitespace).then_some(SPACE));
        // Where each character of the run starts in the text, once composed.
        let mut starts = Vec::new();
        for (offset, letter) in self.text[span.clone()].char_indices() {
            if let Some(composed) = run.chars().next_back().and_then(|last| compose(last, letter)) {
                run.pop();
                run.push(composed);
            } else if !is_invisible(letter) {
                run.push(letter);
                starts.push(span.start + offset);
            }
        }
        starts.push(span.end);
        let (stored, mut start, mut place) = (self.subwords.len(), 0, 0);
        self.subwords.push_str(&run);
        for end in vocabulary.segment(&run).subwords.iter().map(|subword| subword.end) {
            let bare = run[start..end].trim_start_matches(SPACE);
            let count = bare.chars().count();
            let by_character = bare.starts_with(|first| ('\u{3400}'..='\u{d7ff}').contains(&first));
            let (kind, step) =
                if by_character { (Kind::Character, 1) } else { (Kind::Subword, count) };
            if count == 0 {
                continue;
            }
            self.list.extend((0..count / step).map(|index| Unit {
                span: starts[place + index]..starts[place + index + step],
                kind,
                case: Case::Uncased,
                key: key(&run[start..end], kind as u64 + index as u64),
                subword: (stored + start) as u32..(stored + end) as u32,
                index: index as u8,
            }));
            (start, place) = (end, place + count);
        }
    }
}

#[inline]
fn key(text: &str, kind: u64) -> u64 {
    hash_under(kind, text.as_bytes())
}

/// The key that a word would have.
pub fn word_key(word: &str) -> u64 {
    key(word, Kind::Word as u64)
}

/// Where a lost space or line break may have glued two words together: "VeldanovThe".
fn seam(word: &str) -> Option<usize> {
    const SHORTEST_END: usize = 4;
    let mut in_lower_case = 0;
    let starts_word = |&(offset, letter): &(usize, char)| {
        let before = in_lower_case;
        in_lower_case = if letter.is_lowercase() { before + 1 } else { 0 };
        before >= SHORTEST_END
            && letter.is_uppercase()
            && word[offset + letter.len_utf8()..].starts_with(char::is_lowercase)
    };
    word.char_indices().find(starts_word).map(|(offset, _)| offset)
}

/// The length of the web or mail address that starts the text, whose first word has `word` bytes.
fn address_length(text: &str, word: usize) -> Option<usize> {
    const LONGEST_MAILBOX: usize = 64;
    let (first, rest) = text.split_at(word);
    let is_address = match rest.as_bytes() {
        [b':', b'/', b'/', ..] => first.is_ascii(),
        [b'.', ..] if first == "www" => true,
        [b'.' | b'_' | b'@', next, ..] if next.is_ascii_alphanumeric() => rest
            .bytes()
            .take(LONGEST_MAILBOX)
            .take_while(u8::is_ascii_graphic)
            .any(|byte| byte == b'@'),
        _ => false,
    };
    is_address.then(|| word + rest.bytes().take_while(u8::is_ascii_graphic).count())
}

fn is_invisible(letter: char) -> bool {
    letters::classify(letter).class == Class::Silent && !is_combining_mark(letter) && letter != 'ʼ'
}

pub fn plain_mark(mark: char) -> char {
    match mark {
        _ if mark.is_ascii() && mark != '`' => mark,
        '“' | '”' | '„' | '‟' | '״' => '"',
        '‘' | '’' | '‚' | '`' | '´' | '׳' => '\'',
        '‐' | '‑' | '־' | '–' | '―' | '−' => '-',
        '،' => ',',
        '؛' => ';',
        '؟' => '?',
        '・' | '•' => '·',
        _ => mark.nfkc().next().unwrap_or(mark),
    }
}

/// Composed, without invisible characters, and without the vowel marks of Arabic and Hebrew.
pub fn normalise(word: &str) -> String {
    const MOST_LETTERS: usize = 24;
    let plain = |letter| match letter {
        '\0'..'\u{ad}' => Some(letter),
        'أ' | 'إ' | 'آ' | 'ٱ' => Some('ا'),
        '\u{200c}' => Some(SPACE),
        '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{670}' => None,
        _ => (!is_invisible(letter)).then_some(letter),
    };
    // Composing is slow, and changes none of these Latin, Cyrillic and Arabic letters.
    let is_composed =
        |letter| matches!(letter, '0'..='z' | 'À'..='ı' | 'Ł'..='ž' | 'Ѐ'..='џ' | 'ء'..='ي');
    if word.chars().all(is_composed) {
        word.chars().filter_map(plain).take(MOST_LETTERS).collect()
    } else {
        word.chars().take(4 * MOST_LETTERS).nfkc().filter_map(plain).take(MOST_LETTERS).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A unit that took another's cached vector would be tagged by what its thread had read before.
    #[test]
    fn neighbouring_characters_of_neighbouring_kinds_have_different_keys() {
        let of_letter = |letter: char| (0..8).map(move |kind| key(&letter.to_string(), kind));
        let keys: hashbrown::HashSet<_> = ('‐'..='‟').flat_map(of_letter).collect();
        assert_eq!(keys.len(), 16 * 8);
    }
}
