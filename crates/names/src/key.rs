//! The light normal form of a name, cheap enough to take for every chain of every document.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::shared::hash_under;

use crate::inflection::hash_stems;

/// A name as written, less what never matters: quotes, vowel marks, odd spaces and letter shapes.
///
/// Letter case, hyphens and commas stay, for they tell acronyms, compounds and appositions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameKey {
    text: Box<str>,
    entity_type: EntityType,
    lang: Lang,
    implied: Implied,
    id: u64,
    stem_form: u64,
    spelling_id: u64,
}

/// What a document says of a name that the name itself leaves open.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Implied {
    #[default]
    Nothing,
    /// It is a woman's name, and not an inflection of a man's.
    Woman,
    /// It is the ministry, court, party or the like of the country with this number.
    Country(u8),
}

impl NameKey {
    pub fn new(text: &str, entity_type: &EntityType, lang: Lang) -> Self {
        let (text, entity_type): (Box<str>, _) = (tidy(text).into(), entity_type.clone());
        let (stem_form, implied) = (stem_form_of(&text, &entity_type, lang), Implied::Nothing);
        Self { text, entity_type, lang, implied, id: 0, stem_form, spelling_id: 0 }.identified()
    }

    pub(crate) fn implying(self, implied: Implied) -> Self {
        Self { implied, ..self }.identified()
    }

    fn identified(self) -> Self {
        let seed = seed_of(&self.entity_type, self.lang, self.implied);
        let id = xxh3_64_with_seed(&self.stem_form.to_le_bytes(), seed);
        Self { id, spelling_id: xxh3_64_with_seed(self.text.as_bytes(), seed), ..self }
    }

    /// A stable hash that the inflections of one name share, within a language.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// A stable hash of the whole key.
    pub fn spelling_id(&self) -> u64 {
        self.spelling_id
    }

    /// As [`Self::form`], but also whatever the accents and case endings.
    pub fn stem_form(&self) -> u64 {
        self.stem_form
    }

    /// A stable hash of the type and the letters, whatever the language, case and punctuation.
    pub fn form(&self) -> u64 {
        form_of(&self.text, &self.entity_type)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn entity_type(&self) -> &EntityType {
        &self.entity_type
    }

    pub fn lang(&self) -> Lang {
        self.lang
    }

    pub fn is_person(&self) -> bool {
        self.entity_type == EntityType::Person
    }

    pub fn implied(&self) -> Implied {
        self.implied
    }

    /// False for a name without a letter or digit, which says nothing of who is meant.
    pub fn is_readable(&self) -> bool {
        !self.text.is_empty()
    }
}

pub(crate) fn seed_of(entity_type: &EntityType, lang: Lang, implied: Implied) -> u64 {
    let implied = match implied {
        Implied::Nothing => 0,
        Implied::Woman => 1,
        Implied::Country(country) => u64::from(country) << 1,
    };
    hash_under(implied, lang.bytes()) ^ type_seed(entity_type)
}

pub(super) fn type_seed(entity_type: &EntityType) -> u64 {
    xxh3_64(entity_type.as_str().as_bytes())
}

/// The stem form of a text that is already tidy.
fn stem_form_of(tidy_text: &str, entity_type: &EntityType, lang: Lang) -> u64 {
    hash_stems(tidy_text, *entity_type == EntityType::Person, lang, type_seed(entity_type))
}

fn form_of(tidy_text: &str, entity_type: &EntityType) -> u64 {
    let mut bytes = SmallVec::<[u8; 96]>::new();
    for letter in tidy_text.chars() {
        match letter {
            ',' | '\'' => {}
            '-' => bytes.push(b' '),
            _ if letter.is_ascii() => bytes.push(letter.to_ascii_lowercase() as u8),
            'а'..='џ' => bytes.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            _ => {
                for lower in letter.to_lowercase() {
                    bytes.extend_from_slice(lower.encode_utf8(&mut [0; 4]).as_bytes());
                }
            }
        }
    }
    xxh3_64_with_seed(&bytes, type_seed(entity_type))
}

/// Words with one of ` `, `-`, `'` or `, ` between each two.
pub(super) fn tidy(text: &str) -> String {
    let is_plain = |word: &str| !word.is_empty() && word.chars().all(is_plain_letter);
    if text.split(' ').all(is_plain) {
        text.to_owned()
    } else if text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        join_words(text.chars(), text.len())
    } else {
        join_words(text.nfkc(), text.len())
    }
}

fn join_words(letters: impl Iterator<Item = char>, capacity: usize) -> String {
    let mut joined = String::with_capacity(capacity);
    let mut gap = "";
    for letter in letters {
        match (class_of(letter), gap) {
            (Class::Letter(letter), _) => {
                if !joined.is_empty() {
                    joined.push_str(gap);
                }
                joined.push(letter);
                gap = "";
            }
            (Class::Silent, _) | (Class::Gap(_), ", ") => {}
            (Class::Gap(next), "") | (Class::Gap(next @ ", "), _) => gap = next,
            (Class::Gap(_), _) => gap = " ",
        }
    }
    joined
}

/// The commonest letters and digits that are their own normal form, told without Unicode's tables.
pub(super) fn is_plain_letter(letter: char) -> bool {
    matches!(letter, 'a'..='z' | 'A'..='Z' | '0'..='9' | 'Ѐ'..='џ' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ı' | 'Ł'..='ň' | 'Ŋ'..='ž' | 'ئ'..='غ' | 'ف'..='ي')
}

enum Class {
    Letter(char),
    Gap(&'static str),
    Silent,
}

fn class_of(letter: char) -> Class {
    match letter {
        _ if is_plain_letter(letter) => Class::Letter(letter),
        ' ' => Class::Gap(" "),
        ',' | '،' | '(' | ';' | '、' => Class::Gap(", "),
        '-' | '‐' | '‑' | '–' | '־' | '=' | '¬' => Class::Gap("-"),
        '\'' | '’' | '‘' | '`' | 'ʼ' | 'ʻ' | '׳' => Class::Gap("'"),
        'أ' | 'إ' | 'آ' | 'ٱ' => Class::Letter('ا'),
        'ی' => Class::Letter('ي'),
        'ک' => Class::Letter('ك'),
        '٠'..='٩' => Class::Letter(char::from(b'0' + (letter as u32 - '٠' as u32) as u8)),
        '۰'..='۹' => Class::Letter(char::from(b'0' + (letter as u32 - '۰' as u32) as u8)),
        // Stress, Hebrew and Arabic vowel marks, tatweel, soft hyphens, marks of direction, and what
        // stands for a letter that was lost in decoding.
        '\u{300}'..='\u{36f}'
        | '\u{591}'..='\u{5c7}'
        | '\u{5f4}'
        | '\u{640}'
        | '\u{64b}'..='\u{65f}'
        | '\u{670}'
        | '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{feff}'
        | '\u{fffd}' => Class::Silent,
        _ if letter.is_alphanumeric() || unicode_normalization::char::is_combining_mark(letter) => {
            Class::Letter(letter)
        }
        _ => Class::Gap(" "),
    }
}
