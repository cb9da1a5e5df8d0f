//! One orthography for all scripts: 31 sounds, as the ASCII bytes from `a` up.
//!
//! The mapping is rough on purpose. What a sound of one script may stand for in another is learnt.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use coreflow_core::text::Script;

pub const SH: u8 = b'{';
pub const CH: u8 = b'|';
pub const ZH: u8 = b'}';
pub const KH: u8 = b'~';
/// A `c` before `e`, `i` or `y`.
pub const SOFT_C: u8 = 0x7f;
pub const LONGEST_WORD: usize = 30;

pub type Sounds = SmallVec<[u8; 32]>;

/// A script with letter correspondences of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Writing {
    Latin,
    Cyrillic,
    Greek,
    Arabic,
    Hebrew,
    Han,
    Kana,
    Hangul,
    Other,
}

impl Writing {
    pub const COUNT: usize = Self::Other as usize + 1;

    pub fn of_char(letter: char) -> Self {
        match Script::of_char(letter) {
            Some(Script::Latin) | None => Self::Latin,
            Some(Script::Cyrillic) => Self::Cyrillic,
            Some(Script::Greek) => Self::Greek,
            Some(Script::Arabic) => Self::Arabic,
            Some(Script::Hebrew) => Self::Hebrew,
            Some(Script::Han) => Self::Han,
            Some(Script::Hiragana | Script::Katakana) => Self::Kana,
            Some(Script::Hangul) => Self::Hangul,
            Some(_) => Self::Other,
        }
    }

    pub fn of_word(word: &str) -> Self {
        word.chars().next().map_or(Self::Latin, Self::of_char)
    }
}

/// The sounds of a word in lower case, with none twice in a row. Arabic writes a doubled
/// sound once, so there two are two.
pub fn sounds_of(word: &str) -> Sounds {
    let writing = Writing::of_word(word);
    let spoken = word.starts_with(is_thai).then(|| thai_as_spoken(word));
    let word = spoken.as_deref().unwrap_or(word);
    let mut letters = SmallVec::<[u8; 64]>::new();
    for letter in word.chars().take(2 * LONGEST_WORD) {
        if letter.is_ascii_lowercase() {
            letters.push(letter as u8);
        } else {
            let roman = romanise(letter).bytes().filter(u8::is_ascii_alphabetic);
            letters.extend(roman.map(|letter| letter.to_ascii_lowercase()));
        }
    }
    let mut sounds = Sounds::new();
    let mut rest = &letters[..];
    while !rest.is_empty() && sounds.len() < LONGEST_WORD {
        let (sound, length) = match rest {
            [b's', b'h', b'c', b'h', ..] | [b's', b'z', b'c', b'z', ..] => (SH, 4),
            [b't', b's', b'c', b'h', ..] => (CH, 4),
            [b's', b'c', b'h', ..] => (SH, 3),
            [b't', b'c', b'h', ..] => (CH, 3),
            [b'd', b'z', b'h', ..] => (ZH, 3),
            [b's', b'h', ..] => (SH, 2),
            [b's', b'z', ..] if writing == Writing::Latin => (SH, 2),
            [b'c', b'h' | b'z', ..] => (CH, 2),
            [b'z', b'h', ..] => (ZH, 2),
            [b'k', b'h', ..] => (KH, 2),
            [b'p', b'h', ..] => (b'f', 2),
            [b'c', b'k', ..] => (b'k', 2),
            [b'c', ..] if sounds[..] == *b"m" => (b'k', 1),
            [b'c', b'e' | b'i' | b'y', ..] => (SOFT_C, 1),
            [b'x', ..] if writing == Writing::Han => (SH, 1),
            [b'q', ..] if writing == Writing::Han => (CH, 1),
            _ => (rest[0], 1),
        };
        if writing == Writing::Arabic || sounds.last() != Some(&sound) {
            sounds.push(sound);
        }
        rest = &rest[length..];
    }
    sounds
}

/// The Latin letter that stands for a letter in an acronym, from 1 to 26; 0 if there is none.
pub fn initial_of(letter: char) -> u8 {
    match romanise(letter).bytes().find(u8::is_ascii_alphabetic).map(|roman| roman | 0x20) {
        Some(b'w') => b'v' & 31,
        roman => roman.unwrap_or(0) & 31,
    }
}

pub fn romanise(letter: char) -> &'static str {
    match letter {
        'š' | 'ş' | 'ș' | 'ś' | 'щ' | 'ش' | 'ש' => "sh",
        'č' | 'ć' | 'چ' => "ch",
        'ž' | 'ż' | 'ژ' => "zh",
        'ț' | 'ţ' | 'צ' | 'ץ' => "ts",
        'ç' | 'ص' => "s",
        'я' => "ia",
        'ю' => "iu",
        'й' | 'ї' | 'і' | 'ы' | 'ي' | 'ئ' | 'י' | 'η' | 'ή' => "i",
        // Arabic and Hebrew have no letter for `e`, which leaves it free for ayin.
        'є' | 'э' | 'ё' | 'ع' | 'ע' => "e",
        'ъ' | 'ا' | 'ى' | 'ة' | 'א' => "a",
        'و' | 'ؤ' | 'ו' => "u",
        'ح' | 'ه' | 'ה' => "h",
        'خ' | 'ח' | 'χ' => "kh",
        'ث' => "th",
        'ذ' => "dh",
        'ض' => "d",
        'ط' => "t",
        'ظ' => "z",
        'غ' => "g",
        'ב' => "b",
        'כ' | 'ך' => "k",
        'פ' => "p",
        'พ' | 'ภ' | 'ผ' => "p",
        'ท' | 'ธ' | 'ถ' | 'ฐ' | 'ฑ' => "t",
        'ค' | 'ข' | 'ฆ' => "k",
        'จ' => "j",
        'ว' => "v",
        'ไ' | 'ใ' => "ai",
        'อ' => "o",
        'ь' | 'ء' | 'ー' | 'ッ' => "",
        _ => any_ascii::any_ascii_char(letter),
    }
}

/// The consonant classes that a sound may have, the likelier first; 0 is none.
pub fn classes(sound: u8, next: u8, writing: Writing) -> [u8; 2] {
    const P: u8 = 2;
    const T: u8 = 3;
    const K: u8 = 4;
    const S: u8 = 5;
    const L: u8 = 6;
    const M: u8 = 7;
    const N: u8 = 8;
    let latin = writing == Writing::Latin;
    match (sound, next) {
        (b'b' | b'p' | b'f', _) => [P, P],
        (b'v', _) => [P, 0],
        (b'w', _) => [0, P],
        (b't' | b'd', b's' | b'z' | b'j') => [0, 0],
        (b't', SH) => [0, 0],
        (b't' | b'd', _) => [T, T],
        (b'g', b'e' | b'i' | b'y') if latin => [K, S],
        (b'g', _) if writing == Writing::Cyrillic => [K, 0],
        // Chinese has no syllable that ends in m, and writes ng or n for it.
        (b'g', _) if writing == Writing::Han && !b"aeiou".contains(&next) => [K, 0],
        (b'n', b'g') if writing == Writing::Han => [N, M],
        (b'n', b'b' | b'p') if matches!(writing, Writing::Han | Writing::Kana) => [M, N],
        (b'g', b'h') if latin => [K, 0],
        (b'k' | b'q' | b'g' | b'x', _) => [K, K],
        (b'c', _) => [K, S],
        (KH, _) => [K, 0],
        (CH, _) => [S, K],
        (b'j', _) if latin => [S, 0],
        (b'j', _) => [S, K],
        (b's' | b'z' | SH | ZH | SOFT_C, _) => [S, S],
        (b'l' | b'r', _) => [L, L],
        (b'm', _) => [M, M],
        (b'n', _) => [N, N],
        _ => [0, 0],
    }
}

/// Finer than [`classes`]: from 1 to 15, for the consonants that most scripts keep apart.
pub fn consonant(sound: u8) -> Option<u8> {
    const KINDS: [&[u8]; 12] = [
        b"bp",
        b"fv",
        b"t",
        b"d",
        b"kqcx",
        &[b'g', KH],
        &[b's', SOFT_C, SH, CH],
        &[b'z', ZH],
        b"l",
        b"r",
        b"m",
        b"n",
    ];
    KINDS.iter().position(|kind| kind.contains(&sound)).map(|kind| kind as u8 + 1)
}

/// The first four consonant classes, a nibble each from the top, by one of the two `reading`s.
/// A word that starts with none starts with 1.
pub fn skeleton(sounds: &[u8], writing: Writing, reading: usize) -> u16 {
    let (mut skeleton, mut length, mut last) = (0, 0, 0);
    let mut push = |class: u8| {
        if class != 0 && class != last && length < 4 {
            skeleton |= u16::from(class) << (12 - 4 * length);
            length += 1;
        }
        // Where vowels are not written, two consonants of a class cannot be told from one.
        last = if class == 0 { last } else { class };
    };
    for (position, &sound) in sounds.iter().enumerate() {
        let next = sounds.get(position + 1).copied().unwrap_or(0);
        let class = classes(sound, next, writing)[reading];
        push(if class == 0 && position == 0 && !b"td".contains(&sound) { 1 } else { class });
        if sound == b'x' {
            push(classes(b's', next, writing)[0]);
        }
    }
    skeleton
}

/// Sounds as readable letters.
pub fn spell(sounds: &[u8]) -> String {
    let letter = |&sound| match sound {
        SH => 'š',
        CH => 'č',
        ZH => 'ž',
        KH => 'ḫ',
        SOFT_C => 'c',
        _ => char::from(sound),
    };
    sounds.iter().map(letter).collect()
}

pub fn is_thai(letter: char) -> bool {
    ('\u{e01}'..='\u{e5b}').contains(&letter)
}

/// Thai letters in the order of their sounds: some vowels are written before their consonant.
fn thai_as_spoken(word: &str) -> String {
    let mut letters: Vec<_> = word.chars().collect();
    let mut at = 0;
    while at + 1 < letters.len() {
        if ('เ'..='ไ').contains(&letters[at]) {
            let cluster = letters.get(at + 2).is_some_and(|next| "รล".contains(*next))
                && "กขคปพฟบดตท".contains(letters[at + 1]);
            let end = at + 1 + usize::from(cluster);
            letters[at..=end].rotate_left(1);
            at = end;
        }
        at += 1;
    }
    letters.into_iter().collect()
}
