//! What an input line means, once it has been parsed and checked.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One line of the feed. Documents and rulings share one space of ids.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    Document(Document),
    Ruling(Ruling),
    Delete { id: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub id: String,
    pub lang: Option<Lang>,
    /// Seconds since 1970, UTC.
    pub date: Option<i64>,
    pub title: Option<String>,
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
}

impl Chain {
    /// The mentions that are names, in the order given.
    pub fn names(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.kind == MentionKind::Name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// Bytes of the document's text; absent if the mention is not to be found there.
    pub span: Option<Range<usize>>,
    pub text: String,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MentionKind {
    #[default]
    Name,
    Nominal,
    Pronoun,
}

/// A user's verdict on some chains, which may not have arrived yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub id: String,
    /// Whether the chains are one entity, or each a different one.
    pub same: bool,
    pub chains: Vec<ChainRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChainRef {
    pub doc: String,
    pub chain: String,
}

/// A type such as `PER`, in upper case. Chains are clustered within their type.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EntityType {
    Person,
    Organisation,
    Location,
    /// Behind a thin pointer, since every chain holds its type twice.
    Other(Arc<String>),
}

impl EntityType {
    /// Reads a label in any letter case, with the long spellings that taggers use.
    pub fn parse(label: &str) -> Self {
        match label.trim().to_uppercase().as_str() {
            "PER" | "PERS" | "PERSON" => Self::Person,
            "ORG" | "ORGANIZATION" | "ORGANISATION" => Self::Organisation,
            "LOC" | "LOCATION" => Self::Location,
            other => Self::Other(Arc::new(other.into())),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Person => "PER",
            Self::Organisation => "ORG",
            Self::Location => "LOC",
            Self::Other(label) => label,
        }
    }
}

impl fmt::Display for EntityType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// A language's ISO 639-1 code, or its ISO 639-3 code where it has no shorter one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lang([u8; 3]);

impl Lang {
    pub const ENGLISH: Self = Self(*b"en\0");
    pub const UNKNOWN: Self = Self(*b"und");

    /// Takes a code of two or three lower-case letters.
    pub fn from_code(code: &str) -> Option<Self> {
        if !code.bytes().all(|letter| letter.is_ascii_lowercase()) {
            return None;
        }
        match *code.as_bytes() {
            [first, second] => Some(Self([first, second, 0])),
            [first, second, third] => Some(Self([first, second, third])),
            _ => None,
        }
    }

    pub fn as_str(&self) -> &str {
        let length = if self.0[2] == 0 { 2 } else { 3 };
        std::str::from_utf8(&self.0[..length]).unwrap_or("und")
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
