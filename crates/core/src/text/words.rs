//! Splitting text into words.

use std::ops::Range;
use std::sync::LazyLock;

use unicode_normalization::char::is_combining_mark;

use super::script::Script;

/// A word, and where it stands in its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordSpan<'text> {
    /// The offset of its first byte.
    pub start: usize,
    pub text: &'text str,
}

impl WordSpan<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The runs of letters and digits, with their marks. Hyphens and apostrophes separate words.
///
/// Chinese and Japanese have no spaces: each Han character is a word, and so is each run of
/// hiragana or of katakana.
pub fn words(text: &str) -> impl Iterator<Item = WordSpan<'_>> + Clone {
    Words { text, position: 0, classes: &SHORT_CLASSES }
}

/// The byte ranges of the [`words`], and of every other character that is not a space.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let (mut words, mut position) = (words(text).peekable(), 0);
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start();
        let start = text.len() - rest.len();
        position = match words.next_if(|word| word.start == start) {
            Some(word) => word.span().end,
            None => start + rest.chars().next()?.len_utf8(),
        };
        Some(start..position)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Gap,
    /// Belongs to the word before it, but starts none.
    Mark,
    Spaced,
    Han,
    Hiragana,
    Katakana,
}

impl Class {
    fn of(letter: char) -> Self {
        match letter {
            '\u{4E00}'..='\u{9FFF}' => Self::Han,
            // The soft hyphen, and the joiners inside Persian and Indic words.
            '\u{AD}' | '\u{200C}' | '\u{200D}' => Self::Mark,
            _ if is_combining_mark(letter) => Self::Mark,
            // The commonest letters of three bytes are told without looking up their script.
            '\u{AC00}'..='\u{D7A3}' => Self::Spaced,
            ..'\u{2E80}' if letter.is_alphanumeric() => Self::Spaced,
            _ => match Script::of_char(letter) {
                Some(Script::Han) => Self::Han,
                Some(Script::Hiragana) => Self::Hiragana,
                Some(Script::Katakana) => Self::Katakana,
                Some(_) => Self::Spaced,
                None if letter.is_numeric() => Self::Spaced,
                None => Self::Gap,
            },
        }
    }
}

/// Characters of one or two bytes, which cover Latin, Greek, Cyrillic, Hebrew and Arabic.
type ShortClasses = [Class; 0x800];
static SHORT_CLASSES: LazyLock<ShortClasses> = LazyLock::new(|| {
    std::array::from_fn(|code| char::from_u32(code as u32).map_or(Class::Gap, Class::of))
});

#[derive(Clone)]
struct Words<'text> {
    text: &'text str,
    position: usize,
    classes: &'static ShortClasses,
}

impl Words<'_> {
    /// The class and byte length of the character at `position`.
    #[inline(always)]
    fn peek(&self) -> Option<(Class, usize)> {
        let bytes = self.text.as_bytes();
        let lead = usize::from(*bytes.get(self.position)?);
        if lead < 0x80 {
            Some((self.classes[lead], 1))
        } else if lead < 0xE0 {
            let code = (lead & 0x1F) << 6 | usize::from(bytes[self.position + 1] & 0x3F);
            Some((self.classes[code], 2))
        } else {
            let letter = self.text[self.position..].chars().next()?;
            Some((Class::of(letter), letter.len_utf8()))
        }
    }
}

impl<'text> Iterator for Words<'text> {
    type Item = WordSpan<'text>;

    #[inline]
    fn next(&mut self) -> Option<WordSpan<'text>> {
        let (start, class) = loop {
            let (class, length) = self.peek()?;
            self.position += length;
            if !matches!(class, Class::Gap | Class::Mark) {
                break (self.position - length, class);
            }
        };
        let going_on = if class == Class::Han { Class::Mark } else { class };
        while let Some((next, length)) = self.peek()
            && (next == going_on || next == Class::Mark)
        {
            self.position += length;
        }
        Some(WordSpan { start, text: &self.text[start..self.position] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        words(text).map(|word| &text[word.span()]).collect()
    }

    #[test]
    fn punctuation_separates_words_and_marks_do_not() {
        assert_eq!(split("l'été, «Ελλάδα»—42km"), ["l", "été", "Ελλάδα", "42km"]);
        assert_eq!(split("قَالَ الوزير، नमस्ते।"), ["قَالَ", "الوزير", "नमस्ते"]);
        assert_eq!(split("Cafe\u{301} \u{301}"), ["Cafe\u{301}"]);
    }

    #[test]
    fn each_punctuation_mark_is_a_token() {
        let text = " «Oui», dit-il… ";
        let tokens: Vec<_> = tokens(text).map(|span| &text[span]).collect();
        assert_eq!(tokens, ["«", "Oui", "»", ",", "dit", "-", "il", "…"]);
    }

    #[test]
    fn han_is_split_by_character_and_kana_by_run() {
        assert_eq!(
            split("東京のコーヒー・カップ3個"),
            ["東", "京", "の", "コーヒー", "カップ", "3", "個"]
        );
    }
}
