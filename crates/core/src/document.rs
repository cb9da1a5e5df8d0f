//! What an input line means, once it has been parsed and checked.

use std::fmt;
use std::ops::Range;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::correction::Correction;
pub use crate::entity_type::EntityType;

/// One line of the feed. Documents and corrections share one space of ids.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Document(Document),
    Correction(Correction),
    Delete { id: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub id: String,
    pub lang: Option<Lang>,
    /// Seconds since 1970, UTC.
    pub date: Option<i64>,
    pub title: Option<String>,
    pub url: Option<String>,
    /// The outlet that published it.
    pub source: Option<String>,
    pub text: String,
    /// The text in English, line for line.
    pub translation: Option<String>,
    /// Documents with one value here are translations of each other.
    pub pair: Option<String>,
    /// `None` asks the annotator for chains; an empty list says that there are none.
    pub chains: Option<Vec<Chain>>,
}

/// One entity's mentions within one document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub id: String,
    pub entity_type: EntityType,
    pub mentions: Vec<Mention>,
    /// The tagger's confidence, in percent, that it is a name of this type. `None` if supplied.
    pub score: Option<u8>,
    /// Whether every mention stands in a byline, credit, footer or notice.
    pub boilerplate: bool,
}

impl Chain {
    pub fn new(id: String, entity_type: EntityType, mentions: Vec<Mention>) -> Self {
        Self { id, entity_type, mentions, score: None, boilerplate: false }
    }

    /// The mentions that are names, in the order given.
    pub fn names(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.kind == MentionKind::Name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// Bytes of the document's text; absent if the mention is not to be found there.
    pub span: Option<Range<usize>>,
    /// Inline up to 24 bytes, as most names are.
    pub text: CompactString,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MentionKind {
    #[default]
    Name,
    Nominal,
    Pronoun,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChainRef {
    pub doc: String,
    pub chain: String,
}

/// A language's ISO 639-1 code, or its ISO 639-3 code where it has no shorter one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Lang([u8; 3]);

/// In JSON it is its code.
impl Serialize for Lang {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            out.serialize_str(self.as_str())
        } else {
            self.0.serialize(out)
        }
    }
}

impl Lang {
    pub const ENGLISH: Self = Self(*b"en\0");
    pub const UNKNOWN: Self = Self(*b"und");

    pub(crate) const NUMBERS: usize = 1 << 15;

    /// Below [`Self::NUMBERS`], and another for each code.
    #[inline]
    pub(crate) fn number(self) -> usize {
        self.0.iter().fold(0, |number, letter| number << 5 | usize::from(letter & 31))
    }

    /// Takes a code of two or three lower-case letters.
    pub const fn from_code(code: &str) -> Option<Self> {
        match *code.as_bytes() {
            [first @ b'a'..=b'z', second @ b'a'..=b'z'] => Some(Self([first, second, 0])),
            [first @ b'a'..=b'z', second @ b'a'..=b'z', third @ b'a'..=b'z'] => {
                Some(Self([first, second, third]))
            }
            _ => None,
        }
    }

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(self.bytes()).unwrap_or("und")
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0[..if self.0[2] == 0 { 2 } else { 3 }]
    }
}

impl fmt::Display for Lang {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

impl fmt::Debug for Lang {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}
