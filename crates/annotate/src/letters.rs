//! Each character's class, and the plain letter that stands for it in the tagger's tables.
//!
//! The folding is coarser than that of context words on purpose: a name listed in Russian should
//! be found in its Ukrainian or Bulgarian spelling.

use std::sync::LazyLock;

use unicode_normalization::char::{decompose_canonical, is_combining_mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Lower,
    Upper,
    Uncased,
    Digit,
    /// Vowel marks, accents and invisible characters, which belong to the word they are in.
    Silent,
    Space,
    Newline,
    Mark,
}

impl Class {
    pub fn is_in_word(self) -> bool {
        matches!(self, Self::Lower | Self::Upper | Self::Uncased | Self::Digit)
    }
}

#[derive(Clone, Copy)]
pub struct Letter {
    pub folded: char,
    pub class: Class,
}

/// The folding of a letter that is left out.
pub const DROPPED: char = '\0';

/// Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic.
static COMMON: LazyLock<Vec<Letter>> = LazyLock::new(|| ('\0'..'\u{700}').map(work_out).collect());

#[inline]
pub fn classify(character: char) -> Letter {
    COMMON.get(character as usize).copied().unwrap_or_else(|| work_out(character))
}

fn work_out(character: char) -> Letter {
    let class = match character {
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Class::Newline,
        '\u{ad}' | '\u{640}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' => Class::Silent,
        '\u{2060}'..='\u{2069}' | '\u{feff}' | 'ʼ' => Class::Silent,
        _ if character.is_whitespace() || character.is_control() => Class::Space,
        _ if is_combining_mark(character) => Class::Silent,
        _ if character.is_lowercase() => Class::Lower,
        _ if character.is_uppercase() => Class::Upper,
        _ if character.is_numeric() => Class::Digit,
        _ if character.is_alphabetic() => Class::Uncased,
        _ => Class::Mark,
    };
    Letter { folded: fold(character, class), class }
}

fn fold(character: char, class: Class) -> char {
    let mut base = character.to_lowercase().next().unwrap_or(character);
    if matches!(class, Class::Lower | Class::Upper) {
        let mut first = None;
        decompose_canonical(base, |part| first = first.or(Some(part)));
        base = first.unwrap_or(base);
    }
    match base {
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        'ø' => 'o',
        'ß' => 's',
        'ς' => 'σ',
        'і' | 'ы' => 'и',
        'э' | 'є' => 'е',
        'ґ' => 'г',
        'ь' | 'ъ' => DROPPED,
        'أ' | 'إ' | 'آ' | 'ٱ' => 'ا',
        'ى' | 'ی' => 'ي',
        'ک' => 'ك',
        'پ' => 'ب',
        'ڤ' => 'ف',
        '\'' | '`' | '‘' | '’' | '‚' | '“' | '”' | '„' | '«' | '»' | '‹' | '›' => {
            '"'
        }
        '‐' | '‑' | '–' | '—' | '―' | '−' => '-',
        '،' => ',',
        '؛' => ';',
        '؟' => '?',
        '…' => '.',
        '[' => '(',
        ']' => ')',
        other => other,
    }
}

/// A quick hash of folded letters. Models depend on it.
#[inline]
pub fn hash(letters: &[char]) -> u64 {
    letters.iter().fold(0x243f_6a88_85a3_08d3, |hash, &letter| mix(hash, u64::from(letter)))
}

/// Adds one more value to a hash.
#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash.rotate_left(23) ^ value) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Whether a folded Latin, Cyrillic or Greek letter is a vowel.
pub fn is_vowel(letter: char) -> bool {
    matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u' | 'y')
        || matches!(letter, 'а' | 'е' | 'и' | 'о' | 'у' | 'ю' | 'я')
        || matches!(letter, 'α' | 'ε' | 'η' | 'ι' | 'ο' | 'υ' | 'ω')
}

/// The folded letters and digits of a short text.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    let kept = |letter: &Letter| letter.class.is_in_word() && letter.folded != DROPPED;
    text.chars().map(classify).filter(kept).map(|letter| letter.folded)
}
