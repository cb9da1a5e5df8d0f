//! What the tagger knows of words beyond its labelled text: dictionaries, counts and name lists.

use super::tables::Facts;
use crate::inflection::{Endings, LONGEST_ENDING};
use crate::letters::{self, is_vowel, mix};
use coreflow_core::document::Lang;

/// A class of meaning that is the same in every language. Those after `IN` have no names here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sense(pub u8);

impl Sense {
    pub const NONE: Self = Self(0);
    /// "ministry", "party"
    pub const BODY: Self = Self(1);
    /// "river", "county"
    pub const PLACE: Self = Self(2);
    /// "president", "Mrs"
    pub const TITLE: Self = Self(3);
    /// "Danish", "Buddhist"
    pub const PEOPLE: Self = Self(4);
    /// "van", "bin"
    pub const PARTICLE: Self = Self(5);
    /// "company", "newspaper"
    pub const FIRM: Self = Self(6);
    /// "in", "near"
    pub const IN: Self = Self(7);
}

/// A word as an ordinary word.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub sense: Sense,
    /// From 0, never seen in lower case, to 5.
    pub frequency: u8,
    pub in_dictionary: bool,
}

impl Usage {
    fn unpack(bits: u16) -> Self {
        let [low, sense] = bits.to_le_bytes();
        Self { sense: Sense(sense), frequency: low >> 1, in_dictionary: low & 1 == 1 }
    }

    /// How ordinary the word is, from 0 to 3.
    pub fn plainness(self) -> u8 {
        self.frequency / 2 + u8::from(self.in_dictionary || matches!(self.frequency, 1 | 5))
    }
}

/// A word in the name lists: how strongly, from 0 to 3, it is each kind of name.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Listing {
    pub given: u8,
    pub surname: u8,
    pub place: u8,
    pub body: u8,
    /// Whether it was found only without its ending.
    pub inflected: bool,
}

impl Listing {
    pub fn pack(self) -> u16 {
        let levels = self.given | self.surname << 2 | self.place << 4 | self.body << 6;
        u16::from_le_bytes([levels, u8::from(self.inflected)])
    }

    fn unpack(bits: u16) -> Self {
        let level = |shift: u16| (bits >> shift & 3) as u8;
        Self {
            given: level(0),
            surname: level(2),
            place: level(4),
            body: level(6),
            inflected: false,
        }
    }

    pub fn strength(self) -> u8 {
        self.given.max(self.surname).max(self.place).max(self.body)
    }

    /// The strongest kind and its strength, as one small number.
    pub fn summary(self) -> u8 {
        let levels = [self.body, self.surname, self.given, self.place];
        (0..).zip(levels).map(|(kind, level)| level << 2 | kind).max().unwrap_or(0)
    }
}

/// How much a well-known word is like each `Kind` of name, from 1 to 10; all 0 for other words.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hint(pub [u8; 3]);

impl Hint {
    fn unpack(bits: u16) -> Self {
        Self([8, 4, 0].map(|shift| (bits >> shift & 15) as u8))
    }

    /// The likeliest kind and roughly how likely, as one small number.
    pub fn summary(self) -> u8 {
        let (level, kind) = self.0.into_iter().zip(0..).max().unwrap_or_default();
        match level {
            0 => 0,
            1..=3 => 1,
            4..=5 => 4 | kind,
            6..=7 => 8 | kind,
            _ => 12 | kind,
        }
    }
}

/// The parts of the table.
#[derive(Clone, Copy)]
pub enum Shelf {
    Word(Lang),
    WordStem(Lang),
    Name,
    NameStem,
    /// Names of several words, and their beginnings.
    Phrase,
    /// Three letters, and how much likelier they are in a name than in a word.
    Trigram,
    Hint,
    /// Hints for words in capitals.
    AcronymHint,
}

/// A phrase's bit that says a longer one begins with it. The lower bits stand for `Kind`s.
pub const PHRASE_GOES_ON: u16 = 1 << 3;

pub fn lang_number(lang: Lang) -> u64 {
    lang.as_str().bytes().fold(0, |number, letter| number << 8 | u64::from(letter))
}

impl Shelf {
    pub fn salt(self) -> u64 {
        match self {
            Self::Word(lang) => lang_number(lang) << 8,
            Self::WordStem(lang) => lang_number(lang) << 8 | 1,
            Self::Name => 2,
            Self::NameStem => 3,
            Self::Phrase => 4,
            Self::Trigram => 5,
            Self::Hint => 6,
            Self::AcronymHint => 7,
        }
    }

    pub fn key(self, letters: &[char]) -> u64 {
        mix(letters::hash(letters), self.salt())
    }
}

/// A word without its last vowels, of which at least three letters stay.
pub fn stem(letters: &[char]) -> &[char] {
    let vowels = letters.iter().rev().take_while(|&&letter| is_vowel(letter)).count();
    &letters[..(letters.len() - vowels).max(3).min(letters.len())]
}

/// A hash that the inflected forms of a word mostly share.
pub fn rough_hash(letters: &[char]) -> u64 {
    letters::hash(stem(&letters[..letters.len().min(6)]))
}

pub fn trigrams(letters: &[char]) -> impl Iterator<Item = u64> {
    let at = |index: usize| letters.get(index).copied().unwrap_or(' ');
    (0..letters.len()).map(move |index| {
        Shelf::Trigram.key(&[at(index.wrapping_sub(1)), at(index), at(index + 1)])
    })
}

/// The table, as seen from one language.
#[derive(Clone, Copy)]
pub struct Lexicon<'a> {
    facts: Facts<'a>,
    word_salt: u64,
    stem_salt: u64,
    endings: &'static Endings,
}

impl<'a> Lexicon<'a> {
    /// The words are those of `vocabulary`, and the endings those of `lang`.
    pub fn new(facts: Facts<'a>, vocabulary: Lang, lang: Lang) -> Self {
        let (word_salt, stem_salt) =
            (Shelf::Word(vocabulary).salt(), Shelf::WordStem(vocabulary).salt());
        Self { facts, word_salt, stem_salt, endings: Endings::of(lang) }
    }

    fn fact(&self, key: u64) -> Option<u16> {
        self.facts.get(key).map(u16::from_le_bytes)
    }

    /// The word with this hash, exactly.
    pub fn word(&self, hash: u64) -> Option<Usage> {
        self.fact(mix(hash, self.word_salt)).map(Usage::unpack)
    }

    /// The dictionary word that this is a form of, by the longest stem that fits.
    pub fn word_by_stem(&self, letters: &[char]) -> Option<Usage> {
        let shortest =
            letters.len().saturating_sub(LONGEST_ENDING).max(letters.len() / 2 + 1).max(3);
        let by_stem = |length| self.fact(mix(letters::hash(&letters[..length]), self.stem_salt));
        (shortest..=stem(letters).len()).rev().find_map(by_stem).map(Usage::unpack)
    }

    /// The kind of body that a compound ends in, as "Hafenbank" does.
    pub fn compound(&self, letters: &[char]) -> Option<Usage> {
        let heads = (4..=6).filter_map(|first| letters.get(first..)).filter(|head| head.len() >= 4);
        let mut usages = heads.filter_map(|head| self.word_by_stem(head));
        usages
            .any(|usage| usage.sense == Sense::BODY)
            .then(|| Usage { sense: Sense::BODY, ..Usage::default() })
    }

    pub fn listing(&self, letters: &[char], hash: u64) -> Listing {
        let exact = self.fact(mix(hash, Shelf::Name.salt())).map(Listing::unpack);
        let mut best = exact.unwrap_or_default();
        for length in (letters.len().saturating_sub(LONGEST_ENDING).max(3)..letters.len()).rev() {
            // A rare name may be spelt like a form of a famous one.
            if best.strength() < 2 && self.endings.has(&letters[length..]) {
                let bare = &letters[..length];
                for key in [Shelf::Name.key(bare), Shelf::NameStem.key(stem(bare))] {
                    let found = self.fact(key).map(Listing::unpack);
                    if let Some(found) = found.filter(|found| found.strength() > best.strength()) {
                        best = Listing { inflected: true, ..found };
                    }
                }
            }
        }
        best
    }

    pub fn hint(&self, letters: &[char], hash: u64, in_capitals: bool) -> Hint {
        let on = |shelf: Shelf| self.fact(mix(hash, shelf.salt()));
        let as_acronym = in_capitals.then(|| on(Shelf::AcronymHint)).flatten();
        let as_inflected = || {
            let lengths = letters.len().saturating_sub(LONGEST_ENDING).max(5)..letters.len();
            let mut lengths = lengths.rev().filter(|&length| self.endings.has(&letters[length..]));
            lengths.find_map(|length| {
                let bare = letters::hash(&letters[..length]);
                // The ending may have taken the place of an "a".
                let last = if letters[0].is_ascii() { 'a' } else { 'а' };
                let mut forms = [bare, mix(bare, u64::from(last))].into_iter();
                forms.find_map(|form| self.fact(mix(form, Shelf::Hint.salt())))
            })
        };
        let as_word = || (!in_capitals || letters.len() > 3).then(|| on(Shelf::Hint)).flatten();
        as_acronym.or_else(as_word).or_else(as_inflected).map(Hint::unpack).unwrap_or_default()
    }

    /// The bits of the phrase whose words' rough hashes are mixed in `hash`.
    pub fn phrase(&self, hash: u64) -> u16 {
        self.fact(mix(hash, Shelf::Phrase.salt())).unwrap_or(0)
    }

    /// How much the word is spelt like a name, from 0 to 8.
    pub fn name_likeness(&self, letters: &[char]) -> u8 {
        let odds = trigrams(letters).filter_map(|key| self.fact(key));
        let tenths_of_nats: i32 = odds.map(|odds| i32::from(odds.cast_signed())).sum();
        ((tenths_of_nats + 90) / 20).clamp(0, 8) as u8
    }
}
