//! The name table: one entry for each spelling in use, which is tidied, stemmed and analysed once
//! however many chains, lists and searches have it.

use std::ops::Deref;
use std::sync::OnceLock;

use coreflow_core::document::{EntityType, Lang};
use coreflow_core::interned::{Internable, Interned, Interner};
use coreflow_core::shared::hash_under;
use coreflow_core::text::Script;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::display::display_quality;
use crate::key::{Implied, NameKey, seed_of};
use crate::name::Name;

/// A handle of one word. The entry lasts as long as any handle does.
pub type Spelling = Interned<Entry>;

/// A name as it is written, of one type and in one language. It has the methods of its key.
#[derive(Debug)]
pub struct Entry {
    hash: u64,
    /// Unless it is the key's own text.
    written: Option<Box<str>>,
    key: NameKey,
    /// The key has words that only the document gave it.
    is_completed: bool,
    analysis: OnceLock<Box<Analysis>>,
    script: Option<Script>,
    /// As a display name.
    quality: OnceLock<u8>,
}

/// One for each model that has asked, since one process may run several.
#[derive(Debug)]
struct Analysis {
    model: usize,
    name: Name,
    next: OnceLock<Box<Analysis>>,
}

pub fn spelling(written: &str, entity_type: &EntityType, lang: Lang) -> Spelling {
    spelling_meaning(written, None, (entity_type, lang), Implied::Nothing)
}

/// `meant` is the whole name, where the document shows that the written one is a part of it.
pub fn spelling_meaning(
    written: &str,
    meant: Option<&str>,
    kind: (&EntityType, Lang),
    implied: Implied,
) -> Spelling {
    let hash = hash_of(written, meant, kind, implied);
    let is_it = |entry: &Entry| entry.hash == hash && entry.written() == written;
    Interned::find_or(hash, is_it, || Entry::new(written, meant, kind, implied))
}

fn hash_of(
    written: &str,
    meant: Option<&str>,
    (entity_type, lang): (&EntityType, Lang),
    implied: Implied,
) -> u64 {
    let hash = hash_under(seed_of(entity_type, lang, implied), written.as_bytes());
    meant.map_or(hash, |meant| hash_under(hash, meant.as_bytes()))
}

impl Entry {
    fn new(
        written: &str,
        meant: Option<&str>,
        kind: (&EntityType, Lang),
        implied: Implied,
    ) -> Self {
        let (hash, is_completed) = (hash_of(written, meant, kind, implied), meant.is_some());
        let key = NameKey::new(meant.unwrap_or(written), kind.0, kind.1).implying(implied);
        let written = (written != key.text()).then(|| written.into());
        let script = Script::of_text(key.text());
        Self {
            hash,
            written,
            key,
            is_completed,
            analysis: OnceLock::new(),
            script,
            quality: OnceLock::new(),
        }
    }

    pub fn written(&self) -> &str {
        self.written.as_deref().unwrap_or(self.key.text())
    }

    pub fn meant(&self) -> Option<&str> {
        self.is_completed.then(|| self.text())
    }

    pub fn key(&self) -> &NameKey {
        &self.key
    }

    pub fn script(&self) -> Option<Script> {
        self.script
    }

    /// How well it serves as a display name. Eight more are worth twice the uses.
    pub fn quality(&self) -> u8 {
        *self
            .quality
            .get_or_init(|| display_quality(self.written(), self.entity_type(), self.lang()))
    }

    pub(crate) fn analysis(&self, model: usize, analyse: impl Fn() -> Name) -> &Name {
        let new = || Box::new(Analysis { model, name: analyse(), next: OnceLock::new() });
        let mut analysis = self.analysis.get_or_init(new);
        while analysis.model != model {
            analysis = analysis.next.get_or_init(new);
        }
        &analysis.name
    }
}

impl Deref for Entry {
    type Target = NameKey;

    fn deref(&self) -> &NameKey {
        &self.key
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.written() == other.written()
    }
}

impl Eq for Entry {}

impl Internable for Entry {
    fn interner() -> &'static Interner<Self> {
        static TABLE: Interner<Entry> = Interner::empty();
        &TABLE
    }

    fn content_hash(&self) -> u64 {
        self.hash
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.written(), self.meant(), self.entity_type(), self.lang(), self.implied())
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (written, meant, entity_type, lang, implied) =
            <(String, Option<String>, _, _, _)>::deserialize(deserializer)?;
        Ok(Self::new(&written, meant.as_deref(), (&entity_type, lang), implied))
    }
}
